import type * as v2 from "@agentclientprotocol/sdk/experimental/v2/unstable";
import * as acp from "@agentclientprotocol/sdk/unstable";
import * as z from "zod";
import { internalError } from "../../session/errors.js";
import type { Configuration } from "../../session/setup/configuration.js";
import type { Option } from "../../session/updates.js";
import type { Agent } from "../agent.js";
import type { IncomingRequest } from "../client.js";
import type { Connection } from "../connection.js";
import { parseParams } from "../errors.js";
import { AGENT_INFO, addSharedMethods } from "../shared-methods.js";
import type { SessionView } from "../view/session-view.js";
import { initialize } from "./initialize.js";
import { withTypedWordsMarked } from "./prompt-blocks.js";
import { toConfigOption, toModels, toModes } from "./shapes.js";

const zSetModel = z.object({ sessionId: z.string(), modelId: z.string() });

export function v1App(connection: Connection): acp.AgentApp {
  const { handler } = connection;
  let takesBooleans = false;
  const toConfigOptions = (options: Option[]) => options.map((option) => toConfigOption(option, takesBooleans));
  const offer = (options: Option[]) => ({ configOptions: toConfigOptions(options), modes: toModes(options) });
  const describe = (view: SessionView, incoming: IncomingRequest) => {
    // Commands travel only as an update, and some editors drop one that comes before the response.
    void incoming.responded().then(() => view.send({ type: "commands", commands: view.session.choices().commands }));
    const { options, models } = view.session.choices();
    return { ...offer(options), models: toModels(options, models) };
  };
  const introduce = (view: SessionView, incoming: IncomingRequest) => ({
    sessionId: view.session.id,
    ...describe(view, incoming),
  });
  const configure = async ({ sessions }: Agent, sessionId: string, configuration: Configuration) => {
    const { session } = sessions.require(sessionId);
    await session.configure(configuration);
    return session.choices().options;
  };

  const app = acp
    .agent({ name: AGENT_INFO.name })
    .onRequest("initialize", ({ params, client }) => {
      const response = initialize(connection, params, client);
      takesBooleans = Boolean(params.clientCapabilities?.session?.configOptions?.boolean);
      return response;
    })
    .onRequest(
      "authenticate",
      handler(({ signIn }, params, incoming) => signIn.login(params, incoming)),
    )
    .onRequest(
      "logout",
      handler(({ signIn }) => signIn.logout()),
    )
    .onRequest(
      "session/new",
      handler(async ({ lifecycle }, params, incoming) => introduce(await lifecycle.create(params, incoming), incoming)),
    )
    .onRequest(
      "session/fork",
      handler(async ({ lifecycle }, params, incoming) => introduce(await lifecycle.fork(params, incoming), incoming)),
    )
    .onRequest(
      "session/load",
      handler(async ({ lifecycle }, params, incoming) =>
        describe(await lifecycle.resume(params, true, incoming), incoming),
      ),
    )
    .onRequest(
      "session/resume",
      handler(async ({ lifecycle }, params, incoming) =>
        describe(await lifecycle.resume(params, false, incoming), incoming),
      ),
    )
    .onRequest(
      "session/status",
      handler(async ({ lifecycle }, params) => ({ status: (await lifecycle.status(params)).status })),
    )
    .onRequest(
      "session/options",
      handler(async ({ lifecycle }, params) => offer((await lifecycle.preview(params)).options)),
    )
    .onRequest(
      "session/set_config_option",
      handler(async (agent, { sessionId, configId: id, value }) => ({
        configOptions: toConfigOptions(await configure(agent, sessionId, { type: "option", id, value })),
      })),
    )
    .onRequest(
      "session/set_mode",
      handler(
        async (agent, { sessionId, modeId }) =>
          void (await configure(agent, sessionId, { type: "option", id: "mode", value: modeId })),
      ),
    )
    .onRequest(
      "session/set_model",
      (params: unknown) => parseParams(zSetModel, params, "params"),
      handler((agent, { sessionId, modelId }) =>
        configure(agent, sessionId, { type: "model", modelId }).then(() => ({})),
      ),
    )
    .onRequest("session/prompt", handler(prompt));
  // The SDK types the two apps apart, although these methods are the same in both.
  addSharedMethods(app as unknown as v2.AgentApp, connection);
  return app;
}

async function prompt(
  agent: Agent,
  { sessionId, prompt: content, _meta }: acp.PromptRequest,
): Promise<acp.PromptResponse> {
  if (agent.client.profile.mixesUpSessions && !agent.sessions.ownerOf(sessionId)) {
    throw internalError("This session is not open here. Start a new chat.", { details: "Session not found" });
  }
  const { session } = agent.sessions.require(sessionId);
  const outcome = await session.outcomeOf(
    agent.prompt(sessionId, { content: withTypedWordsMarked(content, agent.client.profile) }, _meta),
  );
  if (outcome.stopReason === "error") throw outcome.error;
  const { stopReason, usage } = outcome;
  // The official adapter has Codex's names for three of the counts.
  const counts = usage && {
    ...usage,
    cachedInputTokens: usage.cachedReadTokens,
    cacheWriteInputTokens: usage.cachedWriteTokens,
    reasoningOutputTokens: usage.thoughtTokens,
  };
  const quota = counts && {
    token_count: counts,
    model_usage: [{ model: session.settings.model, token_count: counts }],
  };
  return { stopReason, usage, _meta: quota && { quota } };
}
