import * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import type { Agent } from "../agent.js";
import type { Client } from "../client.js";
import { invalidParams, quote, sessionNotFound } from "../errors.js";
import { negotiate } from "../extensions/negotiation.js";
import type { Session } from "../session/session.js";
import { AGENT_INFO, addSharedMethods, handlerFactory, INITIALIZE_META, messaging } from "../shared-methods.js";
import type { Command, Option } from "../update.js";
import type { Wire } from "../wire/wire.js";
import { v2Outlet } from "./outlet.js";
import { toCommands, toConfigOption, toToolCall } from "./shapes.js";

export function v2App(agent: Agent, wire: Wire): acp.AgentApp {
  const { lifecycle, sessions, signIn } = agent;
  const handler = handlerFactory(agent, wire);
  let takesSkills = false;
  const offer = (options: Option[], commands: Command[]) => ({
    configOptions: options.map(toConfigOption),
    availableCommands: toCommands(commands, takesSkills),
  });
  const describe = (session: Session) => offer(session.options.list(), session.commands);
  const introduce = (session: Session) => ({ sessionId: session.id, ...describe(session) });
  const ownerOf = (sessionId: string) => {
    const session = sessions.ownerOf(sessionId);
    if (!session) throw sessionNotFound(sessionId, "is not open here");
    return session;
  };

  const app = acp
    .agent({ name: AGENT_INFO.name })
    .onRequest("initialize", ({ params, client }) => {
      takesSkills = Boolean(params.capabilities?.session?.commands?.skill);
      return initialize(agent, v2Client(params, client, wire, takesSkills));
    })
    .onRequest(
      "auth/login",
      handler((params, call) => signIn.login(params, call)),
    )
    .onRequest(
      "auth/logout",
      handler(() => signIn.logout()),
    )
    .onRequest(
      "session/new",
      handler((params, call) => lifecycle.create(params, call).then(introduce)),
    )
    .onRequest(
      "session/fork",
      handler((params, call) => lifecycle.fork(params, call).then(introduce)),
    )
    .onRequest(
      "session/resume",
      handler((params, call) => {
        const from = params.replayFrom?.type;
        if (from !== undefined && from !== "start")
          throw invalidParams(`Replay can begin only at "start", not at ${quote(from)}.`);
        return lifecycle.resume(params, from === "start", call).then(describe);
      }),
    )
    .onRequest(
      "session/status",
      handler((params) => lifecycle.status(params)),
    )
    .onRequest(
      "session/options",
      handler((params) => lifecycle.preview(params).then(({ options, commands }) => offer(options, commands))),
    )
    .onRequest(
      "session/set_config_option",
      handler(async ({ sessionId, configId, value }) => {
        const { foreground, options } = sessions.require(sessionId);
        return { configOptions: (await foreground.after(options.set(configId, value))).map(toConfigOption) };
      }),
    )
    .onRequest(
      "session/prompt",
      handler(async (params) => {
        const { inserted, messageId } = sessions.require(params.sessionId).prompt(params);
        await inserted;
        return { messageId };
      }),
    )
    .onRequest(
      "terminal/cancel",
      handler(({ sessionId, terminalId }) => ownerOf(sessionId).cancelTerminal(sessionId, terminalId)),
    )
    .onRequest(
      "tool_call/cancel",
      handler(({ sessionId, toolCallId }) => {
        ownerOf(sessionId);
        throw invalidParams(
          `The tool call ${quote(toolCallId)} cannot be cancelled. A background command is stopped through its terminal.`,
        );
      }),
    );
  addSharedMethods(app, agent, wire);
  return app;
}

function initialize(agent: Agent, client: Client): acp.InitializeResponse {
  const { authMethods, capabilitiesMeta } = agent.initialize(client);
  return {
    protocolVersion: 2,
    info: AGENT_INFO,
    capabilities: {
      auth: { status: {} },
      providers: {},
      session: {
        prompt: { image: {}, audio: {}, embeddedContext: {}, skill: { inline: {} } },
        mcp: { stdio: {}, http: {}, acp: agent.backend.isRemote ? undefined : {} },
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
  wire: Wire,
  takesSkills: boolean,
): Client {
  const { auth, elicitation, _meta } = request.capabilities ?? {};
  const messages = messaging(sdkClient, wire);
  return {
    ...messages,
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
    outlet: (sessionId) => v2Outlet(wire.output, sessionId, takesSkills),
    requestPermission({ toolCall, ...permission }, signal) {
      const subject = { type: "tool_call", toolCall: toToolCall(toolCall) } as const;
      return messages.request(
        "session/request_permission",
        { ...permission, subject } satisfies acp.RequestPermissionRequest,
        signal,
      );
    },
  };
}
