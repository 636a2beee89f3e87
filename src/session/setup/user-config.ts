import { isRecord } from "../../base/json.js";
import type { Log } from "../../base/log.js";
import { mergeConfig } from "../../codex/config.js";
import type { Config, JsonValue } from "../../codex/generated/protocol.js";
import { type KnownConfig, readWithLayers } from "../../codex/thread/project-trust.js";
import { RpcError } from "../../rpc/errors.js";
import type { CodexClient } from "../codex-client.js";

/** Asks for a folder's configuration. Nobody need wait for the answer. */
export function askForConfig(codex: CodexClient, cwd: string): Promise<KnownConfig> {
  const asked = readWithLayers(codex.request.bind(codex), cwd);
  asked.catch(() => {});
  return asked;
}

/** The user's configuration for a folder, beneath `overrides`. The log learns its secrets. */
export async function readConfig(
  codex: CodexClient,
  cwd: string,
  overrides: Record<string, JsonValue> | undefined,
  log: Log,
  asked = askForConfig(codex, cwd),
): Promise<Config> {
  try {
    const config = mergeConfig((await asked).read.config, overrides as Config);
    log.hideNamed(configuredSecrets(config));
    return config;
  } catch (error) {
    // Starting a thread fails for the same reason, and that error names the file and the line.
    if (error instanceof RpcError) await (await codex.startThread({ cwd, ephemeral: true })).close();
    throw error;
  }
}

/** The headers and environment variables of the user's own servers and providers. */
function configuredSecrets({ mcp_servers, model_providers }: Config): Array<{ name: string; value: string }> {
  const entriesOf = (table: unknown) => (isRecord(table) ? Object.entries(table) : []);
  return [...entriesOf(mcp_servers), ...entriesOf(model_providers)]
    .flatMap(([, entry]) =>
      isRecord(entry) ? [entry.env, entry.http_headers, { token: entry.experimental_bearer_token }] : [],
    )
    .flatMap(entriesOf)
    .flatMap(([name, value]) => (typeof value === "string" ? { name, value } : []));
}
