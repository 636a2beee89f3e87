// Lets CommonJS and ES modules share one copy of each library and of its types, so that `instanceof` holds across both.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";

mkdirSync("dist/types", { recursive: true });
// An ES module can import CommonJS declarations, while TypeScript may refuse the reverse.
writeFileSync("dist/types/package.json", '{ "type": "commonjs" }\n');

for (const entry of Object.values(JSON.parse(readFileSync("package.json", "utf8")).exports)) {
  if (!entry.require) continue;
  writeFileSync(entry.require.default, `module.exports = require("./${basename(entry.default)}");\n`);
  writeFileSync(
    entry.types,
    `export * from "${entry.require.types.replace("./dist", ".").replace(".d.ts", ".js")}";\n`,
  );
}
