import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { CodexError } from "../rpc/errors.js";

const TARGETS: Record<string, string> = {
  "linux-x64": "x86_64-unknown-linux-musl",
  "linux-arm64": "aarch64-unknown-linux-musl",
  "darwin-x64": "x86_64-apple-darwin",
  "darwin-arm64": "aarch64-apple-darwin",
  "win32-x64": "x86_64-pc-windows-msvc",
  "win32-arm64": "aarch64-pc-windows-msvc",
};

const SUFFIX = process.platform === "win32" ? ".exe" : "";

let locateRuntime = installedRuntime;

/** The single executable carries its own Codex, and has no node_modules to look in. */
export function useRuntime(locate: () => string): void {
  locateRuntime = locate;
}

/** The native binary itself: its npm launcher would cost a second Node process. */
export function bundledCodexPath(): string {
  return join(locateRuntime(), "bin", `codex${SUFFIX}`);
}

export function bundledRipgrepPath(): string {
  return join(locateRuntime(), "codex-path", `rg${SUFFIX}`);
}

function installedRuntime(): string {
  const platform = `${process.platform}-${process.arch}`;
  try {
    // A program that has bundled this package as CommonJS has no import.meta.
    const launcher = findLauncher(createRequire(import.meta.url ?? __filename));
    const manifest = createRequire(launcher).resolve(`@openai/codex-${platform}/package.json`);
    return join(dirname(manifest), "vendor", TARGETS[platform] ?? platform);
  } catch (cause) {
    throw new CodexError(
      "launchFailed",
      `No bundled Codex for ${platform} is installed. Reinstall with optional dependencies, or name a Codex executable. A bundled program needs @openai/codex in a node_modules beside or above it.`,
      { cause },
    );
  }
}

function findLauncher(fromHere: NodeJS.Require): string {
  try {
    return fromHere.resolve("@openai/codex/package.json");
  } catch {
    // From a program's bundle, pnpm's layout leads to Codex only by way of this package.
    return createRequire(fromHere.resolve("codex-bridge/package.json")).resolve("@openai/codex/package.json");
  }
}
