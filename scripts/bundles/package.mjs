import { createHash } from "node:crypto";
import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { bundleOptions, cachedBundleOptions } from "../esbuild-options.mjs";
import { bundledNotices } from "../notices.mjs";

const results = await Promise.all([buildProgram(), buildLibraries()]);
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", bundledNotices(...results.map(({ metafile }) => metafile)));

function buildLibraries() {
  return build({
    ...bundleOptions,
    entryPoints: { index: "src/library/index.ts", testing: "src/testing/index.ts", editor: "src/editor/index.ts" },
    splitting: true,
    metafile: true,
    outdir: "dist",
    chunkNames: "chunks/[name]-[hash]",
  });
}

/** The program is one function, which src/cli/loader.ts compiles and calls. */
async function buildProgram() {
  const result = await build({
    ...cachedBundleOptions,
    entryPoints: ["src/cli/main.ts"],
    metafile: true,
    write: false,
  });
  // esbuild leaves regular expressions unescaped, and one wide character doubles the memory that the source takes.
  const code = result.outputFiles[0].text.replace(
    /[\u0080-\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  mkdirSync("dist", { recursive: true });
  writeFileSync("dist/program.js", `(function(module,require,__filename){${code}\n})`);
  await build({
    ...bundleOptions,
    entryPoints: ["src/cli/loader.ts"],
    outfile: "dist/cli.cjs",
    // Node starts CommonJS sooner than an ES module.
    format: "cjs",
    banner: {},
    define: {
      "import.meta.url": "undefined",
      PROGRAM_HASH: JSON.stringify(createHash("sha256").update(code).digest("hex").slice(0, 16)),
    },
  });
  // Editors' settings may name this path.
  writeFileSync("dist/cli.js", '#!/usr/bin/env node\nimport "./cli.cjs";\n');
  for (const script of ["dist/cli.cjs", "dist/cli.js"]) chmodSync(script, 0o755);
  return result;
}
