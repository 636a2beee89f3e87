import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { signaturesOf } from "./signatures.js";

const DECLARATIONS = `
interface Base { signal?: AbortSignal; }
interface Options extends Base { /** In seconds. */ limit?: number; }
type Outcome = "done" | "failed";
export declare class Job<Value> { #private; run(input: string, options?: Options): Promise<Outcome>; }
export declare function start(name: string): Job<string>;
export declare function hidden(secret: string): void;
`;

/** The lines that a change to the declarations takes away. */
function lostBy(before, after) {
  expect(DECLARATIONS).toContain(before);
  const folder = mkdtempSync(join(tmpdir(), "signatures-"));
  try {
    writeFileSync(join(folder, "index.d.ts"), 'export { start } from "./job.js";');
    const [earlier, later] = [DECLARATIONS, DECLARATIONS.replace(before, after)].map((text) => {
      writeFileSync(join(folder, "job.d.ts"), text);
      return signaturesOf(join(folder, "index.d.ts"));
    });
    return earlier.filter((line) => !later.includes(line));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

test.each([
  ["name: string", "name: number", "function start(_: string): Job<string>"],
  ["options?", "options", "Job { run(_: string, _?: Options): Promise<Outcome> }"],
  ["Promise<Outcome>", "Outcome", "Job { run(_: string, _?: Options): Promise<Outcome> }"],
  ["Job<Value>", "Job<Value extends string>", "Job<Value>"],
  ["limit?: number", "limit?: string", "Options { limit?: number }"],
  ["signal?", "signal", "Base { signal?: AbortSignal }"],
  [' | "failed"', ' | "error"', 'Outcome = "failed"'],
])("changing %s to %s is caught", (before, after, line) => {
  expect(lostBy(before, after)).toEqual([line]);
});

test.each([
  ["In seconds.", "Seconds."],
  ["options?:", "{ limit }?:"],
  ["limit?: number;", "limit?: number; label?: string;"],
  ['"failed"', '"failed" | "stopped"'],
  ["secret: string", "secret: number"],
])("changing %s to %s withdraws nothing", (before, after) => {
  expect(lostBy(before, after)).toEqual([]);
});
