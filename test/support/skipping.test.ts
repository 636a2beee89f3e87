import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { execute } from "../cli/program.js";

const CONFIG = `import { skipUnmetNeeds } from "../../test/support/skipping.mjs";
const needs = { here: { isMet: () => true }, absent: { isMet: () => false, remedy: "Install it." } };
export default { plugins: [skipUnmetNeeds(needs)], test: { globals: true } };`;
const NEEDY = `test("runs", { tags: ["here"] }, () => {});
describe("needy", { tags: ["absent"] }, () => {
  beforeAll(() => { throw new Error("ran"); });
  test("is skipped", { tags: ["here"] }, () => { throw new Error("ran"); });
});`;
const EXPLAINED = "Skipped 1 test (a.test.js) for lack of absent.\n  Install it.\n";
const FAILURE = "In CI, a skipped test is a failure.\n";

test.each([
  ["an unmet need is explained in the last lines", NEEDY, {}, 0, EXPLAINED],
  ["in CI it fails the run", NEEDY, { CI: "true" }, 1, EXPLAINED + FAILURE],
  ["with the bare PATH it does not", NEEDY, { CI: "true", BARE_PATH: "1" }, 0, EXPLAINED],
  ...(process.platform === "linux"
    ? [["any other skip does", 'test.skip("x", () => {});', { CI: "true", BARE_PATH: "1" }, 1, `need.\n${FAILURE}`]]
    : []),
])("%s", async (_, source, env, exitCode, ending) => {
  mkdirSync(".cache", { recursive: true });
  const cwd = resolve(mkdtempSync(".cache/skipping-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  writeFileSync(join(cwd, "vitest.config.mjs"), CONFIG);
  writeFileSync(join(cwd, "a.test.js"), source);
  const args = [resolve("node_modules/vitest/vitest.mjs"), "run", "--reporter=dot"];
  const { status, stdout } = await execute(process.execPath, args, { cwd, env });
  expect([status, stdout.slice(-ending.length)]).toEqual([exitCode, ending]);
});
