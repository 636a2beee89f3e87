import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { bundleOptions } from "../esbuild-options.mjs";

rmSync("dist/plugin", { recursive: true, force: true });
cpSync("plugin", "dist/plugin", { recursive: true });
const manifest = "dist/plugin/.codex-plugin/plugin.json";
const version = JSON.parse(bundleOptions.define.PACKAGE_VERSION);
writeFileSync(manifest, JSON.stringify({ ...JSON.parse(readFileSync(manifest, "utf8")), version }, null, 2));

// One file: an upgrade deletes the installed folder under servers and workers that are still running.
await build({
  ...bundleOptions,
  entryPoints: ["src/cli/delegate/plugin-main.ts"],
  outfile: "dist/plugin/delegate.mjs",
});
