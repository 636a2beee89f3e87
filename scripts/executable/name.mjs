const suffix = process.platform === "win32" ? ".exe" : "";

/** Where `npm run build:executable` leaves its result. */
export const EXECUTABLE = `build/codex-bridge-${process.platform}-${process.arch}${suffix}`;
