#!/usr/bin/env node
// The npm package's command.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { runBundle } from "./run-bundle.js";

runBundle((name) => {
  const filename = join(__dirname, `${name}.js`);
  return { source: readFileSync(filename), filename, require: createRequire(filename) };
});
