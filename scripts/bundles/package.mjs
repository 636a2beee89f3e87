import { createHash } from "node:crypto";
import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { bundleOptions, cachedBundleOptions } from "../esbuild-options.mjs";
import { bundledNotices } from "../notices.mjs";

const [program, agent, libraries] = await Promise.all([
  buildForLoader("program", "src/cli/main.ts"),
  buildForLoader("agent", "src/cli/agent/main.ts"),
  buildLibraries(),
]);

/** The single executable holds the same two bundles. */
export const BUNDLE_HASHES = JSON.stringify({ program: program.hash, agent: agent.hash });
export const programMetafile = program.metafile;

await buildLoader();
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", bundledNotices(program.metafile, libraries.metafile));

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

/** Each is one function, which src/cli/run-bundle.ts compiles and calls. */
async function buildForLoader(name, entryPoint) {
  const { outputFiles, metafile } = await build({
    ...cachedBundleOptions,
    entryPoints: [entryPoint],
    metafile: true,
    write: false,
  });
  // esbuild leaves regular expressions unescaped, and one wide character doubles the memory that the source takes.
  const code = outputFiles[0].text.replace(
    /[\u0080-\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  mkdirSync("dist", { recursive: true });
  writeFileSync(`dist/${name}.js`, `(function(module,require,__filename){${code}\n})`);
  return { metafile, hash: createHash("sha256").update(code).digest("hex").slice(0, 16) };
}

async function buildLoader() {
  await build({
    ...bundleOptions,
    entryPoints: ["src/cli/loader.ts"],
    outfile: "dist/cli.cjs",
    // Node starts CommonJS sooner than an ES module.
    format: "cjs",
    banner: {},
    define: { "import.meta.url": "undefined", BUNDLE_HASHES },
  });
  // Editors' settings may name this path.
  writeFileSync("dist/cli.js", '#!/usr/bin/env node\nimport "./cli.cjs";\n');
  for (const script of ["dist/cli.cjs", "dist/cli.js"]) chmodSync(script, 0o755);
}
