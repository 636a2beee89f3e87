// Runs every suite in bench/suites/, or those named: npm run bench -- agent
import { readdirSync } from "node:fs";

const folder = new URL("suites/", import.meta.url);
const suites = readdirSync(folder).map((file) => file.replace(/\.mjs$/, ""));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : suites;

for (const name of chosen) {
  if (!suites.includes(name)) throw new Error(`No benchmark "${name}". Choose from: ${suites.join(", ")}.`);
  console.log(`\n# ${name}`);
  await import(new URL(`${name}.mjs`, folder));
}
