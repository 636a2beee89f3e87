import { type Codex, connect } from "../../codex/index.js";
import { PLUGIN_ID } from "../installation.js";
import type { CallContext } from "../jobs/start.js";
import { changeSettings } from "../settings.js";

export const NO_CONSENT =
  "the user did not agree. Under the approval policy `never` Codex cannot ask: start it once with `-a on-request`.";

/** The model can call setup by itself, so trusting the hooks and switching the gate each take the user's own yes. */
export async function settleGate(call: CallContext, wasOn: boolean, wanted: boolean | undefined, offersTrust: boolean) {
  const { permissions, cwd, repository } = call.caller;
  if (wanted && !repository.isGit) throw new Error(`The review gate needs Git, and ${cwd} is not in a Git repository.`);
  await using codex = await connect({ codexPath: permissions.codexPath });
  const hooks = (await codex.request("hooks/list", { cwds: [cwd] })).data
    .flatMap((entry) => entry.hooks)
    .filter(({ pluginId }) => pluginId === PLUGIN_ID);
  const untrusted = hooks.filter(({ trustStatus }) => trustStatus === "untrusted" || trustStatus === "modified");

  const switches = wanted !== undefined && wanted !== wasOn;
  const trusts = untrusted.length > 0 && (wanted ?? (wasOn || offersTrust));
  const questions = [
    trusts &&
      "Trust the delegate plugin's hooks? They say which agent starts and which job has ended, and run the review gate where it is on.",
    switches && wanted && `Turn the review gate on in ${repository.root}? The agent is then sent each turn's changes.`,
    switches && !wanted && `Turn the review gate off in ${repository.root}?`,
  ].filter(Boolean);
  const agreed = questions.length > 0 && (await call.confirm(questions.join("\n")));
  if (agreed && trusts) await trust(codex, untrusted);
  if (agreed && switches) {
    await changeSettings(call.codexHome, repository, (settings) => Object.assign(settings, { reviewGate: wanted }));
  }

  let hookState = untrusted.length > 0 ? "not trusted, so the review gate cannot run" : "trusted";
  if (untrusted.length > 0 && !trusts) hookState += ". $delegate:setup without options offers to trust them";
  if (agreed && trusts) hookState = "now trusted. They take effect in new Codex sessions";
  if (!hooks.some(({ enabled }) => enabled)) hookState = "turned off in Codex, so the review gate cannot run";
  return [
    `Review gate: ${(agreed && switches ? wanted : wasOn) ? "on" : "off"}`,
    `Hooks: ${hookState}.`,
    ...(questions.length > 0 && !agreed ? [`The gate and the hooks are unchanged: ${NO_CONSENT}`] : []),
  ];
}

async function trust(codex: Codex, hooks: Array<{ key: string; currentHash: string }>): Promise<void> {
  const value = Object.fromEntries(hooks.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]));
  await codex.request("config/batchWrite", { edits: [{ keyPath: "hooks.state", mergeStrategy: "upsert", value }] });
}
