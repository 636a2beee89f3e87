import { join } from "node:path";
import { getRawAsset } from "node:sea";
import { useRuntime } from "../../codex/binary.js";
import { cacheRoot, openRuntime } from "../../storage/runtime-cache/cache.js";
import { CODEX_FOLDER, type Payload } from "../../storage/runtime-cache/payload.js";
import { useInstallation } from "../invocation.js";
import { runProgram } from "../program.js";

/** Set by the build. */
declare const PAYLOAD: Omit<Payload, "bytes">;

const payload: Payload = { ...PAYLOAD, bytes: () => new Uint8Array(getRawAsset("payload") as ArrayBuffer) };

let folder: string | undefined;

/** Called only when a file is needed, so that `--help` and `--version` extract nothing. */
function runtime(): string {
  folder ??= openRuntime(cacheRoot(), payload);
  return folder;
}

useRuntime(() => join(runtime(), CODEX_FOLDER));
useInstallation({ args: () => [], env: () => ({ CODEX_ACP_CACHE_DIR: cacheRoot() }), root: runtime });
runProgram();
