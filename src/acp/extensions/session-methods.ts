import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import * as z from "zod";
import { invalidParams, parseParams } from "../errors.js";
import { refreshServers } from "../session/reconfiguring.js";
import type { Router } from "../session/router.js";

const zRefresh = z.object({ sessionId: z.string().nullish(), mcpServers: z.array(z.unknown()) });

export async function refreshSession(router: Router, request: unknown): Promise<object> {
  const { sessionId, mcpServers } = parseParams(zRefresh, request, "params");
  const [only, another] = router.all;
  const session = sessionId ? router.require(sessionId) : another ? undefined : only;
  if (!session)
    throw invalidParams(`sessionId may be left out only when one session is open, and ${router.all.length} are.`);
  await refreshServers(session, mcpServers);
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
export async function steer(router: Router, request: unknown): Promise<object> {
  const { sessionId, prompt: blocks, _meta } = parseParams(zSteering, request, "params");
  const session = router.require(sessionId);
  const isWorking = session.foreground.isBusy;
  if (!isWorking && _meta?.steering?.idleBehavior) return { outcome: "promptRequired", reason: "noRunningTurn" };
  const prompt = session.prompt({ prompt: blocks as acp.ContentBlock[] });
  return { outcome: (await prompt.accepted) === "steered" ? "injected" : "startedNewTurn" };
}
