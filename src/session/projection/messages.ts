import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import type { Content } from "../updates.js";

const MAX_TITLE_CHARS = 80;

/** Inline data becomes media. Any other address stays a link, and is not fetched. */
export function mediaContent(type: "image" | "audio", url: string): Content {
  const header = /^data:([^;,]+)[^,]*;base64,/.exec(url);
  if (!header?.[1]) return { type: "resource_link", name: type, uri: url };
  return { type, mimeType: header[1], data: url.slice(header[0].length) };
}

export function fileLink(path: string, name = basename(path)): Content {
  return { type: "resource_link", name, uri: pathToFileURL(path).href };
}

/** The text's first line, shortened. */
export function titleFrom(text: string): string | null {
  const line = /\S[^\r\n]{0,400}/.exec(text)?.[0].replace(/[\s\p{Cc}]+/gu, " ");
  const characters = [...(line?.trim() ?? "")];
  if (characters.length <= MAX_TITLE_CHARS) return characters.join("") || null;
  return `${characters.slice(0, MAX_TITLE_CHARS - 1).join("")}…`;
}

/** One line that Markdown shows as it is, whatever backticks it holds. */
export function codeSpan(text: string): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
  const [ticks, padding] = ["`".repeat(longestRun + 1), longestRun > 0 ? " " : ""];
  return `${ticks}${padding}${text.replace(/\p{Cc}+/gu, " ")}${padding}${ticks}`;
}

/** Text that Markdown shows as it is, whatever backticks it holds. */
export function fenced(text: string, language = ""): string {
  let longestRun = 2;
  for (const [run] of text.matchAll(/`{3,}/g)) longestRun = Math.max(longestRun, run.length);
  const fence = "`".repeat(longestRun + 1);
  return `${fence}${language}\n${text}${text.endsWith("\n") ? "" : "\n"}${fence}`;
}
