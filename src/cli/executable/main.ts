import { join } from "node:path";
import { getRawAsset } from "node:sea";
import { useRuntime } from "../../codex/binary.js";
import { cacheRoot, openRuntime } from "../../storage/runtime-cache/cache.js";
import { CODEX_FOLDER, type Payload } from "../../storage/runtime-cache/payload.js";
import { type Bundle, type BundleName, runBundle } from "../run-bundle.js";

/** Set by the build. */
declare const PAYLOAD: Omit<Payload, "bytes">;

const asset = (name: string) => Buffer.from(getRawAsset(name) as ArrayBuffer);
const payload: Payload = { ...PAYLOAD, bytes: () => asset("payload") };

let folder: string | undefined;

/** Called only when a file is needed, so that `--help` and `--version` extract nothing. */
function runtime(): string {
  folder ??= openRuntime(cacheRoot(), payload);
  return folder;
}

function openBundle(name: BundleName): Bundle {
  // Here, `require` gives only Node's own modules, and never a file that lies beside the executable.
  return { source: asset(name), compiled: asset(`${name}.compiled`), filename: process.execPath, require };
}

const locateCodex = () => join(runtime(), CODEX_FOLDER);
const installation = { args: () => [], env: () => ({ CODEX_ACP_CACHE_DIR: cacheRoot() }), root: runtime };

// For the Codex that starts ahead of the bundle.
useRuntime(locateCodex);
runBundle(openBundle, { installation, locateCodex });
