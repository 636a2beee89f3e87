import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { applyPatch } from "diff";
import { afterEach, beforeEach, expect, test } from "vitest";
import { validate } from "../../src/codex/schema.js";
import { editorFileTools } from "../../src/editor/file-tools.js";
import { serialTools } from "../../src/editor/tool-limits.js";
import { describeFileToolCall } from "../../src/editor/tools/description.js";
import { fileToolText } from "../../src/editor/tools/result-text.js";

let root, unsaved, consent, asked, tools;

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), "file-tools-"));
  unsaved = new Map();
  asked = [];
  consent = () => true;
  tools = editorFileTools(root, {
    read: async (path) => unsaved.get(path) ?? (existsSync(path) ? readFileSync(path, "utf8") : undefined),
    async write(path, text) {
      unsaved.delete(path);
      writeFileSync(path, text);
    },
    async consent(change) {
      asked.push(change);
      return consent();
    },
  });
});
afterEach(() => rmSync(root, { recursive: true }));

async function use(name, input) {
  const tool = tools.find((candidate) => candidate.name === name);
  const context = { threadId: "t", turnId: "u", callId: "c", signal: new AbortController().signal };
  return tool.handler(await validate(tool.schema, input, name), context);
}
function put(path, content) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), content);
}
const disk = (path) => readFileSync(join(root, path), "utf8");
const range = (line, character, endLine, endCharacter) => ({
  start: { line, character },
  end: { line: endLine, character: endCharacter },
});
const edit = async (path, ...edits) =>
  use("apply_edits", { path, revision: (await use("read_file", { path })).revision, edits });

test("reads, searches and edits the editor's unsaved text", async () => {
  put("a.txt", "saved\n");
  unsaved.set(join(root, "a.txt"), "typed\n");
  expect((await use("read_file", { path: join(root, "a.txt") })).content).toBe("typed\n");
  expect((await use("search_files", { query: "saved" })).matches).toEqual([]);
  expect((await use("search_files", { query: "TYPED", ignore_case: true })).matches).toEqual([
    { path: "a.txt", line: 0, text: "typed" },
  ]);
  await edit("a.txt", { old_text: "typed", new_text: "edited" });
  expect(asked).toEqual([{ path: join(root, "a.txt"), oldText: "typed\n", newText: "edited\n" }]);
  expect(disk("a.txt")).toBe("edited\n");
});

test.each([
  ["CRLF", "😀 one\r\ntwo\r\n", "😀 1\r\n1\r\ntwo\r\n"],
  ["a byte order mark", "\ufeff😀 one\ntwo\n", "\ufeff😀 1\n1\ntwo\n"],
  ["no final newline", "😀 one\ntwo", "😀 1\n1\ntwo"],
  ["mixed line endings", "😀 one\ntwo\r\n", "😀 1\n1\ntwo\r\n"],
])("an edit keeps %s", async (_, before, after) => {
  put("é ü/名.txt", before);
  await edit("é ü/名.txt", { range: range(0, 3, 0, 6), new_text: "1\n1" });
  expect(disk("é ü/名.txt")).toBe(after);
});

test.each([
  [[{ range: range(0, 0, 0, 4) }, { range: range(0, 3, 0, 5) }], /overlap/],
  [[{ range: range(0, 1, 0, 2) }], /surrogate pair/],
  [[{ range: range(0, 0, 0, 99) }], /past the end of line 0/],
  [[{ range: range(9, 0, 9, 0) }], /past the last line/],
  [[{ range: range(0, 4, 0, 3) }], /ends before it starts/],
  [[{ old_text: "o" }], /more than once/],
  [[{ old_text: "one", new_text: "\0" }], /binary/],
  [Array(129).fill({ range: range(0, 0, 0, 0) }), /128/],
])("bad edits change nothing: %#", async (edits, message) => {
  put("a.txt", "😀 one two\n");
  await expect(edit("a.txt", ...edits.map((each) => ({ new_text: "x", ...each })))).rejects.toThrow(message);
  expect([disk("a.txt"), asked]).toEqual(["😀 one two\n", []]);
});

