import { CodexError } from "../rpc/errors.js";

/** Set by the build. */
declare const PACKAGE_VERSION: string | undefined;

export const BRIDGE_VERSION = typeof PACKAGE_VERSION === "string" ? PACKAGE_VERSION : "0.0.0";
/** Earlier releases do not unload a thread when asked, so closing, resuming and forking a session stall. */
export const OLDEST_CODEX_VERSION = "0.164.0";

/** Reads Codex's version from its user agent, and refuses one that is too old. */
export function supportedVersion(userAgent: string): string {
  const version = /\/(\d+\.\d+\.\d+)/.exec(userAgent)?.[1];
  // A Codex built from source calls itself 0.0.0.
  if (version && (version === "0.0.0" || !isOlder(version, OLDEST_CODEX_VERSION))) return version;
  throw new CodexError(
    "unsupportedVersion",
    `Codex ${version ?? "of an unknown version"} is too old: ${OLDEST_CODEX_VERSION} or newer is needed. ` +
      "Upgrade it, or use the bundled Codex by naming no other.",
  );
}

/** Compares dotted numbers. A numeric localeCompare would load the collation tables into every agent as it starts. */
export function isOlder(version: string, than: string): boolean {
  const sortable = (text: string) => text.replace(/\d+/g, (digits) => digits.padStart(12, "0"));
  return sortable(version) < sortable(than);
}
