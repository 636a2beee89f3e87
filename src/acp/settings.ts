import { join } from "node:path";
import * as z from "zod";
import { keyIn } from "../codex/connection/api-key.js";
import type { JsonValue } from "../codex/generated/protocol.js";
import { codexHome } from "../codex/home.js";
import type { ProfileName } from "./client-profiles.js";
import type { FileTools } from "./editor-files.js";

/** Without the flag, how long to wait for a sign-in, and for an answer that no person is known to give. */
export const UNATTENDED_TIMEOUT_SECONDS = 600;

/** What the command line decides. */
export interface AgentFlags {
  maxSessions: number;
  maxFrameBytes: number;
  interactionTimeoutSeconds?: number;
  client?: ProfileName;
  allowHostMethods: boolean;
  undo: boolean;
  /** How a client can start this program again, to sign in from a terminal. */
  invocation: { command: string; args: string[] };
  editorFiles?: FileTools;
}

/** What the environment decides. The names are those of the official adapter. */
export interface Environment {
  apiKey: string | undefined;
  config: Record<string, JsonValue> | undefined;
  modelProvider: string | undefined;
  defaultAuthRequest: { methodId: string; _meta?: Record<string, unknown> | null } | undefined;
  initialMode: string | undefined;
  hasBrowser: boolean;
  clientServersReplaceConfigured: boolean;
  stateDirectory: string;
  /** The first malformed variable. Editors hide start-up errors, so it is reported when a session is opened. */
  problem: string | undefined;
}

const zConfig = z.record(z.string(), z.custom<JsonValue>());
const zAuthRequest = z.object({ methodId: z.string(), _meta: z.record(z.string(), z.unknown()).nullish() });

export function readEnvironment(env: NodeJS.ProcessEnv): Environment {
  const text = (name: string) => env[name]?.trim() || undefined;
  let problem: string | undefined;
  const json = <Output>(name: string, schema: z.ZodType<Output>, expected: string) => {
    const value = text(name);
    try {
      return value === undefined ? undefined : schema.parse(JSON.parse(value));
    } catch {
      // The parser's own message would quote the value, which may hold a key.
      problem ??= `The environment variable ${name} must be ${expected}.`;
      return undefined;
    }
  };
  return {
    apiKey: keyIn(env, "CODEX_API_KEY") ?? keyIn(env, "OPENAI_API_KEY"),
    config: json("CODEX_CONFIG", zConfig, "a JSON object"),
    modelProvider: text("MODEL_PROVIDER"),
    defaultAuthRequest: json("DEFAULT_AUTH_REQUEST", zAuthRequest, 'a JSON object such as {"methodId":"api-key"}'),
    initialMode: text("INITIAL_AGENT_MODE"),
    hasBrowser: !env.NO_BROWSER,
    clientServersReplaceConfigured: text("DISABLE_MCP_CONFIG_FILTERING")?.toLowerCase() === "true",
    stateDirectory: join(codexHome(env), "codex-bridge"),
    problem,
  };
}
