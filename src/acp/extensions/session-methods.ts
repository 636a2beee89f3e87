import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import * as z from "zod";
import { invalidParams } from "../../session/errors.js";
import type { Prompt } from "../../session/work/prompt.js";
import { parseParams } from "../errors.js";
import type { ClientServers } from "../mcp/servers.js";
import type { OpenSessions } from "../open-sessions.js";

const zRefresh = z.object({ sessionId: z.string().nullish(), mcpServers: z.array(z.unknown()) });

/** Makes these the session's only MCP servers. If one cannot start, the old set stays. */
export async function refreshSession(
  sessions: OpenSessions,
  servers: ClientServers,
  request: unknown,
): Promise<object> {
  const { sessionId, mcpServers } = parseParams(zRefresh, request, "params");
  const [only, another] = sessions.all;
  const view = sessionId ? sessions.require(sessionId) : another ? undefined : only;
  if (!view)
    throw invalidParams(`sessionId may be left out only when one session is open, and ${sessions.all.length} are.`);
  await view.session.configure({
    type: "servers",
    servers: { ...servers.declare(mcpServers), replaces: "all", mustStart: true },
  });
  return { refreshed: true };
}

const zMedia = z.object({ type: z.enum(["image", "audio"]), data: z.string(), mimeType: z.string() });
const zResource = z.union([
  z.object({ uri: z.string(), text: z.string() }),
  z.object({ uri: z.string(), blob: z.string(), mimeType: z.string().nullish() }),
]);
const zSteering = z.object({
  sessionId: z.string(),
  prompt: z.array(
    z.discriminatedUnion("type", [
      z.object({ type: z.literal("text"), text: z.string() }),
      z.object({ type: z.literal("resource_link"), name: z.string(), uri: z.string() }),
      z.object({ type: z.literal("resource"), resource: zResource }),
      zMedia,
    ]),
  ),
  _meta: z.object({ steering: z.object({ idleBehavior: z.literal("promptRequired").nullish() }).nullish() }).nullish(),
});

/** The official adapter's way to add to a turn, for v1 clients that keep one prompt open at a time. */
export async function steer(
  sessions: OpenSessions,
  submit: (sessionId: string, content: acp.ContentBlock[]) => Prompt,
  request: unknown,
): Promise<object> {
  const { sessionId, prompt: blocks, _meta } = parseParams(zSteering, request, "params");
  const { isBusy } = sessions.require(sessionId).session.snapshot();
  if (!isBusy && _meta?.steering?.idleBehavior) return { outcome: "promptRequired", reason: "noRunningTurn" };
  const prompt = submit(sessionId, blocks as acp.ContentBlock[]);
  return { outcome: (await prompt.accepted) === "steered" ? "injected" : "startedNewTurn" };
}
