import { type HeadStart, useHeadStart } from "../base/spawn.js";
import { useCodeCache } from "./agent/v8.js";
import { runProgram } from "./program.js";

/** The npm package's program, which loader.ts starts. */
export function main(saveCodeCache: () => Promise<void>, codex: HeadStart | undefined): void {
  useHeadStart(codex);
  useCodeCache(saveCodeCache);
  runProgram();
}
