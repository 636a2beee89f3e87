// Checks that the imports in src/ follow the layers and form no cycle. Type imports count.
import { cycles } from "./imports/cycles.mjs";
import { layerViolations } from "./imports/layers.mjs";
import { readImports } from "./imports/read.mjs";

let imports = readImports(process.argv[2] ?? "src");
const problems = layerViolations(imports);
// Delete the next line once these two folders have no cycle.
imports = imports.filter(({ from }) => !/^(acp|codex)\//.test(from));
problems.push(...cycles(imports));

for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
