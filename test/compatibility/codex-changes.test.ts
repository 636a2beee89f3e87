import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { describeChanges } from "../../scripts/protocol/changes.mjs";
import { classOf } from "../../src/acp/extensions/methods.js";

const page = readFileSync("docs/protocol-coverage.md", "utf8");

test("the report of a Codex update lists added, removed and unclassified methods", () => {
  const next = page
    .replace("`thread/revert`", "`thread/rewind`")
    .replace("`item/tool/call`", "`item/tool/invoke`")
    .replace("`turn/started`", "`turn/begun`");
  expect(describeChanges(page, next, classOf)).toBe(`Added: 3
  thread/rewind (request)
  item/tool/invoke (server request)
  turn/begun (notification)

Removed: 3
  thread/revert (request)
  item/tool/call (server request)
  turn/started (notification)

Unclassified, so refused by _codex/request: 1
  thread/rewind (request)`);
});

test.each([[[]], [["latest"]], [["^0.177.3"]], [["0.177.3 && echo"]]])("update-codex refuses %j", (args) => {
  const { status, stderr } = spawnSync(process.execPath, ["scripts/update-codex.mjs", ...args], { encoding: "utf8" });
  expect([status, stderr]).toEqual([1, expect.stringContaining("one exact Codex version")]);
});
