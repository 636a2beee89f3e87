import type { BigIntStats, Stats } from "node:fs";

export const HAS_MODES = process.platform !== "win32";

/** Says how somebody else could have chosen what a file or folder holds, if they could. */
export function whyNotPrivate(stats: Stats | BigIntStats): string | undefined {
  if (stats.isSymbolicLink()) return "is a symbolic link";
  if (!HAS_MODES) return undefined;
  if (Number(stats.uid) !== process.geteuid?.()) return "belongs to another user";
  return Number(stats.mode) & 0o022 ? "can be written by other users" : undefined;
}
