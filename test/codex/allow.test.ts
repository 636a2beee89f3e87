import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { allow } from "codex-bridge";
import { call, patch, run, say } from "codex-bridge/testing";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { plainCommands } from "../../src/codex/approvals/plain-commands.js";
import { MODELS, sharedCodex, spawnSubagent } from "./harness.js";

const [COMMAND, EDIT] = ["item/commandExecution/requestApproval", "item/fileChange/requestApproval"];
const cwd = process.cwd();

describe("commands", () => {
  const handler = allow({ commands: ["npm test", " git diff * ", "grep 'two words' café", "A=b/c make D=e"] })[COMMAND];
  const quoted = (script) => `/bin/bash -lc '${script.replaceAll("'", `'"'"'`)}'`;
  const allows = (script, request = {}) =>
    handler({ kind: "command", command: quoted(script), cwd, ...request }, { cwd })?.decision === "accept";

  test.each([
    "npm test",
    `  npm\t"test" `,
    "git diff",
    "A='b/c' make 'D=e'",
    "git diff --stat HEAD -- 'a b;c'",
    'git diff | grep "two words" café && npm test',
  ])("allows %j", (script) => expect(allows(script)).toBe(true));

  test.each([
    ...["npm test && touch z", "npm test; touch z", "npm test || touch z", "npm test | sh", "npm test\ntouch z"],
    ...["npm test --script-shell=x", "npm tests", "npm", "'npm test'", "./npm test", "A=1 npm test", "git different"],
    ...["git diff $(id)", "git diff `id`", 'git diff "$HOME"', "git diff > a", "git diff <(id)", "git diff & id"],
    ...["git diff *", "git diff ~", "git diff {a,b}", "git diff \\; id", "git diff #", "git diff 'a", "git diff =ls"],
    ...["'A=b/c' make D=e", "A'='b/c make D=e", "''A=b/c make D=e", '"A"=b/c make D=e'],
    ...["(npm test)", "npm test &&", "npm test |& npm test", "npm\u00a0test", "npm test\r", "", "bash -c 'npm test'"],
  ])("refuses %j", (script) => expect(allows(script)).toBe(false));

  test.each([
    { command: "./bash -lc 'npm test'" },
    { command: "/bin/bash -lc 'npm test' extra" },
    { command: null },
    { kind: "writeStdin" },
    { cwd: join(cwd, "..") },
    { cwd: join(cwd, "src") },
    { networkApprovalContext: { host: "example.test" } },
    { additionalPermissions: { network: { enabled: true } } },
  ])("refuses a listed command with %j", (request) => expect(allows("npm test", request)).toBe(false));

  test("reads the words of whatever it takes as Bash does", { tags: ["bash"] }, () => {
    const piece = fc.constantFrom(..."aé1 \t'\"=-.,:@%+/$*\\#~!{}(;", "''", '"a b"', "'$x;'", "b", "c", " d");
    const lines = fc
      .sample(fc.array(piece, { maxLength: 7 }), { seed: 18, numRuns: 3_000 })
      .map((pieces) => `show ${pieces.join("")}`)
      .filter((line) => plainCommands(line)?.length === 1);
    const script = ['show() { for word; do printf "<%s>" "$word"; done; echo; }', ...lines].join("\n");
    const words = (line) => plainCommands(line)[0].slice(1);
    const expected = lines.map(
      (line) =>
        `${words(line)
          .map((word) => `<${word}>`)
          .join("")}\n`,
    );
    expect(lines.length).toBeGreaterThan(500);
    expect(execFileSync("bash", { input: script, encoding: "utf8" })).toBe(expected.join(""));
  });
});

test.each([
  [{ commands: ["npm test && npm run lint"] }, "by itself"],
  [{ commands: ["*"] }, "cannot be allowed"],
  [{ commands: ["npm * test"] }, "last word"],
  [{ commands: "npm test" }, "list of strings"],
  [{ paths: [""] }, "none of them empty"],
  [{ paths: ["src/**"] }, "not a pattern"],
  [{ paths: ["~/notes"] }, "or ~"],
  [{ command: ["ls"] }, '"command"'],
])("the list %j is an error", (list, reason) => expect(() => allow(list)).toThrow(reason));

