export const SIGN_IN_ADVICE = "Sign in from your editor, or run `codex-bridge login` in a terminal.";
