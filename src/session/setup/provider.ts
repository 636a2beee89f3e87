import type { SignInState } from "../../codex/account.js";
import { valueAt } from "../../codex/config.js";
import type { Config } from "../../codex/generated/protocol.js";

/** Whether a provider uses Codex's own sign-in. Without an id, this is about the configured one. */
export function usesSignIn(providerId: string | null | undefined, config: Config): boolean {
  const id = providerId ?? config.model_provider ?? "openai";
  return id === "openai" || valueAt(config, ["model_providers", id, "requires_openai_auth"]) === true;
}

/** With an API key, OpenAI fails a turn that asks for reasoning summaries unless the organisation is verified. */
export function givesSummaries(signIn: SignInState | undefined): boolean {
  return !(signIn?.state === "signedIn" && signIn.account.type === "apiKey");
}
