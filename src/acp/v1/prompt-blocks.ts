import type * as v1 from "@agentclientprotocol/sdk/unstable";
import type { ClientProfile } from "../client-profiles.js";

const PREVIOUS_MESSAGE = /^<previous_user_message>(.*)<\/previous_user_message>$/s;
const RECOVERY_NOTE = "<system_context>Continuing from previous ACP session";

/** A prompt in which the typed words are plain text, and each note of the client's is an element. */
export function withTypedWordsMarked(blocks: v1.ContentBlock[], { typedWords }: ClientProfile): v1.ContentBlock[] {
  if (typedWords === "unmarked") return blocks;
  if (typedWords === "unspaced") {
    const isBeforeMention = (index: number) => (blocks[index + 1]?.type ?? "text") !== "text";
    return blocks.map((block, index) =>
      block.type === "text" && isBeforeMention(index) ? { ...block, text: block.text.replace(/\S$/, "$& ") } : block,
    );
  }
  const texts = blocks.filter((block) => block.type === "text");
  if (typedWords === "lastText") {
    const isNote = (block: v1.ContentBlock) => block !== texts.at(-1);
    return blocks.map((block) =>
      block.type === "text" && isNote(block) ? { ...block, text: `<context>\n${block.text}\n</context>` } : block,
    );
  }
  // Such a client sends the latest few messages, newest first. When it replaces a lost session, the newest is last.
  const messages = texts.filter(({ text }) => PREVIOUS_MESSAGE.test(text));
  const typed = messages.at(texts.at(-1)?.text.startsWith(RECOVERY_NOTE) ? -1 : 0);
  return blocks.map((block) =>
    block === typed ? { ...typed, text: typed.text.replace(PREVIOUS_MESSAGE, "$1") } : block,
  );
}
