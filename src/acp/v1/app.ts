import type * as v2 from "@agentclientprotocol/sdk/experimental/v2/unstable";
import * as acp from "@agentclientprotocol/sdk/unstable";
import * as z from "zod";
import type { Agent } from "../agent.js";
import { parseParams } from "../errors.js";
import type { Call } from "../session/lifecycle.js";
import type { Session } from "../session/session.js";
import { AGENT_INFO, addSharedMethods, handlerFactory } from "../shared-methods.js";
import type { Option } from "../update.js";
import type { Wire } from "../wire/wire.js";
import { initialize } from "./initialize.js";
import { toConfigOption, toModels, toModes } from "./shapes.js";

const zSetModel = z.object({ sessionId: z.string(), modelId: z.string() });

export function v1App(agent: Agent, wire: Wire): acp.AgentApp {
  const { lifecycle, sessions, signIn } = agent;
  const handler = handlerFactory(agent, wire);
  let takesBooleans = false;
  const toConfigOptions = (options: Option[]) => options.map((option) => toConfigOption(option, takesBooleans));
  const offer = (options: Option[]) => ({ configOptions: toConfigOptions(options), modes: toModes(options) });
  const describe = (session: Session, call: Call) => {
    // Commands travel only as an update, and some editors drop one that comes before the response.
    void call.responded().then(() => session.conversation.send({ type: "commands", commands: session.commands }));
    const options = session.options.list();
    return { ...offer(options), models: toModels(options, session.options.models) };
  };
  const introduce = (session: Session, call: Call) => ({ sessionId: session.id, ...describe(session, call) });
  const change = (sessionId: string, apply: (options: Session["options"]) => Promise<Option[]>) => {
    const { foreground, options } = sessions.require(sessionId);
    return foreground.after(apply(options));
  };

  const app = acp
    .agent({ name: AGENT_INFO.name })
    .onRequest("initialize", ({ params, client }) => {
      const response = initialize(agent, params, client, wire);
      takesBooleans = Boolean(params.clientCapabilities?.session?.configOptions?.boolean);
      return response;
    })
    .onRequest(
      "authenticate",
      handler((params, call) => signIn.login(params, call)),
    )
    .onRequest(
      "logout",
      handler(() => signIn.logout()),
    )
    .onRequest(
      "session/new",
      handler(async (params, call) => introduce(await lifecycle.create(params, call), call)),
    )
    .onRequest(
      "session/fork",
      handler(async (params, call) => introduce(await lifecycle.fork(params, call), call)),
    )
    .onRequest(
      "session/load",
      handler(async (params, call) => describe(await lifecycle.resume(params, true, call), call)),
    )
    .onRequest(
      "session/resume",
      handler(async (params, call) => describe(await lifecycle.resume(params, false, call), call)),
    )
    .onRequest(
      "session/status",
      handler(async (params) => ({ status: (await lifecycle.status(params)).status })),
    )
    .onRequest(
      "session/options",
      handler(async (params) => offer((await lifecycle.preview(params)).options)),
    )
    .onRequest(
      "session/set_config_option",
      handler(async ({ sessionId, configId, value }) => ({
        configOptions: toConfigOptions(await change(sessionId, (options) => options.set(configId, value))),
      })),
    )
    .onRequest(
      "session/set_mode",
      handler(
        async ({ sessionId, modeId }) => void (await change(sessionId, (options) => options.set("mode", modeId))),
      ),
    )
    .onRequest(
      "session/set_model",
      (params: unknown) => parseParams(zSetModel, params, "params"),
      handler(({ sessionId, modelId }) => change(sessionId, (options) => options.setModel(modelId)).then(() => ({}))),
    )
    .onRequest(
      "session/prompt",
      handler((params) => prompt(sessions.require(params.sessionId), params)),
    );
  // The SDK types the two apps apart, although these methods are the same in both.
  addSharedMethods(app as unknown as v2.AgentApp, agent, wire);
  return app;
}

async function prompt(session: Session, request: acp.PromptRequest): Promise<acp.PromptResponse> {
  const outcome = await session.prompt(request).ended;
  if (outcome.stopReason === "error") throw outcome.error;
  const { stopReason, usage } = outcome;
  const quota = usage && {
    token_count: usage,
    model_usage: [{ model: session.thread.settings.model, token_count: usage }],
  };
  return { stopReason, usage, _meta: quota && { quota } };
}
