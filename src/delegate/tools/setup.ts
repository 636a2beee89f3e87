import * as z from "zod";
import { messageOf } from "../../base/errors.js";
import { isInstalled, loadAgents, selectAgent } from "../agents/catalog.js";
import { environmentOf } from "../agents/launch.js";
import type { AgentDefinition } from "../agents/presets.js";
import { AgentSession } from "../agents/session.js";
import { listed } from "../drivers/driver.js";
import { agentsFile } from "../installation.js";
import { type CallContext, chooseDelegate } from "../jobs/start.js";
import { oneLine } from "../jobs/writer.js";
import { readOnly } from "../sandbox.js";
import { changeSettings, readSettings, resolveModel, type Settings } from "../settings.js";
import { NO_CONSENT, settleGate } from "./gate-consent.js";
import { defineTool, flag, optionalText } from "./tool.js";

const MAX_ALIASES = 100;
const MAX_REVIEWER_CHARACTERS = 200;

const Input = z.strictObject({
  agent: optionalText("Make this the workspace's default agent."),
  model: optionalText("Make this model or alias that agent's default. `default` leaves the choice to the agent."),
  aliases: z
    .array(z.strictObject({ name: z.string().trim().toLowerCase().min(1).max(100), model: z.string().trim().max(200) }))
    .max(MAX_ALIASES)
    .optional()
    .describe("Short names for that agent's models. An empty model removes the alias."),
  review_gate: flag("Turn the review gate on or off. Only if the user says so; they are asked to confirm."),
});
type Input = z.infer<typeof Input>;

export const setup = defineTool({
  name: "setup",
  description: "Checks that the other agent is ready, and stores this workspace's defaults. Only when the user asks.",
  input: Input,
  async run(input, call) {
    const { codexHome, caller } = call;
    const agents = await loadAgents(codexHome);
    let settings = await readSettings(codexHome, caller.repository);
    const chosen = selectAgent(agents, input.agent ?? settings.agent);
    const { name } = chosen;
    const changesDefaults = Boolean(input.agent || input.model || input.aliases?.length);
    if (changesDefaults) {
      if (settings.reviewGate) await confirmReviewer(call, settings, name, input);
      settings = await changeSettings(codexHome, caller.repository, (stored) => applyDefaults(stored, name, input));
    }
    const diagnosis = await diagnose(call);
    const { default: model = "the agent's own", aliases = {} } = settings.models[name] ?? {};
    const others = agents.map((agent) => agent.name + (isInstalled(agent) ? "" : " (not installed)"));
    return [
      `Default agent: ${name}${settings.agent ? "" : " (the first one found)"}`,
      diagnosis,
      ...standingFacts(chosen, codexHome),
      `Default model: ${model}`,
      `Aliases: ${
        Object.entries(aliases)
          .map((pair) => pair.join(" = "))
          .join(", ") || "none"
      }`,
      ...(await settleGate(call, settings.reviewGate, input.review_gate, !changesDefaults)),
      `Agents: ${others.join(", ")}. Add others in ${agentsFile(codexHome)}.`,
    ].join("\n");
  },
});

function standingFacts(agent: AgentDefinition, codexHome: string): string[] {
  const names = Object.keys(environmentOf(agent)).filter((name) => agent.envVars.includes(name) || agent.env?.[name]);
  const approvals = {
    allow:
      "granted without asking you, also those that its own “ask” rules raise, as for `git push`. To change that, " +
      `set \`approvals\` to "ask" or "refuse" under [agents.${agent.name}] in ${agentsFile(codexHome)}`,
    ask: "put to you, and refused where Codex cannot ask",
    refuse: "refused",
  };
  return [
    `Its variables that are set: ${names.sort().join(", ") || "none"}`,
    `Its permission requests: ${approvals[agent.protocol === "codex" ? "refuse" : (agent.approvals ?? "allow")]}.`,
  ];
}

/** The gate uses the defaults, so a model that could change them unasked could also silence the gate. */
async function confirmReviewer(call: CallContext, settings: Settings, agent: string, input: Input): Promise<void> {
  const wanted = structuredClone(settings);
  applyDefaults(wanted, agent, input);
  const model = resolveModel(wanted, agent);
  if (agent === settings.agent && model === resolveModel(settings, agent)) return;
  const reviewer = oneLine(model ? `${agent} with ${model}` : agent, MAX_REVIEWER_CHARACTERS);
  if (await call.confirm(`Have the review gate in ${call.caller.repository.root} use ${reviewer}?`)) return;
  throw new Error(`The defaults are unchanged: ${NO_CONSENT}`);
}

function applyDefaults(settings: Settings, agent: string, { model, aliases = [] }: Input): void {
  const earlier = settings.models[agent];
  const merged = new Map([
    ...Object.entries(earlier?.aliases ?? {}),
    ...aliases.map(({ name, model }) => [name, model] as const),
  ]);
  const kept = [...merged].filter(([, target]) => target);
  if (kept.length > MAX_ALIASES) throw new Error(`An agent can have ${MAX_ALIASES} aliases. Remove some first.`);
  settings.agent = agent;
  settings.models[agent] = {
    default: model?.toLowerCase() === "default" ? undefined : (model ?? earlier?.default),
    aliases: Object.fromEntries(kept),
  };
}

/** Opens a session as a review would, and sends no prompt. */
async function diagnose(call: CallContext): Promise<string> {
  const { caller, codexHome, interrupted } = call;
  let session: AgentSession | undefined;
  try {
    const { agent, model } = await chooseDelegate(call, {});
    const plan = { agent, codexHome, cwd: caller.cwd, permissions: readOnly(caller.permissions) };
    session = new AgentSession(plan, { activity() {}, progress() {}, waiting() {}, started() {} }, interrupted);
    const driver = await session.open({ model });
    const offers = ["model", "effort"].map(
      (option) => `Its ${option}s: ${listed(driver.choice(option).offered) || "no choice"}`,
    );
    const { current } = driver.choice("model");
    const ready = `Ready: ${agent.title} ${session.version ?? "of an unknown version"} opened a session`;
    const caveats = agent.signInCaveat ? [`Sign-in: ${agent.signInCaveat}`] : [];
    return [`${ready}${current ? ` with ${current}` : ""}.`, ...offers, ...caveats].join("\n");
  } catch (error) {
    interrupted.throwIfAborted();
    return `Not ready: ${messageOf(error)}`;
  } finally {
    await session?.close();
  }
}
