import { chmodSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { bundleOptions } from "../esbuild-options.mjs";
import { bundledNotices } from "../notices.mjs";

const libraries = { index: "src/library/index.ts", testing: "src/testing/index.ts", editor: "src/editor/index.ts" };

// Sharing chunks with the libraries would cut the program into more files, and each one delays its start.
const bundles = [{ cli: "src/cli/main.ts" }, libraries].map((entries) =>
  build({
    ...bundleOptions,
    entryPoints: entries,
    splitting: true,
    metafile: true,
    outdir: "dist",
    chunkNames: `chunks/${entries.cli ? "cli" : "library"}/[name]-[hash]`,
  }),
);
const results = await Promise.all(bundles);
chmodSync("dist/cli.js", 0o755);
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", bundledNotices(...results.map(({ metafile }) => metafile)));
