import type { Thread as ThreadInfo } from "../codex/generated/protocol.js";
import { invalidParams } from "./errors.js";
import { blocksOfPreview } from "./projection/attachments.js";
import { titleFrom } from "./projection/messages.js";
import { fileOf, typedWords } from "./projection/typed-words.js";
import type { Content } from "./updates.js";

const MAX_TITLE_CHARS = 200;

/** Without a title of the user's, it is taken from the first prompt. No model is asked for one. */
export function titleOf({ name, preview }: ThreadInfo): string | null {
  return name ?? titleOfPrompt(blocksOfPreview(preview));
}

/** The typed words, or without any the name of the first attachment. */
export function titleOfPrompt(blocks: Content[]): string | null {
  return titleFrom(typedWords(blocks) || (blocks.map(fileOf).find(Boolean)?.name ?? ""));
}

export function normalizeTitle(title: string): string {
  const line = title.replace(/[\s\p{Cc}]+/gu, " ").trim();
  if (!line) throw invalidParams("A title cannot be empty.");
  return [...line.slice(0, 2 * MAX_TITLE_CHARS)].slice(0, MAX_TITLE_CHARS).join("").toWellFormed();
}
