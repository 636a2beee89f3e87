import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { z } from "zod";
import { readVersioned, writeVersioned } from "../../src/storage/versioned-file.js";

const folder = mkdtempSync(join(tmpdir(), "storage-"));
const format = { name: "note", version: 2, parse: (stored) => z.object({ text: z.string() }).parse(stored) };
afterAll(() => rmSync(folder, { recursive: true }));

test("a value comes back whole from a private file", async () => {
  const path = join(folder, "new folder", "é.json");
  expect(await readVersioned(path, format)).toBeUndefined();
  await writeVersioned(path, format, { text: "hello" });
  expect(await readVersioned(path, format)).toEqual({ text: "hello" });
  expect([statSync(path).mode & 0o777, statSync(join(path, "..")).mode & 0o777]).toEqual([0o600, 0o700]);
});

test.each([
  ['{"version":3,"text":""}', "its format 3 needs a newer codex-bridge"],
  ['{"text":""}', "it has no format version"],
  ["secret", "it is not JSON"],
  ["", "it is not JSON"],
  ["null", "it has no format version"],
  ['{"version":2,"text":7}', 'its field "text" is damaged'],
])("%s is refused with the path and the cause", async (content, cause) => {
  const path = join(folder, "bad.json");
  writeFileSync(path, content);
  await expect(readVersioned(path, format)).rejects.toThrow(`Cannot read the note at ${path}: ${cause}.`);
});
