import type { ClientFeatures } from "../client.js";
import type { Environment } from "../settings.js";

export interface AuthMethod {
  id: string;
  name: string;
  description: string;
  /** For a method that the client runs in a terminal: what to add to the agent's own command line. */
  terminalArgs?: string[];
}

/** The ids of `@zed-industries/codex-acp`. */
export const AUTH_ALIASES = new Map([
  ["chatgpt", "chat-gpt"],
  ["codex-api-key", "api-key"],
  ["openai-api-key", "api-key"],
]);

const API_KEY = {
  id: "api-key",
  name: "API key",
  description: "Uses CODEX_API_KEY or OPENAI_API_KEY, without storing it",
};

/** Editors highlight the first, and scripts take it. So `api-key` leads only if there is a key for it to use. */
export function authMethods(
  features: ClientFeatures,
  { hasBrowser, apiKey }: Environment,
  isRemote: boolean,
): AuthMethod[] {
  const methods: Array<AuthMethod | false> = [
    apiKey !== undefined && API_KEY,
    // The browser must reach Codex on this machine's loopback.
    hasBrowser && !isRemote && { id: "chat-gpt", name: "ChatGPT", description: "Signs in with your browser" },
    features.urls && {
      id: "chat-gpt-device-code",
      name: "ChatGPT, with a device code",
      description: "Signs in on any device",
    },
    features.terminalLogin &&
      !isRemote && {
        id: "terminal",
        name: "ChatGPT, in a terminal",
        description: "Runs Codex's own login",
        terminalArgs: ["login"],
      },
    apiKey === undefined && API_KEY,
    features.gatewayLogin && {
      id: "gateway",
      name: "Gateway",
      description: "Sends model requests to a gateway of yours",
    },
  ];
  return methods.filter((method) => method !== false);
}
