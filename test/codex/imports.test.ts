import { build } from "esbuild";
import { expect, test } from "vitest";
import { bundleOptions } from "../../scripts/esbuild-options.mjs";

/** The sources in the files that importing the entry loads at once, given the entries that share its chunks. */
async function sourcesLoadedBy(entry) {
  const entryPoints = ["src/library/index.ts", "src/testing/index.ts", "src/cli/main.ts"];
  const options = { ...bundleOptions, entryPoints, splitting: true, outdir: "dist", write: false, metafile: true };
  const { outputs } = (await build(options)).metafile;
  const loaded = new Set(Object.keys(outputs).filter((file) => outputs[file].entryPoint === entry));
  for (const file of loaded) {
    for (const { path, kind, external } of outputs[file].imports) {
      if (kind === "import-statement" && !external) loaded.add(path);
    }
  }
  return [...loaded].flatMap((file) => Object.keys(outputs[file].inputs));
}

test("importing the client loads no ACP, editor or CLI code, no dependency, and no socket code", async () => {
  const sources = await sourcesLoadedBy("src/library/index.ts");
  expect(sources).toContain("src/codex/client.ts");
  expect(sources.filter((source) => !/^src\/(library|codex|rpc|base)\//.test(source))).toEqual([]);
  expect(sources).not.toContain("src/rpc/websocket.ts");
});
