import type { Thread as ThreadInfo } from "../codex/generated/protocol.js";
import { invalidParams } from "./errors.js";
import { titleFrom } from "./projection/messages.js";

const MAX_TITLE_CHARS = 200;

/** Without a title of the user's, it is taken from the first prompt. No model is asked for one. */
export function titleOf({ name, preview }: ThreadInfo): string | null {
  return name ?? titleFrom(preview);
}

export function normalizeTitle(title: string): string {
  const line = title.replace(/[\s\p{Cc}]+/gu, " ").trim();
  if (!line) throw invalidParams("A title cannot be empty.");
  return [...line.slice(0, 2 * MAX_TITLE_CHARS)].slice(0, MAX_TITLE_CHARS).join("").toWellFormed();
}
