import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { cycles } from "../scripts/imports/cycles.mjs";
import { layerViolations } from "../scripts/imports/layers.mjs";
import { readImports } from "../scripts/imports/read.mjs";

const SDK = "@agentclientprotocol/sdk";

function tree(files) {
  const root = mkdtempSync(join(tmpdir(), "imports-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return root;
}

function problemsIn(files) {
  const imports = readImports(tree(files));
  return [...layerViolations(imports), ...cycles(imports)];
}

test.each([
  ["base", "rpc"],
  ["rpc", "codex"],
  ["codex", "workspace"],
  ["codex", "undo"],
  ["storage", "codex"],
  ["undo", "session"],
  ["undo", "library"],
  ["session", "acp-client"],
  ["session", "acp"],
  ["acp-client", "delegate"],
  ["acp", "editor"],
  ["editor", "delegate"],
  ["delegate", "testing"],
  ["delegate", "cli"],
  ["library", "session"],
  ["testing", "storage"],
])("%s/ may not import %s/", (from, to) => {
  expect(problemsIn({ [`${from}/deep/a.ts`]: `\nimport "../../${to}/b.js";` })).toEqual([
    expect.stringContaining(`a.ts:2 imports ../../${to}/b.js, but ${from}/ may import`),
  ]);
});

test.each([
  'import type { B } from "../rpc/b.js";',
  'export { b } from "../rpc/b.js";',
  'export type * from "../rpc/b.js";',
  'const load = () => import("../rpc/b.js");',
  'type B = import("../rpc/b.js").B;',
  'import "codex-bridge";',
])("%s counts", (text) => {
  expect(problemsIn({ "base/a.ts": text })).toHaveLength(1);
});

test.each([
  ["code from the SDK in session/", { "session/a.ts": `import { client } from "${SDK}/v2";` }, "only `import type`"],
  ["a folder in no layer", { "other/a.ts": 'import "node:fs";' }, "other is in no layer"],
  [
    "a cycle of files through a type",
    { "rpc/a.ts": 'import "./b.js";', "rpc/b.ts": 'import "./c.js";', "rpc/c.ts": 'import type { A } from "./a.js";' },
    "rpc/a.ts → rpc/b.ts → rpc/c.ts → rpc/a.ts",
  ],
  [
    "a cycle of deep folders whose files form none",
    { "rpc/x/a/one.ts": 'import "../b/two.js";', "rpc/x/b/y/three.ts": 'import "../../a/four.js";' },
    "rpc/x/a/ → rpc/x/b/ → rpc/x/a/",
  ],
  [
    "a cycle of a file and a folder",
    { "rpc/a.ts": 'import "./b/one.js";', "rpc/b/two.ts": 'import "../a.js";' },
    "rpc/a.ts → rpc/b/ → rpc/a.ts",
  ],
])("%s is found", (_, files, problem) => {
  expect(problemsIn(files)).toEqual([expect.stringContaining(problem)]);
});

test("the command passes what follows the rules, and fails on a layer or a cycle", () => {
  const sound = {
    "cli/a.ts": 'import "../acp/a.js"; import "../testing/a.js";',
    "library/a.ts": 'import "../codex/a.js"; import "../undo/a.js";',
    "session/a.ts": `import type * as acp from "${SDK}"; import "../undo/a.js";`,
    "base/a.ts": '// import "../cli/a.js";\nimport "./b.js";',
  };
  const check = (files) => spawnSync(process.execPath, ["scripts/check-imports.mjs", tree(files)]).status;
  const additions = [{}, { "base/b.ts": 'import "../cli/a.js";' }, { "base/b.ts": 'import "./a.js";' }];
  expect(additions.map((files) => check({ ...sound, ...files }))).toEqual([0, 1, 1]);
});