test.each([
  ["../outside", /"\.\."/],
  ["/elsewhere/a.txt", /outside the workspace/],
  ["link/a.txt", /symbolic link/],
  ["fifo", /not a regular file/],
  [".ENV.local", /secrets/],
  [".git/config", /protected/],
  ["build/new.js", /ignore rules/],
  ["binary", /binary/],
  ["latin1", /not UTF-8/],
  ["huge", /larger than/],
])("refuses to read or write %s", async (path, message) => {
  put("real/a.txt", "a");
  put(".gitignore", "build/\n");
  put("binary", "a\0b");
  put("latin1", Buffer.from("café", "latin1"));
  if (path === "huge") put("huge", "x".repeat(8 * 1024 * 1024 + 1));
  symlinkSync(tmpdir(), join(root, "link"));
  execFileSync("mkfifo", [join(root, "fifo")]);
  await expect(use("read_file", { path })).rejects.toThrow(message);
  await expect(use("write_file", { path, content: "x" })).rejects.toThrow(message);
  expect(asked).toEqual([]);
});

test("a stale revision, typing during consent and a refusal each change nothing", async () => {
  put("a.txt", "one\n");
  await expect(use("write_file", { path: "a.txt", content: "x" })).rejects.toThrow(/revision is needed/);
  await expect(use("write_file", { path: "a.txt", content: "x", revision: "old" })).rejects.toThrow(/has changed/);
  consent = () => Boolean(unsaved.set(join(root, "a.txt"), "one, typed\n"));
  await expect(edit("a.txt", { old_text: "one", new_text: "two" })).rejects.toThrow(/changed just before/);
  consent = () => false;
  await expect(use("write_file", { path: "new/b.txt", content: "x" })).rejects.toThrow(/did not allow/);
  await expect(use("create_directory", { path: "new" })).rejects.toThrow(/did not allow/);
  expect([disk("a.txt"), existsSync(join(root, "new"))]).toEqual(["one\n", false]);
});

test("creates directories, except protected or too deep ones", async () => {
  expect(await use("create_directory", { path: "a/b/c" })).toEqual({ path: "a/b/c", created: true });
  expect(await use("create_directory", { path: "a/b" })).toEqual({ path: "a/b", created: false });
  await expect(use("create_directory", { path: ".codex/rules" })).rejects.toThrow(/protected/);
  await expect(use("create_directory", { path: "d/".repeat(65) })).rejects.toThrow(/64 components/);
});

test("pages a file, and only within one revision", async () => {
  put("long.txt", "line\n".repeat(1500));
  const first = await use("read_file", { path: "long.txt" });
  expect(first).toMatchObject({ next_line: 1000, total_lines: 1500, content: "line\n".repeat(1000) });
  const rest = { path: "long.txt", start_line: 1000, revision: first.revision };
  expect(await use("read_file", rest)).toMatchObject({ next_line: null, content: "line\n".repeat(500) });
  await expect(use("read_file", { ...rest, revision: undefined })).rejects.toThrow(/needs the revision/);
  put("long.txt", "x".repeat(256 * 1024 + 1));
  await expect(use("read_file", rest)).rejects.toThrow(/has changed/);
  await expect(use("read_file", { path: "long.txt" })).rejects.toThrow(/alone exceeds 256 KiB/);
});

test("pages a listing and bounds a search", async () => {
  for (let index = 0; index < 4100; index++) put(`many/${String(index).padStart(4, "0")}`, "-needle (x)\n");
  put(".env", "-needle (x)");
  const first = await use("list_files", {});
  expect([first.files.length, first.files[0], first.next_offset]).toEqual([4096, "many/0000", 4096]);
  expect(await use("list_files", { offset: 4096 })).toMatchObject({ files: { length: 4 }, next_offset: null });
  const { matches, truncated } = await use("search_files", { query: "-needle (" });
  expect([matches.length, matches[0].path, truncated]).toEqual([200, "many/0000", true]);
});

test("describes a call from its arguments and output alone", async () => {
  const described = async (tool, input) => {
    const output = JSON.stringify(await use(tool, input));
    return describeFileToolCall(root, { tool, arguments: input, output, success: true });
  };
  const path = join(root, "src/a.txt");
  expect(await described("write_file", { path: "src/a.txt", content: "one\ntwo\n" })).toEqual({
    kind: "edit",
    title: "Create src/a.txt",
    locations: [{ path, line: 1 }],
    change: { path, kind: "add", diff: "one\ntwo\n" },
  });
  const { revision } = await use("read_file", { path });
  expect(await described("apply_edits", { path, revision, edits: [{ old_text: "two", new_text: "2" }] })).toEqual({
    kind: "edit",
    title: "Edit src/a.txt",
    locations: [{ path, line: 2 }],
    change: { path, kind: "update", diff: "@@ -1,2 +1,2 @@\n one\n-two\n+2\n" },
  });
  const rewrite = { path, revision: (await use("read_file", { path })).revision, content: "new\n".repeat(50_000) };
  const { title, change } = await described("write_file", rewrite);
  expect([title, change.diff.length < 33_000]).toEqual(["Edit src/a.txt (diff shortened)", true]);
  expect(applyPatch("one\n2\n", change.diff)).toMatch(/^(new\n)+$/);

  const refused = { tool: "read_file", arguments: { path: "../x" }, output: "No", success: false };
  expect(describeFileToolCall(root, refused)).toEqual({ kind: "read", title: "Read ../x", locations: [] });
  expect(describeFileToolCall(root, { ...refused, tool: "other" })).toBeUndefined();
});

