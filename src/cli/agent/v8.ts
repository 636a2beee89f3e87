/** The executable and the plugin are not started by the loader, which has the cache. */
let saveCodeCache = async (): Promise<void> => {};

export function useCodeCache(save: () => Promise<void>): void {
  saveCodeCache = save;
}

/**
 * For when the agent's code has loaded. Once a flag has changed, Node stops using its compiled built-ins, and code that
 * is cached would be refused by the next start.
 */
export async function settleV8({ onlyRelays }: { onlyRelays: boolean }): Promise<void> {
  await saveCodeCache();
  if (!onlyRelays) return;
  // Relaying is system calls and short-lived JSON. The optimiser and a roomy heap would add a quarter to its memory.
  process
    .getBuiltinModule("node:v8")
    .setFlagsFromString("--no-opt --semi-space-growth-factor=1 --heap-growing-percent=20");
}
