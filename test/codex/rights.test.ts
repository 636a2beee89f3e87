import fc from "fast-check";
import { expect, test } from "vitest";
import { hasSameSandbox, intersect, policyOf, rightsOf, within } from "../../src/codex/rights/rights.js";

const paths = fc.subarray(["/a", "/b", "/c"]);
const flag = fc.boolean();
const settings = fc.record({
  sandboxPolicy: fc.oneof(
    fc.record({ type: fc.constant("readOnly"), networkAccess: flag }),
    fc.record({
      type: fc.constant("workspaceWrite"),
      networkAccess: flag,
      excludeSlashTmp: flag,
      excludeTmpdirEnvVar: flag,
      writableRoots: paths,
    }),
    fc.record({ type: fc.constant("externalSandbox"), networkAccess: fc.constantFrom("enabled", "restricted") }),
    fc.constant({ type: "dangerFullAccess" }),
  ),
  activePermissionProfile: fc.constantFrom(null, null, { id: ":workspace" }, { id: "mine" }, { id: "other" }),
  approvalPolicy: fc.constantFrom("untrusted", "on-request", "never"),
  approvalsReviewer: fc.constantFrom("user", "auto_review"),
});
const rights = fc.tuple(settings, paths).map((both) => rightsOf(...both));
const holds = (...args) => fc.assert(fc.property(...args), { seed: 1, numRuns: 3_000 });

test("the intersection is within both, and holds all that is within both", () => {
  holds(rights, rights, rights, (first, second, third) => {
    const common = intersect(first, second);
    expect([within(common, first), within(common, second)]).toEqual([true, true]);
    for (const other of [third, intersect(third, first), intersect(third, common)]) {
      expect(within(other, common)).toBe(within(other, first) && within(other, second));
    }
  });
});

test("a sandbox comes back whole from its policy", () => {
  holds(settings, (given) => {
    const original = rightsOf(given);
    expect(hasSameSandbox(original, rightsOf({ ...given, sandboxPolicy: policyOf(original) }))).toBe(true);
  });
});

const WORKSPACE = rightsOf({
  sandboxPolicy: { type: "workspaceWrite", writableRoots: [], excludeSlashTmp: true, excludeTmpdirEnvVar: true },
  approvalPolicy: "on-request",
  approvalsReviewer: "user",
});

test.each([
  { type: "dangerFullAccess" },
  { network: true },
  { slashTmp: true },
  { tmpdir: true },
  { roots: ["/a"] },
  { directories: ["/a"] },
  { leavesUnasked: true },
])("%j is more than the workspace", (more) => {
  expect([within({ ...WORKSPACE, ...more }, WORKSPACE), within(WORKSPACE, { ...WORKSPACE, ...more })]).toEqual([
    false,
    true,
  ]);
});

test("a profile of the user's is comparable only with itself and with full access", () => {
  const mine = { ...WORKSPACE, profile: "mine" };
  const limits = [mine, { ...WORKSPACE, type: "dangerFullAccess" }, WORKSPACE, { ...mine, profile: "other" }];
  expect(limits.map((limit) => within(mine, limit))).toEqual([true, true, false, false]);
  expect(within(WORKSPACE, mine)).toBe(false);
});
