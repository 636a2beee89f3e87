import * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import { invalidParams, quote, sessionNotFound } from "../../session/errors.js";
import type { Choices, Session } from "../../session/session.js";
import type { Agent } from "../agent.js";
import type { Client } from "../client.js";
import { profileFor } from "../client-profiles.js";
import { negotiate } from "../codex-extension.js";
import type { Connection } from "../connection.js";
import { AGENT_INFO, addSharedMethods, INITIALIZE_META } from "../shared-methods.js";
import { v2Outlet } from "./outlet.js";
import { toCommands, toConfigOption, toState, toToolCall } from "./shapes.js";

export function v2App(connection: Connection): acp.AgentApp {
  const { handler } = connection;
  let takesSkills = false;
  const offer = ({ options, commands }: Choices) => ({
    configOptions: options.map(toConfigOption),
    availableCommands: toCommands(commands, takesSkills),
  });
  const describe = ({ session }: { session: Session }) => offer(session.choices());
  const introduce = (view: { session: Session }) => ({ sessionId: view.session.id, ...describe(view) });
  const ownerOf = ({ sessions }: Agent, sessionId: string) => {
    const view = sessions.ownerOf(sessionId);
    if (!view) throw sessionNotFound(sessionId, "is not open here");
    return view.session;
  };

  const app = acp
    .agent({ name: AGENT_INFO.name })
    .onRequest("initialize", ({ params, client }) => {
      takesSkills = Boolean(params.capabilities?.session?.commands?.skill);
      return initialize(connection, () => v2Client(params, client, connection, takesSkills), client.requestId);
    })
    .onRequest(
      "auth/login",
      handler(({ signIn }, params, incoming) => signIn.login(params, incoming)),
    )
    .onRequest(
      "auth/logout",
      handler(({ signIn }) => signIn.logout()),
    )
    .onRequest(
      "session/new",
      handler(({ lifecycle }, params, incoming) => lifecycle.create(params, incoming).then(introduce)),
    )
    .onRequest(
      "session/fork",
      handler(({ lifecycle }, params, incoming) => lifecycle.fork(params, incoming).then(introduce)),
    )
    .onRequest(
      "session/resume",
      handler(({ lifecycle }, params, incoming) => {
        const from = params.replayFrom?.type;
        if (from !== undefined && from !== "start")
          throw invalidParams(`Replay can begin only at "start", not at ${quote(from)}.`);
        return lifecycle.resume(params, from === "start", incoming).then(describe);
      }),
    )
    .onRequest(
      "session/status",
      handler(async ({ lifecycle }, params) => {
        const { status, state } = await lifecycle.status(params);
        return { status, state: state && toState(state) };
      }),
    )
    .onRequest(
      "session/options",
      handler(({ lifecycle }, params) => lifecycle.preview(params).then(offer)),
    )
    .onRequest(
      "session/set_config_option",
      handler(async ({ sessions }, { sessionId, configId: id, value }) => {
        const { session } = sessions.require(sessionId);
        await session.configure({ type: "option", id, value });
        return { configOptions: session.choices().options.map(toConfigOption) };
      }),
    )
    .onRequest(
      "session/prompt",
      handler(async (agent, { sessionId, prompt: content, idempotencyKey, _meta }) => {
        const { inserted, messageId } = agent.prompt(sessionId, { content, idempotencyKey }, _meta);
        await inserted;
        return { messageId };
      }),
    )
    .onRequest(
      "terminal/cancel",
      handler((agent, { sessionId, terminalId }) => ownerOf(agent, sessionId).cancelCommand(sessionId, terminalId)),
    )
    .onRequest(
      "tool_call/cancel",
      handler((agent, { sessionId, toolCallId }) => {
        ownerOf(agent, sessionId);
        throw invalidParams(
          `The tool call ${quote(toolCallId)} cannot be cancelled. A background command is stopped through its terminal.`,
        );
      }),
    );
  addSharedMethods(app, connection);
  return app;
}

function initialize(connection: Connection, describeClient: () => Client, requestId: unknown): acp.InitializeResponse {
  const { authMethods, capabilitiesMeta, authMeta } = connection.initialize(describeClient, requestId);
  return {
    protocolVersion: 2,
    info: AGENT_INFO,
    capabilities: {
      auth: { status: {}, _meta: authMeta },
      providers: {},
      quota: {},
      session: {
        prompt: { image: {}, audio: {}, embeddedContext: {}, skill: { inline: {} } },
        mcp: { stdio: {}, http: {}, acp: connection.options.backend.isRemote ? undefined : {} },
        systemPrompt: { mode: { override: {} } },
        additionalDirectories: {},
        archive: {},
        delete: {},
        fork: {},
        options: {},
        status: {},
        title: {},
      },
      _meta: capabilitiesMeta,
    },
    authMethods: authMethods.map(({ id: methodId, terminalArgs: args, ...method }) =>
      args ? { type: "terminal", methodId, ...method, args } : { type: "agent", methodId, ...method },
    ),
    _meta: INITIALIZE_META,
  };
}

function v2Client(
  request: acp.InitializeRequest,
  sdkClient: acp.AgentContext,
  connection: Connection,
  takesSkills: boolean,
): Client {
  const { auth, elicitation, _meta } = request.capabilities ?? {};
  const messages = connection.messaging(sdkClient);
  const client: Client = {
    ...messages,
    profile: profileFor(connection.options.flags.client, request.info.name),
    features: {
      subagents: true,
      forms: Boolean(elicitation?.form),
      urls: Boolean(elicitation?.url),
      unpromptedWork: true,
      upserts: true,
      files: false,
      gatewayLogin: auth?._meta?.gateway === true,
      terminalLogin: Boolean(auth?.terminal),
      codex: negotiate(_meta, request._meta),
    },
    outlet: (sessionId) => v2Outlet(connection.wire.output, sessionId, takesSkills, client.features),
    requestPermission({ toolCall, ...permission }, signal) {
      const subject = { type: "tool_call", toolCall: toToolCall(toolCall) } as const;
      return messages.request(
        "session/request_permission",
        { ...permission, subject } satisfies acp.RequestPermissionRequest,
        signal,
      );
    },
  };
  return client;
}
