// Uses Codex's file and MCP requests, without any model. It writes codex-note.txt in the current folder.
// Usage: node examples/files-and-mcp.mjs TOOL COMMAND [ARGUMENT…], where the command starts a stdio MCP server
import { resolve } from "node:path";
import { connect } from "codex-bridge";

const [tool, command, ...args] = process.argv.slice(2);
const path = resolve("codex-note.txt");

const codex = await connect();
try {
  // A watch belongs to its connection. After a reconnect, ask for it again.
  const events = codex.events();
  await codex.request("fs/watch", { watchId: "here", path: process.cwd() });
  await codex.request("fs/writeFile", { path, dataBase64: Buffer.from("Hello").toString("base64") });
  for await (const { method, params } of events) {
    if (method === "fs/changed" && params.changedPaths.includes(path)) break;
  }
  const { dataBase64 } = await codex.request("fs/readFile", { path });
  console.log(`The note changed to: ${Buffer.from(dataBase64, "base64")}`);

  const config = { mcp_servers: { example: { command, args, required: true } } };
  const { id: threadId } = await codex.startThread({ cwd: process.cwd(), config, ephemeral: true });
  for await (const server of codex.list("mcpServerStatus/list", { threadId })) {
    console.log(`${server.name} offers: ${Object.keys(server.tools).sort().join(", ")}`);
  }
  const { content } = await codex.request("mcpServer/tool/call", { threadId, server: "example", tool, arguments: {} });
  console.log(JSON.stringify(content));
} finally {
  await codex.close();
}
