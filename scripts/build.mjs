// Builds dist/ by running every module in scripts/bundles/.
import { readdirSync, rmSync } from "node:fs";

rmSync(new URL("../dist/chunks", import.meta.url), { recursive: true, force: true });
const bundles = new URL("bundles/", import.meta.url);
for (const name of readdirSync(bundles).sort()) await import(new URL(name, bundles));
