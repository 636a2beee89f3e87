import { basename, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { codeSpan } from "./messages.js";

const OPENING = ":codex-file-citation{";
/** Above the longest path. What is still unclosed after this much is no citation. */
const MAX_CITATION_CHARS = 8192;
const ATTRIBUTES = `(?:[^"{}\\n]|"[^"\\n]*")*`;
/** A run of backticks, a line's end, or a citation. */
const TOKEN = new RegExp(`\`+|\\n|:{1,2}codex-file-citation\\{(${ATTRIBUTES})\\}`, "g");
/** The start of such a token, at the end of what has come so far. */
const UNFINISHED = new RegExp(`(?:\`+|:{1,2}(?:codex-file-citation\\{${ATTRIBUTES}(?:"[^"\\n]*)?|([a-z-]*)))$`);
const MAY_MATTER = /[:`\n]/;

/** Rewrites one message's `:codex-file-citation{path="a.js"}` as Markdown links, piece by piece. Code stays as it is. */
export class Citations {
  #held = "";
  /** The length of the run of backticks that has opened code, or 0 outside code. */
  #openTicks = 0;

  constructor(private readonly cwd: string) {}

  /** Returns what can be shown. The start of a citation waits for its end. */
  push(piece: string): string {
    if (!this.#held && !MAY_MATTER.test(piece)) return piece;
    const text = this.#held + piece;
    const [unfinished = "", word = ""] = UNFINISHED.exec(text.slice(-MAX_CITATION_CHARS)) ?? [];
    this.#held = OPENING.startsWith(`:${word}`) ? unfinished : "";
    return this.#rewrite(text.slice(0, text.length - this.#held.length));
  }

  /** What is still waiting. */
  get rest(): string {
    return this.#held;
  }

  #rewrite(text: string): string {
    return text.replace(TOKEN, (token, attributes?: string) => {
      if (attributes !== undefined) return (this.#openTicks === 0 && linkFor(attributes, this.cwd)) || token;
      if (token === "\n") this.#openTicks = this.#openTicks < 3 ? 0 : this.#openTicks;
      else if (this.#openTicks === 0) this.#openTicks = token.length;
      else if (this.#openTicks === token.length) this.#openTicks = 0;
      return token;
    });
  }
}

export function linkCitations(text: string, cwd: string): string {
  if (!text.includes(OPENING)) return text;
  const citations = new Citations(cwd);
  return citations.push(text) + citations.rest;
}

function linkFor(attributes: string, cwd: string): string | undefined {
  const pairs = [...attributes.matchAll(/(\w+)=(?:"([^"]*)"|(\S+))/g)];
  const values = new Map(pairs.map(([, name, quoted, bare]) => [name, quoted ?? bare]));
  const path = values.get("path");
  if (!path) return undefined;
  const lines = [...new Set([values.get("line_range_start"), values.get("line_range_end")])].filter((line) =>
    /^\d+$/.test(line ?? ""),
  );
  const uri = pathToFileURL(resolve(cwd, path)).href.replaceAll("(", "%28").replaceAll(")", "%29");
  if (lines.length === 0) return `[${codeSpan(basename(path))}](${uri})`;
  return `[${codeSpan(`${basename(path)}:${lines.join("-")}`)}](${uri}#L${lines.join("-L")})`;
}
