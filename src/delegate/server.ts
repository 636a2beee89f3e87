import { McpServer, SdkError, type ServerContext } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { onAbort } from "../base/waiting.js";
import { BRIDGE_VERSION } from "../codex/version.js";
import { identifyCaller } from "./caller.js";
import { type Installation, PLUGIN_NAME } from "./installation.js";
import { JobStore } from "./jobs/store.js";
import { hookTools } from "./tools/hooks.js";
import { cancel, result, status } from "./tools/jobs.js";
import { rescue } from "./tools/rescue.js";
import { adversarialReview, review } from "./tools/review.js";
import { setup } from "./tools/setup.js";
import { transfer } from "./tools/transfer.js";
import { undo } from "./tools/undo.js";

const CONSENT_TIMEOUT_MS = 60 * 60_000;

/** The plugin's MCP server. It runs outside the sandbox, and returns when Codex closes its input. */
export async function runServer(installation: Installation): Promise<void> {
  const capabilities = { experimental: { "codex/sandbox-state": {} } };
  const server = new McpServer({ name: PLUGIN_NAME, version: BRIDGE_VERSION }, { capabilities });
  const store = new JobStore(installation.codexHome);

  const tools = [review, adversarialReview, rescue, transfer, status, result, cancel, undo, setup, ...hookTools()];
  for (const tool of tools) {
    const { name, description, input: inputSchema, calledBy = "model" } = tool;
    const _meta = calledBy === "hook" ? { ui: { visibility: [] } } : undefined;
    server.registerTool(name, { description, inputSchema, _meta }, async (input, { mcpReq: request }) => {
      const text = await tool.run(input, {
        ...installation,
        store,
        caller: await identifyCaller(request._meta, calledBy),
        interrupted: interruptOf(request.signal),
        confirm: (question, withdrawn) => confirm(request, question, withdrawn),
      });
      return { content: [{ type: "text", text }] };
    });
  }
  await server.connect(new StdioServerTransport());
  await new Promise<void>((resolve) => {
    server.server.onclose = resolve;
  });
}

/** The SDK also aborts a call when the connection closes, which must leave its job running. */
function interruptOf(signal: AbortSignal): AbortSignal {
  const interrupt = new AbortController();
  onAbort(signal, () => signal.reason instanceof SdkError || interrupt.abort());
  return interrupt.signal;
}

/** The form has a field because, under full access, Codex accepts an empty form without asking anyone. */
async function confirm(
  { elicitInput, signal }: ServerContext["mcpReq"],
  message: string,
  withdrawn?: AbortSignal,
): Promise<boolean> {
  const answer = { type: "string" as const, title: "Your answer", enum: ["no", "yes"] };
  const requestedSchema = { type: "object" as const, properties: { answer }, required: ["answer"] };
  const reply = await elicitInput(
    { mode: "form", message, requestedSchema },
    { signal: withdrawn ? AbortSignal.any([signal, withdrawn]) : signal, timeout: CONSENT_TIMEOUT_MS },
  ).catch(() => undefined);
  return reply?.action === "accept" && reply.content?.answer === "yes";
}
