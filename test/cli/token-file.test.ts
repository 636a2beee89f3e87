import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createTestProfile } from "codex-bridge/testing";
import { afterAll, expect, test } from "vitest";
import { readTokenFile } from "../../src/cli/agent/token-file.js";
import { cli } from "./program.js";

const profile = await createTestProfile();
afterAll(() => profile.close());

function file(name, content) {
  writeFileSync(join(profile.root, name), content);
  return join(profile.root, name);
}

test.each([
  ["an empty file", () => file("empty", ""), 'empty" is empty'],
  ["a blank file", () => file("blank", "\ufeff \r\n\t\n"), 'blank" is empty'],
  ["a missing file", () => join(profile.root, "absent"), 'absent" does not exist'],
  ["a folder", () => mkdirSync(join(profile.root, "folder"), { recursive: true }), 'folder" is a folder'],
  ["two lines", () => file("two", "planted\nsecret\n"), "one line"],
  ["UTF-16", () => file("wide", Buffer.from("\ufeffplanted", "utf16le")), "UTF-8"],
  ["an empty name", () => "", "an empty name"],
])("%s is refused with its cause, though the environment has a token", async (_, path, cause) => {
  const args = ["--connect", `unix://${join(profile.root, "unused.sock")}`, "--token-file", path()];
  const result = await cli(args, { env: { ...profile.env, CODEX_CONNECT_TOKEN: "other-token" } });
  expect(result).toEqual({ status: 1, stdout: "", stderr: expect.stringContaining(cause) });
  expect(result.stderr).toMatch(/^codex-bridge: --token-file [^\n]*\n$/);
  expect(result.stderr).not.toContain("planted");
});

test("run gives that cause and no other, in its result too", async () => {
  const args = ["--connect", `unix://${join(profile.root, "unused.sock")}`, "--token-file", file("none", "")];
  const { status, stdout, stderr } = await cli([...args, "run", "--json", "Hi"], { env: profile.env });
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^codex-bridge: --token-file [^\n]*is empty[^\n]*\n$/)]);
  expect(JSON.parse(stdout.split("\n")[1]).error).toContain("is empty");
});

test.each([
  [["--token-file", "token"], "--token-file needs --connect"],
  [["--token-file", "token", "run", "Hi"], "--token-file needs --connect"],
  [["--allow-insecure-token"], "--allow-insecure-token needs --connect"],
  [["--connect", "", "run", "Hi"], "empty address"],
])("%j does not fall back to this machine", async (args, cause) => {
  expect(await cli(args, { env: profile.env })).toEqual({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining(cause),
  });
});

test("a byte order mark and CRLF are no part of the token", () => {
  expect(readTokenFile(file("saved", "\ufeffabc\r\n"))).toBe("abc");
});
