#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Script } from "node:vm";
// The npm package's command. It loads the program as `require` would, but with V8's code cache.
import { codexHome } from "../codex/home.js";
import { CodeCache } from "../storage/code-cache.js";
import { startCodexAhead } from "./agent/head-start.js";

/** Set by the build. */
declare const PROGRAM_HASH: string;

/** V8 compiles a function when it is first called. By then, a session has usually been opened. */
const SAVE_AFTER_MS = 5000;

const codex = startCodexAhead(process.argv.slice(2));
const filename = join(__dirname, "program.js");
const cache = new CodeCache(codexHome(), PROGRAM_HASH);
const { script, isCached } = compile();
const program = { exports: {} as typeof import("./main.js") };
script.runInThisContext()(program, createRequire(filename), filename);
program.exports.main(saveSoon, codex);

function compile(): { script: Script; isCached: boolean } {
  const cachedData = cache.read();
  // The build leaves only ASCII in it, which is quicker to copy than to decode.
  const script = new Script(readFileSync(filename, "latin1"), { filename, cachedData });
  return { script, isCached: cachedData !== undefined && !script.cachedDataRejected };
}

/** Writes the cache a little later, or on exit. If there is nothing to do, it resolves at once. */
async function saveSoon(): Promise<void> {
  if (isCached || !cache.prepare()) return;
  const save = () => cache.write(script.createCachedData());
  process.once("exit", save);
  await new Promise((resolve) => setTimeout(resolve, SAVE_AFTER_MS).unref());
  process.off("exit", save);
  save();
}
