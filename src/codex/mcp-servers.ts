import type { Config, JsonValue } from "./generated/protocol.js";

/**
 * Codex merges a thread's servers with the user's, so leaving one out removes nothing. The entry has a transport of
 * its own, to stay valid if the user deletes theirs.
 */
export function switchedOff(
  configured: Config,
  chosen: (name: string) => boolean = () => true,
): Record<string, JsonValue> {
  const servers = Object.entries(usersServers(configured)).filter(([name]) => chosen(name));
  return Object.fromEntries(
    servers.map(([name, { url, command = "" }]) => [name, { enabled: false, ...(url ? { url } : { command }) }]),
  );
}

export function usersServers({ mcp_servers }: Config) {
  return (mcp_servers ?? {}) as Record<string, { url?: string; command?: string; enabled?: boolean }>;
}
