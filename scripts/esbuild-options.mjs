import { readFileSync } from "node:fs";
import { leanSchemas } from "./lean-schemas.mjs";

const manifest = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));

/** What every bundle of this package shares. */
export const bundleOptions = {
  bundle: true,
  platform: "node",
  target: "node20",
  format: "esm",
  minify: true,
  plugins: [leanSchemas],
  logLevel: "warning",
  external: ["bufferutil", "utf-8-validate"],
  define: { PACKAGE_VERSION: JSON.stringify(manifest.version) },
  // Bundled CommonJS dependencies call require() for Node's own modules. A program that bundles this package
  // again, as CommonJS, has no import.meta.
  banner: { js: 'import{createRequire as __cr}from"node:module";const require=__cr(import.meta.url??__filename);' },
};

/** For a program in one file that V8's code cache can hold. A module that is imported lazily still runs only then. */
export const cachedBundleOptions = {
  ...bundleOptions,
  format: "cjs",
  // Node cannot run import() from a code cache.
  supported: { "dynamic-import": false },
  banner: { js: '"use strict";const __ownUrl=require("node:url").pathToFileURL(__filename).href;' },
  define: { ...bundleOptions.define, "import.meta.url": "__ownUrl" },
};
