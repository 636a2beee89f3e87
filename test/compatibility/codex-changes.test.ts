import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { describeChanges, describeTypeChanges, missingPlatforms } from "../../scripts/protocol/changes.mjs";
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

test("it lists changed and removed types, and overlooks their comments", () => {
  const types = readFileSync("src/codex/generated/protocol.ts", "utf8");
  const next = types
    .replace("export type ThreadReadParams = { threadId:", "export type ThreadReadParams = { id:")
    .replace("export type TurnStatus =", "export type TurnState =")
    .replaceAll("/**", "/** Reworded.");
  expect(describeTypeChanges(types, next)).toBe("Changed types: 2\n  ThreadReadParams\n  TurnStatus (removed)");
});

test("the lock file has Codex for every platform", () => {
  const lock = JSON.parse(readFileSync("package-lock.json", "utf8"));
  expect(missingPlatforms(lock)).toEqual([]);
  delete lock.packages["node_modules/@openai/codex-darwin-arm64"];
  expect(missingPlatforms(lock)).toEqual(["@openai/codex-darwin-arm64"]);
});

test.each([[[]], [["newest"]], [["^1.2.3"]], [["1.2.3 && echo"]]])("update-codex refuses %j", (args) => {
  const { status, stderr } = spawnSync(process.execPath, ["scripts/update-codex.mjs", ...args], { encoding: "utf8" });
  expect([status, stderr]).toEqual([1, expect.stringContaining("one exact Codex version")]);
});
