/** V8 compiles a function when it is first called. By then, a session has usually been opened. */
const SAVE_AFTER_MS = 5000;

/** Each flag, and the one that takes it back. */
const RELAY_FLAGS = {
  // Relaying is system calls and short-lived JSON. The optimiser and a roomy heap would add a quarter to its memory.
  "--no-opt": "--opt",
  "--semi-space-growth-factor=1": "--semi-space-growth-factor=2",
  "--heap-growing-percent=20": "--heap-growing-percent=0",
  // Most functions run once in a turn, so V8 would take many turns to give them inline caches and machine code.
  "--no-lazy-feedback-allocation": "--lazy-feedback-allocation",
  "--no-baseline-batch-compilation": "--baseline-batch-compilation",
};

/** The plugin has no code cache. */
let saveCodeCache = (): void => {};

export function useCodeCache(save: () => void): void {
  saveCodeCache = save;
}

/**
 * Has the code cache saved, for a command that is started often. Call it when the command's code has loaded: once a
 * flag has changed, Node stops using its compiled built-ins.
 */
export function settleV8({ onlyRelays = false } = {}): void {
  const flags = onlyRelays ? RELAY_FLAGS : {};
  setFlags(Object.keys(flags));
  const save = () => {
    process.off("exit", save);
    // The next start would refuse code that was cached under other flags.
    setFlags(Object.values(flags));
    saveCodeCache();
    setFlags(Object.keys(flags));
  };
  process.on("exit", save);
  setTimeout(save, SAVE_AFTER_MS).unref();
}

/** Loading `node:v8` takes some 2 ms, which a start without flags need not pay. */
function setFlags(flags: string[]): void {
  if (flags.length > 0) process.getBuiltinModule("node:v8").setFlagsFromString(flags.join(" "));
}
