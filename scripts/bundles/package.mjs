import { chmodSync, existsSync } from "node:fs";
import { build } from "esbuild";
import { bundleOptions } from "../esbuild-options.mjs";

const entries = {
  cli: "src/cli/main.ts",
  index: "src/codex/index.ts",
  testing: "src/testing/index.ts",
  editor: "src/editor/index.ts",
};

await build({
  ...bundleOptions,
  entryPoints: Object.fromEntries(Object.entries(entries).filter(([, file]) => existsSync(file))),
  splitting: true,
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
});
chmodSync("dist/cli.js", 0o755);
