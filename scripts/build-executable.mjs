// Builds build/codex-bridge-PLATFORM-ARCH: this Node, with the program and the pinned Codex inside.
import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { Script } from "node:vm";
import { build } from "esbuild";
import { inject } from "postject";
import { cachedBundleOptions } from "./esbuild-options.mjs";
import { payloadEntries } from "./executable/contents.mjs";
import { EXECUTABLE } from "./executable/name.mjs";
import { packPayload } from "./executable/payload.mjs";

const WORK = "build/work";
const NODE_FUSE = "NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2";

await import("./build.mjs");
const { BUNDLE_HASHES, programMetafile } = await import("./bundles/package.mjs");
rmSync(WORK, { recursive: true, force: true });
mkdirSync(WORK, { recursive: true });

const { bytes, ...description } = await packPayload(payloadEntries(programMetafile));
writeFileSync(`${WORK}/payload`, bytes);
await build({
  ...cachedBundleOptions,
  entryPoints: ["src/cli/executable/main.ts"],
  outfile: `${WORK}/codex-bridge.cjs`,
  define: { ...cachedBundleOptions.define, BUNDLE_HASHES, PAYLOAD: JSON.stringify(description) },
});

const assets = { payload: `${WORK}/payload` };
for (const name of ["program", "agent"]) {
  const [source, compiled] = [`dist/${name}.js`, `${WORK}/${name}.compiled`];
  writeFileSync(compiled, new Script(readFileSync(source, "latin1")).createCachedData());
  Object.assign(assets, { [name]: source, [`${name}.compiled`]: compiled });
}

const sea = {
  main: `${WORK}/codex-bridge.cjs`,
  output: `${WORK}/blob`,
  assets,
  useCodeCache: true,
  disableExperimentalSEAWarning: true,
};
writeFileSync(`${WORK}/sea.json`, JSON.stringify(sea));
execFileSync(process.execPath, ["--experimental-sea-config", `${WORK}/sea.json`], { stdio: "pipe" });

const draft = `${WORK}/executable`;
copyFileSync(process.execPath, draft);
chmodSync(draft, 0o755);
if (process.platform === "darwin") execFileSync("codesign", ["--remove-signature", draft]);
await inject(draft, "NODE_SEA_BLOB", readFileSync(sea.output), {
  sentinelFuse: NODE_FUSE,
  machoSegmentName: "NODE_SEA",
});
// Apple silicon runs nothing unsigned. An ad hoc signature is enough.
if (process.platform === "darwin") execFileSync("codesign", ["--sign", "-", draft]);
renameSync(draft, EXECUTABLE);
rmSync(WORK, { recursive: true });
console.log(EXECUTABLE);
