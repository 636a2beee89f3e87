import type { Content } from "../updates.js";
import { fileNameOf, isNote } from "./attachments.js";

type Mention = { name: string; uri: string };

/**
 * What the user has typed, without what the client has attached. A file counts as mentioned, and is written by `mention`,
 * when a space sets it off from the words, or words surround it.
 */
export function typedWords(blocks: Content[], mention: (file: Mention) => string = ({ name }) => `@${name}`): string {
  const own = blocks.filter((block) => !isNote(block));
  const words = own.map((block, index) => {
    const [before, after] = [own[index - 1], own[index + 1]].map((next) => (next?.type === "text" ? next.text : ""));
    if (block.type === "text")
      return before && !/\s$/.test(before) && /^\S/.test(block.text) ? `\n${block.text}` : block.text;
    const file = fileOf(block);
    const isMentioned = before?.endsWith(" ") || after?.startsWith(" ") || (before && after);
    return file && isMentioned ? mention(file) : "";
  });
  return words.join("").trim();
}

export function fileOf(block: Content): Mention | undefined {
  if (block.type === "resource_link") return block;
  return block.type === "resource" ? { name: fileNameOf(block.resource.uri), uri: block.resource.uri } : undefined;
}
