import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { readEnvironment } from "../../acp/settings.js";
import { messageOf } from "../../base/errors.js";
import { bundledCodexPath } from "../../codex/binary.js";
import { type Codex, connect } from "../../codex/client.js";
import { keyIn } from "../../codex/connection/api-key.js";
import type { SettingsOptions } from "../../codex/connection/launch.js";
import { PINNED_CODEX_VERSION } from "../../codex/generated/methods.js";
import type { ConfigWarningNotification } from "../../codex/generated/protocol.js";
import type { Method } from "../../codex/protocol.js";
import { type CodexFlags, codexArguments, connectOptions } from "../codex-flags.js";
import { codexHomeProblem } from "./codex-home.js";
import { error, type Finding, named, type Outcome, ok, skipped, warning } from "./finding.js";
import { checkPlugin } from "./plugin.js";
import { checkSandbox } from "./sandbox.js";

const TIMEOUT_MS = 30_000;

/** Without credentials and these features, Codex has nothing to fetch or to report. */
const OFFLINE = [
  'cli_auth_credentials_store="ephemeral"',
  "analytics.enabled=false",
  'otel.exporter="none"',
  'otel.trace_exporter="none"',
  'otel.metrics_exporter="none"',
  "features.plugins=false",
  "features.remote_plugin=false",
  "features.apps=false",
].flatMap((override) => ["-c", override]);

/** Codex has a bubblewrap of its own, and the sandbox is tried for real. */
const SANDBOX_WARNING = /bubblewrap/;

const NEEDS_CODEX = skipped("This needs a Codex that starts.");
const NEEDS_CONFIG = skipped("This needs a valid configuration.");

/** Starts Codex as the agent would, but opens no thread: that would start MCP servers and call the model's host. */
export async function checkCodex(flags: CodexFlags): Promise<Finding[]> {
  const homeProblem = codexHomeProblem();
  if (homeProblem) return withoutCodex(homeProblem);
  const warnings: ConfigWarningNotification[] = [];
  let options: SettingsOptions;
  let codex: Codex<Method>;
  try {
    options = connectOptions(flags);
    codex = await connect({
      ...options,
      args: [...(options.args ?? []), ...OFFLINE],
      apiKey: null,
      experimental: true,
      requestTimeoutMs: TIMEOUT_MS,
      onEvent: (event) => {
        if (event.method === "configWarning") warnings.push(event.params);
      },
    });
  } catch (cause) {
    return withoutCodex(startFailure(messageOf(cause), flags));
  }
  await using _ = codex;
  const config = await checkConfig(codex, warnings, flags.profile);
  const isBroken = config.some(({ status }) => status === "error");
  return [
    ...named("codex", describe(codex, options)),
    ...named("config", ...config),
    ...named("sign-in", isBroken ? NEEDS_CONFIG : await checkSignIn(codex, options)),
    ...named("sandbox", await checkSandbox(codex)),
    ...named("plugin", isBroken ? NEEDS_CONFIG : await checkPlugin(options.codexPath)),
  ];
}

function withoutCodex(problem: Outcome): Finding[] {
  const waiting = (["config", "sign-in", "sandbox", "plugin"] as const).flatMap((check) => named(check, NEEDS_CODEX));
  return [...named("codex", problem), ...waiting];
}

function startFailure(message: string, flags: CodexFlags): Outcome {
  if (message.includes("CODEX_HOME")) {
    return error(message, "Create the folder that CODEX_HOME names, or unset that variable.");
  }
  if (message.includes("No bundled Codex"))
    return error(message, "Install codex-bridge again, with --include=optional.");
  if (message.includes("CODEX_ACP_CACHE_DIR") || message.includes("runtime cache")) {
    return error(message, "Do as that says. The next start extracts the runtime again.");
  }
  // Only what the user has set can be to blame.
  const suspects = [
    ...["CODEX_PATH", "CODEX_APP_SERVER_PATH"].filter((name) => process.env[name]?.trim()),
    ...(codexArguments(flags).length > 0 ? ["your flags"] : []),
  ];
  if (suspects.length === 0) return error(message, "Correct what Codex names, or else install codex-bridge again.");
  return error(message, `Correct ${suspects.join(" or ")}. By default, the bundled Codex runs.`);
}

function describe({ server }: Codex<Method>, { codexPath, appServerPath }: SettingsOptions): Outcome {
  const path = codexPath ?? appServerPath;
  const found = `Codex ${server.version} at ${path ?? bundledCodexPath()}`;
  return ok(path ? `${found}, instead of the bundled ${PINNED_CODEX_VERSION}` : found);
}

async function checkConfig(
  codex: Codex<Method>,
  warnings: ConfigWarningNotification[],
  profile?: string,
): Promise<Outcome[]> {
  const failure = await codex.request("config/read", { cwd: process.cwd() }).then(() => undefined, messageOf);
  const outcomes = warnings.filter(({ summary }) => !SANDBOX_WARNING.test(summary)).map(fromWarning);
  // The warning is the better report: it has the file and the line.
  if (failure && !outcomes.some(({ status }) => status === "error"))
    outcomes.push(error(failure, "Correct that setting."));
  const { problem } = readEnvironment(process.env);
  if (problem) outcomes.push(error(problem, "Correct the variable, or unset it."));
  const files = join(codex.server.codexHome, "config.toml") + (profile ? `, the profile ${profile}` : "");
  return outcomes.length ? outcomes : [ok(`No problem in ${files} or this project`)];
}

function fromWarning({ summary, details }: ConfigWarningNotification): Outcome {
  if (summary.startsWith("Invalid configuration")) return error(details ?? summary, "Correct that setting.");
  const fix = summary.includes("until the project is trusted")
    ? "If you trust this project, run `codex-bridge cli` in it and say so."
    : "Correct or remove the setting that Codex names.";
  return warning([summary, details].filter(Boolean).join(" "), fix);
}

async function checkSignIn(codex: Codex<Method>, { codexPath, args = [], env }: SettingsOptions): Promise<Outcome> {
  const { apiKey, defaultAuthRequest, modelProvider, config } = readEnvironment(process.env);
  const { requiresOpenaiAuth } = await codex.request("account/read", {});
  const provider = modelProvider ?? config?.model_provider ?? "openai";
  if (!requiresOpenaiAuth || provider !== "openai") return ok("The model provider needs no OpenAI sign-in.");

  if (keyIn(process.env, "CODEX_API_KEY") && !defaultAuthRequest) {
    return ok("CODEX_API_KEY is used, in place of any stored sign-in. Whether it is valid was not checked.");
  }

  // This reads the stored sign-in without using it. Its output holds part of a key, so it is not shown.
  const { status, stderr } = spawnSync(codexPath ?? bundledCodexPath(), [...args, "login", "status"], {
    env,
    encoding: "utf8",
    timeout: TIMEOUT_MS,
  });
  if (status === 0) {
    const kind = /ChatGPT|API key/.exec(stderr)?.[0] ?? "stored credentials";
    return ok(`Signed in (${kind}). Whether that is still valid was not checked.`);
  }
  if (defaultAuthRequest) return ok("Not signed in. The agent will use DEFAULT_AUTH_REQUEST.");
  const fix = "Run `codex-bridge login`, or sign in from your editor.";
  if (apiKey) return warning("Not signed in. OPENAI_API_KEY counts once your editor chooses api-key.", fix);
  return error("Not signed in.", fix);
}
