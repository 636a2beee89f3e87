import { chmodSync, existsSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { bundleOptions } from "../esbuild-options.mjs";
import { bundledNotices } from "../notices.mjs";

const entries = {
  cli: "src/cli/main.ts",
  index: "src/codex/index.ts",
  testing: "src/testing/index.ts",
  editor: "src/editor/index.ts",
};

const { metafile } = await build({
  ...bundleOptions,
  entryPoints: Object.fromEntries(Object.entries(entries).filter(([, file]) => existsSync(file))),
  splitting: true,
  metafile: true,
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
});
chmodSync("dist/cli.js", 0o755);
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", bundledNotices(metafile));
