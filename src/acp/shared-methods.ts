import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import { BRIDGE_VERSION } from "../codex/version.js";
import type { Agent } from "./agent.js";
import type { Client } from "./client.js";
import { passRequest } from "./extensions/requests.js";
import { refreshSession, steer } from "./extensions/session-methods.js";
import type { Call } from "./session/lifecycle.js";
import { listSessions } from "./session/listing.js";
import type { Wire } from "./wire/wire.js";

export const AGENT_INFO = { name: "codex-bridge", title: "Codex", version: BRIDGE_VERSION };
export const INITIALIZE_META = { steering: { supported: true } };

/** The SDK's view of the client, as far as both versions agree on it. */
interface SdkClient {
  readonly requestId: unknown;
  request(method: string, params: object, options: acp.SendRequestOptions): Promise<unknown>;
}

interface Incoming<Params> {
  method: string;
  params: Params;
  signal: AbortSignal;
  client: { readonly requestId: unknown };
}

/** Makes SDK handlers out of the agent's functions. */
export function handlerFactory(agent: Agent, wire: Wire) {
  return <Params, Result>(handle: (params: Params, call: Call) => Result | Promise<Result>) =>
    ({ method, params, signal, client: { requestId } }: Incoming<Params>): Promise<Result> =>
      agent.serve(method, () => handle(params, { requestId, signal, responded: () => wire.responded(requestId) }));
}

export function messaging(sdkClient: object, { output }: Wire): Pick<Client, "request" | "notify" | "written"> {
  return {
    request: (method, params, cancellationSignal) =>
      (sdkClient as SdkClient).request(method, params, { cancellationSignal, stopWaitingOnCancel: true }),
    notify: (method, params) => output.notify(method, params),
    written: () => output.written(),
  };
}

/** Registers the methods that have one name and one shape in both versions. */
export function addSharedMethods(app: acp.AgentApp, agent: Agent, wire: Wire): void {
  const { lifecycle, signIn, sessions } = agent;
  const handler = handlerFactory(agent, wire);
  const done = () => ({});
  const unparsed = (params: unknown) => params;
  app
    .onRequest(
      "session/list",
      handler(async (params) => listSessions(await agent.connected(), params)),
    )
    .onRequest(
      "session/close",
      handler((params) => lifecycle.close(params).then(done)),
    )
    .onRequest(
      "session/delete",
      handler((params) => lifecycle.delete(params).then(done)),
    )
    .onRequest(
      "session/archive",
      handler((params) => lifecycle.archive(params).then(done)),
    )
    .onRequest(
      "session/unarchive",
      handler((params) => lifecycle.unarchive(params).then(done)),
    )
    .onRequest(
      "session/set_title",
      handler(async (params) => ({ title: await lifecycle.setTitle(params) })),
    )
    .onRequest(
      "auth/status",
      handler(() => signIn.status()),
    )
    .onRequest(
      "providers/list",
      handler(async () => signIn.providers.list((await agent.connected()).codex)),
    )
    .onRequest(
      "providers/set",
      handler((params) => signIn.providers.set(params)),
    )
    .onRequest(
      "providers/disable",
      handler((params) => signIn.providers.disable(params)),
    )
    .onRequest(
      "_session/steering",
      unparsed,
      handler((params) => steer(sessions, params)),
    )
    .onRequest(
      "_posthog/refresh_session",
      unparsed,
      handler((params) => refreshSession(sessions, params)),
    )
    .onRequest(
      "_codex/refresh_session",
      unparsed,
      handler((params) => refreshSession(sessions, params)),
    )
    .onRequest(
      "_codex/request",
      unparsed,
      handler(async (params) => passRequest(await agent.connected(), sessions, params)),
    )
    .onNotification("session/cancel", ({ params }) => agent.cancel(params.sessionId))
    .onNotification("mcp/message", ({ params }) => agent.notifyMcp(params));
}