test("the model may add ignore rules, but cannot lift one", async () => {
  put(".gitignore", "!keep.yml\r\n*.yml\r\n");
  put("local.yml", "password");
  const attempts = [
    () => use("write_file", { path: ".rgignore", content: "!*\n" }),
    () => use("write_file", { path: "sub/.gitignore", content: "\ufeff!*.yml\n" }),
    () => edit(".gitignore", { old_text: "*.yml", new_text: "#*.yml" }),
    () => edit(".gitignore", { old_text: "*.yml\n", new_text: "*.yml\n!keep.yml\n" }),
    () => edit(".gitignore", { old_text: "*.yml\n", new_text: `*.yml\n${"#\n".repeat(400_000)}` }),
  ];
  for (const attempt of attempts) await expect(attempt()).rejects.toMatchObject({ code: "protected" });
  await edit(".gitignore", { old_text: "*.yml\n", new_text: "*.yml\ndist/\n" });
  expect(disk(".gitignore")).toBe("!keep.yml\r\n*.yml\r\ndist/\r\n");
  await expect(use("read_file", { path: "local.yml" })).rejects.toMatchObject({ code: "ignored" });
});

test("a call that outlasts its time is told so, is aborted, and lets the next one run", async () => {
  let signal;
  const stuck = (_, context) => {
    signal = context.signal;
    return new Promise(() => {});
  };
  const [first, second] = serialTools([{ handler: stuck }, { handler: () => "next" }], 10);
  const context = { signal: new AbortController().signal };
  const results = await Promise.allSettled([first.handler({}, context), second.handler({}, context)]);
  expect(results).toMatchObject([{ reason: { code: "timeout" } }, { value: "next" }]);
  expect(signal.aborted).toBe(true);
});

test("a missing file that the editor reads as empty can be created, and is not listed before", async () => {
  unsaved.set(join(root, "new.txt"), "");
  await expect(use("read_file", { path: "new.txt" })).rejects.toThrow("does not exist");
  expect((await use("list_files", {})).files).toEqual([]);
  expect(await use("write_file", { path: "new.txt", content: "x\n" })).toMatchObject({ created: true });
  expect(disk("new.txt")).toBe("x\n");
});

test.each([
  ["a\nb\n", "a\nb", "A\nb\n"],
  ["a\nb\n", "a\nunsaved", "A\nunsaved\n"],
  ["a\n\n", "a\n", "A\n\n"],
  ["a\r\nb\r\n", "a\r\nb", "A\r\nb\r\n"],
  ["a\r\n", "a", "A\r\n"],
  ["a\nb", "a\nb", "A\nb"],
])("the final newline of %j stays as it is when the editor reads %j", async (saved, read, written) => {
  put("a.txt", saved);
  unsaved.set(join(root, "a.txt"), read);
  await edit("a.txt", { range: range(0, 0, 0, 1), new_text: "A" });
  expect(disk("a.txt")).toBe(written);
});

test("a result is shown as text", async () => {
  put("a.txt", "one\ntwo\n");
  const shown = async (tool, input) => fileToolText(tool, JSON.stringify(await use(tool, input)));
  expect(await shown("read_file", { path: "a.txt" })).toBe("one\ntwo\n");
  expect(await shown("list_files", {})).toBe("a.txt");
  expect(await shown("search_files", { query: "two" })).toBe("a.txt:2: two");
  expect(await shown("search_files", { query: "three" })).toBe("No matches.");
  expect(await shown("create_directory", { path: "b" })).toBe("");
  expect(fileToolText("read_file", "a.txt does not exist.")).toBe("a.txt does not exist.");
});
