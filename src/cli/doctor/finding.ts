export type Check = "node" | "codex" | "config" | "sign-in" | "sandbox" | "daemon" | "undo" | "neovim" | "plugin";

/** `skipped` is for what is optional and absent, or hidden by an earlier problem. A problem always has its fix. */
export type Outcome =
  { status: "ok" | "skipped"; message: string } | { status: "warning" | "error"; message: string; fix: string };

export type Finding = { check: Check } & Outcome;

export const ok = (message: string): Outcome => ({ status: "ok", message });
export const skipped = (message: string): Outcome => ({ status: "skipped", message });
export const warning = (message: string, fix: string): Outcome => ({ status: "warning", message, fix });
export const error = (message: string, fix: string): Outcome => ({ status: "error", message, fix });

export function named(check: Check, ...outcomes: Outcome[]): Finding[] {
  return outcomes.map((outcome) => ({ check, ...outcome }));
}
