import { collect } from "../../codex/paging.js";
import { invalidParams } from "../errors.js";
import { bullets, type SlashCommand } from "./command.js";

export const mcpCommand: SlashCommand = {
  description: "List the MCP servers and their tools",
  hint: "reconnect",
  async run({ codex, thread }, argument) {
    if (argument.toLowerCase() === "reconnect") await thread.reload({});
    else if (argument) throw invalidParams("Usage: /mcp [reconnect]");
    const servers = await collect(codex.list("mcpServerStatus/list", { threadId: thread.id }));
    const lines = servers.map(({ name, runtimeStatus, tools }) => {
      const names = Object.keys(tools).sort().join(", ") || "no tools";
      return `${name}${runtimeStatus ? ` (${runtimeStatus})` : ""}: ${names}`;
    });
    return bullets(lines, "No MCP servers.");
  },
};
