// Checks that the imports in src/ follow the layers and form no cycle. Type imports count.
import { cycles } from "./imports/cycles.mjs";
import { layerViolations } from "./imports/layers.mjs";
import { readImports } from "./imports/read.mjs";

const imports = readImports(process.argv[2] ?? "src");
const problems = layerViolations(imports);
problems.push(...cycles(imports));

for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
