// Codex stores a prompt as text, so an attachment is written in a form that can be told from typed words again.
import { posix } from "node:path";
import { unescape as decoded } from "node:querystring";
import { type Content, textBlock } from "../updates.js";
import { fenced, fileLink } from "./messages.js";

const LINK = String.raw`\[@(?<name>[^\n]*?)\]\((?<link>[a-zA-Z][\w+.-]*:[^\n]*?)\)`;
const TEXT_FILE = "Attached: (?<uri>[^\\n]+)\\n(?<fence>`{3,})\\n(?<text>[^]*?)\\k<fence>";
const SAVED_FILE = String.raw`Attached: [^\n]+\nSaved as: (?<path>"(?:[^"\\\p{Cc}]|\\["\\])*")`;
/** Clients put their own notes in an element such as `<selected_code>`. One of HTML's would be the user's. */
const NOTE = String.raw`(?<! )<(?<tag>context|attachment|selection|\w+_\w+|system-\w+)(?: [^>\n]*)?>[^]*?</\k<tag>>`;
const ANY = [LINK, TEXT_FILE, SAVED_FILE, NOTE].join("|");
const WHOLE_ATTACHMENT = new RegExp(`^(?:${ANY})\\n?$`, "u");
const EACH_ATTACHMENT = new RegExp(ANY, "gu");
const NOTE_SCHEME = "context:";

export const linkText = (name: string, uri: string): string => `[@${name}](${uri})`;
/** Fenced, so that the file's text cannot pass for the user's words or for Codex's own markup. */
export const textFileText = (uri: string, text: string): string => `Attached: ${uri}\n${fenced(text)}`;
export const savedFileText = (uri: string, path: string): string =>
  `Attached: ${uri}\nSaved as: ${JSON.stringify(path)}`;

/** One text of a prompt as what it was before: an attachment, or typed words. */
export function blockOf(text: string): Content {
  const match = WHOLE_ATTACHMENT.exec(text);
  return match ? attachmentOf(match) : textBlock(text);
}

/** The same for a thread's preview, in which Codex has joined the texts. */
export function blocksOfPreview(preview: string): Content[] {
  const blocks: Content[] = [];
  let position = 0;
  for (const match of preview.matchAll(EACH_ATTACHMENT)) {
    blocks.push(textBlock(preview.slice(position, match.index)), attachmentOf(match));
    position = match.index + match[0].length;
  }
  return [...blocks, textBlock(preview.slice(position))].filter((block) => block.type !== "text" || block.text);
}

/** Whether a client has added this block of its own accord. */
export function isNote(block: Content): boolean {
  return block.type === "resource" && block.resource.uri.startsWith(NOTE_SCHEME);
}

export function fileNameOf(uri: string): string {
  return decoded(posix.basename(uri.replace(/[?#].*/s, "")));
}

function attachmentOf(match: RegExpExecArray): Content {
  const { name = "", link, uri, text = "", path, tag } = match.groups ?? {};
  if (link) return { type: "resource_link", name, uri: link };
  if (path) return fileLink(JSON.parse(path));
  return { type: "resource", resource: uri ? { uri, text } : { uri: `${NOTE_SCHEME}${tag}`, text: match[0] } };
}