describe.each(MODELS)("with %s", (_, model) => {
  const shared = sharedCodex({ model });
  const exists = (...names) => existsSync(join(shared.profile.workspace, ...names));

  test("a handler is told of the item, its patches and the bare script", async () => {
    const seen = [];
    const note = (_, context) => void seen.push({ ...context });
    const thread = await shared.startThread({ handlers: { [COMMAND]: note, [EDIT]: note } });
    shared.model.script(run(`echo "it's" && ls`, { escalate: "Why" }), patch("*** Add File: new\n+x"), say("Done"));
    await thread.run("Go");
    const path = join(shared.profile.workspace, "new");
    expect(seen).toMatchObject([
      { cwd: shared.profile.workspace, script: `echo "it's" && ls`, item: { type: "commandExecution" } },
      {
        item: { changes: [{ path }] },
        patches: [{ path, kind: "add", patch: expect.stringContaining("+++ b/new\n") }],
      },
    ]);
  });

  test("runs a listed command, and nothing that is appended to it or runs elsewhere", async () => {
    const thread = await shared.startThread({ handlers: allow({ commands: ["touch listed", "touch other"] }) });
    const escalated = { sandbox_permissions: "require_escalated", justification: "Why" };
    shared.model.script(
      run("touch other && touch z", { escalate: "Why" }),
      call("exec_command", { cmd: "touch other", workdir: shared.profile.root, ...escalated }),
      run("touch listed", { escalate: "Why" }),
      say("Done"),
    );
    await thread.run("Go");
    expect([exists("listed"), exists("other"), exists("z"), exists("../other")]).toEqual([true, false, false, false]);
  });
});

describe("paths", () => {
  const shared = sharedCodex({}, { handlers: allow({ paths: ["src/", "read me.md\r", "linked"] }) });

  test("only edits that stay wholly within the list are applied", async () => {
    const { workspace, root } = shared.profile;
    mkdirSync(join(workspace, "src"));
    writeFileSync(join(workspace, "src/old"), "x\n");
    symlinkSync(root, join(workspace, "src/out"));
    symlinkSync(root, join(workspace, "linked"));
    symlinkSync(join(workspace, "src"), join(workspace, "inward"));
    symlinkSync(join(root, "absent"), join(workspace, "src/dangling"));
    const add = (...names) => patch(names.map((name) => `*** Add File: ${name}\n+x`).join("\n"));
    const refused = [
      ...["src-other/a", "src/../up", "src/out/a", "linked/a", "inward/a", "src/dangling"].map((name) => add(name)),
      ...["src/.git/hooks/a", "src/.Codex/config.toml"].map((name) => add(name)),
      add("src/half", "half"),
      patch("*** Update File: src/old\n*** Move to: moved\n@@\n-x\n+y"),
    ];
    shared.model.script(...refused, add("src/deep/é", "read me.md"), say("Done"));
    const { items } = await (await shared.startThread()).run("Go");
    const statuses = items.filter(({ type }) => type === "fileChange").map(({ status }) => status);
    expect(statuses).toEqual([...refused.map(() => "declined"), "completed"]);
    expect(readFileSync(join(workspace, "src/deep/é"), "utf8")).toBe("x\n");
  });

  test("the client's list serves a subagent", async () => {
    const thread = await shared.startThread();
    let asked = 0;
    const step = ({ threadId }) =>
      threadId !== thread.id && asked++ === 0 ? patch("*** Add File: src/by-subagent\n+x") : say("Done");
    shared.model.script(spawnSubagent({ codeMode: false }), step, step, step, step);
    await thread.run("Go");
    await expect.poll(() => existsSync(join(shared.profile.workspace, "src/by-subagent"))).toBe(true);
  });
});
