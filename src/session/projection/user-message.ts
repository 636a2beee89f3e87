import type { UserInput } from "../../codex/generated/protocol.js";
import { type Content, textBlock } from "../updates.js";
import { blockOf, isNote } from "./attachments.js";
import { fileLink, mediaContent } from "./messages.js";

/** A prompt as its user has written it, with each attachment as such. */
export function userContent(inputs: UserInput[]): Content[] {
  const blocks = inputs.map(blockFor);
  // A prompt that is nothing but markup was typed that way.
  if (!blocks.every(isNote)) return blocks;
  return inputs.flatMap((input) => (input.type === "text" ? textBlock(input.text) : []));
}

function blockFor(input: UserInput): Content {
  switch (input.type) {
    case "text":
      return blockOf(input.text);
    case "image":
    case "audio":
      return "url" in input ? mediaContent(input.type, input.url) : textBlock(`[${input.type} ${input.fileId}]`);
    case "localImage":
    case "localAudio":
      return fileLink(input.path);
    case "skill":
      return fileLink(input.path, `$${input.name}`);
    case "mention":
      return textBlock(`@${input.name}`);
    default:
      return textBlock(`[${(input as { type: string }).type}]`);
  }
}
