import { RequestError } from "@agentclientprotocol/sdk/experimental/v2/unstable";
import * as z from "zod";
import type { Method } from "../../codex/protocol.js";
import { RpcError } from "../../rpc/errors.js";
import type { Context } from "../context.js";
import { invalidParams, invalidRequest, parseParams, quote } from "../errors.js";
import type { Router } from "../session/router.js";
import type { Session } from "../session/session.js";
import type { AgentFlags } from "../settings.js";
import { THREAD_FIELDS, TURN_FIELDS } from "./metadata.js";
import { classOf, METHOD_CLASSES, ROLLBACK } from "./methods.js";
import { resetHistory } from "./reset.js";

const MAX_EVENT_STREAMS = 1024;

const zRequest = z.object({
  version: z.literal(1),
  sessionId: z.string().nullish(),
  method: z.string(),
  params: z.record(z.string(), z.unknown()).nullish(),
});

/** What `initialize` publishes in `capabilities._meta.codex`. */
export function describeExtension({ allowHostMethods }: AgentFlags) {
  const { session, descendantRead, global, host } = METHOD_CLASSES;
  return {
    version: 1,
    sessionMethods: [...session, ROLLBACK, ...descendantRead],
    descendantReadMethods: descendantRead,
    globalMethods: global,
    hostMethods: host,
    hostMethodsAllowed: allowHostMethods,
    threadFields: THREAD_FIELDS,
    turnFields: TURN_FIELDS,
  };
}

/** Serves `_codex/request`. Codex's result or error is the response, unchanged. */
export async function passRequest(context: Context, router: Router, request: unknown): Promise<unknown> {
  if (!context.client.features.codex) {
    throw new RequestError(-32601, "_codex/request needs the Codex extension. Negotiate it in initialize.");
  }
  const { sessionId, method, params } = parseParams(zRequest, request, "params");
  const session = sessionId ? router.require(sessionId) : undefined;
  await authorize(context, method, session, params ?? {});
  const send = () => context.codex.request(method as Method, (params ?? undefined) as never);
  try {
    if (method === "thread/delete") return await erase(context, router, String(params?.threadId), send);
    return await (session ? sendInSession(session, method, params ?? {}, send) : send());
  } catch (error) {
    throw error instanceof RpcError ? new RequestError(error.rpc.code, error.rpc.message, error.rpc.data) : error;
  }
}

async function authorize(
  context: Context,
  method: string,
  session: Session | undefined,
  params: Record<string, unknown>,
) {
  const threadId = params.threadId ?? undefined;
  // Without a thread, a resource is read from the user's own servers.
  const methodClass = method === "mcpServer/resource/read" && threadId === undefined ? "host" : classOf(method);
  if (!methodClass) throw new RequestError(-32601, `Codex has no method ${quote(method)} that this agent knows.`);
  if (methodClass === "lifecycle")
    throw invalidRequest(`${method} cannot be called directly. Use ACP's session methods.`);
  if (methodClass === "host" && !context.flags.allowHostMethods) {
    throw invalidRequest(`${method} acts on the host, so the agent must be started with --allow-host-methods.`);
  }
  if (method === "mcpServer/event/stream/stop") {
    if (session && context.eventStreams.get(String(params.subscriptionId)) === session.id) return;
    throw invalidParams("This session has no such event stream.");
  }
  const needsThread = methodClass === "session" || methodClass === "descendantRead";
  // A closed session can be deleted too.
  if ((!needsThread && threadId === undefined) || method === "thread/delete") return;
  if (!session) throw invalidParams(`${method} needs the sessionId of an open session.`);
  if (threadId === session.id) return;
  if (methodClass === "descendantRead" && typeof threadId === "string" && (await session.subagents.verify(threadId)))
    return;
  throw invalidParams(`params.threadId must name the session's own thread, not ${quote(threadId)}.`);
}

async function sendInSession(
  session: Session,
  method: string,
  params: Record<string, unknown>,
  send: () => Promise<unknown>,
) {
  const { eventStreams } = session.context;
  const subscriptionId = String(params.subscriptionId);
  switch (method) {
    case "thread/settings/update": {
      const { threadId: _, ...change } = params;
      await session.foreground.after(session.options.update(change));
      return {};
    }
    case "thread/revert":
    case ROLLBACK:
      return resetHistory(session, method, params);
    case "mcpServer/event/stream/start":
      if (eventStreams.has(subscriptionId)) throw invalidParams("That subscriptionId is in use.");
      if (eventStreams.size >= MAX_EVENT_STREAMS)
        throw invalidRequest(`${MAX_EVENT_STREAMS} event streams are already open.`);
      eventStreams.set(subscriptionId, session.id);
      return send().catch((error) => {
        eventStreams.delete(subscriptionId);
        throw error;
      });
    case "mcpServer/event/stream/stop":
      return send().finally(() => eventStreams.delete(subscriptionId));
    default:
      return send();
  }
}

async function erase({ records }: Context, router: Router, threadId: string, send: () => Promise<unknown>) {
  const session = router.find(threadId);
  if (session) await router.close(session);
  const result = await send();
  await records.erase(threadId);
  return result;
}
