import { abortable, settlesWithin } from "../../base/waiting.js";
import type { McpServerStatus } from "../../codex/generated/protocol.js";
import { collect } from "../../codex/paging.js";
import { invalidParams } from "../errors.js";
import { bullets, type CommandTarget, type SlashCommand } from "./command.js";

/** Codex lists its servers only once each has started or failed. */
const FULL_LIST_WITHIN_MS = 1_000;

export const mcpCommand: SlashCommand = {
  description: "List the MCP servers and their tools",
  hint: "reconnect",
  async run(session, argument, signal) {
    const { thread, mcpStartup } = session;
    if (argument.toLowerCase() === "reconnect") {
      await thread.reload({});
      await mcpStartup.untilStarted(signal);
    } else if (argument) throw invalidParams("Usage: /mcp [reconnect]");
    const lines = (await abortable(describeAll(session), signal)) ?? (await describeKnown(session));
    const hasFailure = [...mcpStartup.known.values()].includes("failed");
    return bullets(lines, "No MCP servers.") + (hasFailure ? "\n\n`/mcp reconnect` starts them again." : "");
  },
};

/** Gives nothing if that would mean waiting for a server. */
async function describeAll({ codex, thread, mcpStartup }: CommandTarget): Promise<string[] | undefined> {
  if ([...mcpStartup.known.values()].includes("starting")) return undefined;
  const all = collect(codex.list("mcpServerStatus/list", { threadId: thread.id, detail: "toolsAndAuthOnly" }));
  if (!(await settlesWithin(all, FULL_LIST_WITHIN_MS))) return undefined;
  return (await all).map((server) => describeFailure(server.name, mcpStartup) ?? describe(server));
}

/** Asks only about the servers that are not starting. */
async function describeKnown({ codex, thread, mcpStartup }: CommandTarget): Promise<string[]> {
  const lines = [...mcpStartup.known].map(async ([serverName, status]) => {
    if (status === "starting") return `${serverName} (starting)`;
    const failure = describeFailure(serverName, mcpStartup);
    if (failure) return failure;
    const params = { threadId: thread.id, serverName, detail: "toolsAndAuthOnly" } as const;
    const listed = collect(codex.list("mcpServerStatus/list", params)).catch(() => []);
    const [server] = (await settlesWithin(listed, FULL_LIST_WITHIN_MS)) ? await listed : [];
    return server ? describe(server) : `${serverName} (${status})`;
  });
  return (await Promise.all(lines)).sort();
}

function describeFailure(name: string, mcpStartup: CommandTarget["mcpStartup"]): string | undefined {
  const failure = mcpStartup.failureOf(name);
  return failure && `${name} (failed): ${failure}`;
}

function describe({ name, runtimeStatus, tools }: McpServerStatus): string {
  const names = Object.keys(tools).sort().join(", ") || "no tools";
  return `${name}${runtimeStatus ? ` (${runtimeStatus})` : ""}: ${names}`;
}
