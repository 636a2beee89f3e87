export const SIGN_IN_ADVICE = "Sign in from your editor, or run `codex-bridge login` in a terminal.";

/** The provider that Codex knows a client's gateway as. */
export const GATEWAY_ID = "codex-bridge-gateway";
export const GATEWAY_ADVICE = "This session uses a gateway. Set one with the gateway sign-in or providers/set.";
