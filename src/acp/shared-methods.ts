import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import * as z from "zod";
import { BRIDGE_VERSION } from "../codex/version.js";
import type { Connection } from "./connection.js";
import { parseParams } from "./errors.js";
import { rewind } from "./extensions/rewind.js";
import { refreshSession, steer } from "./extensions/session-methods.js";

export const AGENT_INFO = { name: "codex-bridge", title: "Codex", version: BRIDGE_VERSION };
export const INITIALIZE_META = { steering: { supported: true }, sessionRead: { supported: true } };

const zNamed = z.object({ sessionId: z.string() });

/** Registers the methods that have one name and one shape in both versions. */
export function addSharedMethods(app: acp.AgentApp, connection: Connection): void {
  const { handler, options } = connection;
  const done = () => ({});
  const unparsed = (params: unknown) => params;
  const store = (action: "delete" | "archive" | "unarchive") =>
    handler(({ lifecycle }, params: { sessionId: string }) => lifecycle.store(action, params).then(done));
  const refresh = handler(({ sessions, servers }, params: unknown) => refreshSession(sessions, servers, params));
  app
    .onRequest("session/delete", store("delete"))
    .onRequest("session/archive", store("archive"))
    .onRequest("session/unarchive", store("unarchive"))
    .onRequest("_posthog/refresh_session", unparsed, refresh)
    .onRequest("_codex/refresh_session", unparsed, refresh)
    .onRequest(
      "session/list",
      handler(({ lifecycle }, params) => lifecycle.list(params)),
    )
    .onRequest(
      "session/close",
      handler(({ lifecycle }, params) => connection.stopping(lifecycle.close(params)).then(done)),
    )
    .onRequest(
      "session/set_title",
      handler(async ({ lifecycle }, params) => ({ title: await lifecycle.setTitle(params) })),
    )
    .onRequest(
      "auth/status",
      handler(({ signIn }) => signIn.status()),
    )
    .onRequest(
      "quota/status",
      handler(({ quota }) => quota.status()),
    )
    .onRequest(
      "providers/list",
      handler(async ({ signIn }) => signIn.providers.list(await options.backend.codex())),
    )
    .onRequest(
      "providers/set",
      handler(({ signIn }, params) => signIn.providers.set(params)),
    )
    .onRequest(
      "providers/disable",
      handler(({ signIn }, params) => signIn.providers.disable(params)),
    )
    .onRequest(
      "_session/steering",
      unparsed,
      handler((agent, params) => steer(agent.sessions, (id, content) => agent.prompt(id, { content }), params)),
    )
    .onRequest(
      "_session/read",
      unparsed,
      handler(({ lifecycle }, params) => lifecycle.read(parseParams(zNamed, params, "params")).then(done)),
    )
    .onRequest(
      "_session/rewind",
      unparsed,
      handler(({ sessions }, params) => rewind(sessions, options.backend.codex(), params)),
    )
    .onRequest(
      "_codex/request",
      unparsed,
      handler(({ passThrough }, params) => passThrough.request(params)),
    )
    .onNotification("session/cancel", ({ params: { sessionId } }) => {
      const view = connection.agent?.sessions.ownerOf(sessionId);
      if (view) void connection.stopping(view.session.cancel(sessionId));
    })
    .onNotification("mcp/message", ({ params }) => connection.agent?.mcpRelay.notify(params));
}
