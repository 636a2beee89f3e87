import type { SignInState } from "../../codex/account.js";

/** Who pays for the turns, as the official adapter's `_auth/status_update` tells it. */
export interface Identity {
  kind: "account" | "api_key" | "gateway" | "external" | "none";
  label: string;
  account?: { email: string | undefined; plan: string };
}

export const GATEWAY: Identity = { kind: "gateway", label: "Custom model gateway" };

/** The extension has no word for an unknown state. */
export function identityOf(signIn: SignInState): Identity | undefined {
  if (signIn.state === "unknown") return undefined;
  if (signIn.state === "notRequired") return GATEWAY;
  if (signIn.state === "signedOut") return { kind: "none", label: "Not logged in" };
  const { account } = signIn;
  if (account.type === "apiKey") return { kind: "api_key", label: "OpenAI API key" };
  if (account.type !== "chatgpt") return { kind: "external", label: account.type };
  const { email, planType: plan } = account;
  const label = `ChatGPT ${plan.charAt(0).toUpperCase()}${plan.slice(1)}`;
  return { kind: "account", label, account: { email: email ?? undefined, plan } };
}
