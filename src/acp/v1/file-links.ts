import { resolve } from "node:path";
import { unescape as decoded } from "node:querystring";
import { pathToFileURL } from "node:url";
import { displayPath } from "../../session/projection/file-changes.js";
import { codeSpan } from "../../session/projection/messages.js";

/** Above the longest path. What is still unclosed after this much is no link. */
const MAX_TARGET_CHARS = 4096;
/** A run of backticks, a line's end, or a link's target, which may hold a pair of brackets: `app/(shop)/page.tsx`. */
const TOKEN = /`+|\n|\]\(((?:[^()\n]|\([^()\n]*\))+)\)/g;
const TOKEN_START = /[`\n\]]/;
/** The start of such a token, at the end of what has come so far. */
const UNFINISHED = /(?:`+|\](?:\((?:[^()\n]|\([^()\n]*\))*(?:\([^()\n]*)?)?)$/;
const POSITION = /(?::(\d+)(?::\d+|-(\d+))?|#L(\d+)(?:C\d+)?(?:[-:]L?(\d+)(?:C\d+)?)?)$/;
const NOT_A_PATH = /^([a-z][a-z\d+.-]+:|#|\/\/|www\.)|\s"/i;
/** How Codex ends the first line of a review's finding. */
const FINDING = /(?<= — )((?:\/|[A-Z]:\\).+):(\d+-\d+)$/gm;

/** Rewrites one message's Markdown links to files as `file:///a.js#L3:3`, piece by piece. Code stays as it is. */
export class FileLinks {
  #held = "";
  /** The length of the run of backticks that has opened code, or 0 outside code. */
  #openTicks = 0;

  constructor(private readonly cwd: string) {}

  /** Returns what can be sent. The start of a link waits for its end. */
  push(piece: string): string {
    if (!this.#held && !TOKEN_START.test(piece)) return piece;
    const text = this.#held + piece;
    this.#held = UNFINISHED.exec(text.slice(-MAX_TARGET_CHARS))?.[0] ?? "";
    return this.#rewrite(text.slice(0, text.length - this.#held.length));
  }

  /** Returns what is still waiting. */
  end(): string {
    const rest = this.#held;
    this.#held = "";
    return rest;
  }

  #rewrite(text: string): string {
    return text.replace(TOKEN, (token, target?: string) => {
      if (target) return this.#openTicks > 0 ? token : `](${fileUri(target, this.cwd) ?? target})`;
      if (token === "\n") this.#openTicks = this.#openTicks < 3 ? 0 : this.#openTicks;
      else if (this.#openTicks === 0) this.#openTicks = token.length;
      else if (this.#openTicks === token.length) this.#openTicks = 0;
      return token;
    });
  }
}

/** Makes a link of each place that a review's findings name. */
export function linkFindings(text: string, cwd: string): string {
  return text.replace(FINDING, (place, path: string, lines: string) => {
    return `[${codeSpan(`${displayPath(path, cwd)}:${lines}`)}](${fileUri(place, cwd)})`;
  });
}

function fileUri(target: string, cwd: string): string | undefined {
  const place = target.replace(/^<(.*)>$/, "$1");
  const [position = "", first, last, anchoredFirst, anchoredLast] = POSITION.exec(place) ?? [];
  const path = place.slice(0, place.length - position.length);
  const isUri = /^file:\/\//i.test(path);
  if (!path || (!isUri && NOT_A_PATH.test(path))) return undefined;
  const uri = isUri ? path : pathToFileURL(resolve(cwd, decoded(path))).href;
  const line = first ?? anchoredFirst;
  const lines = line ? `#L${line}:${last ?? anchoredLast ?? line}` : "";
  return uri.replace(/[ ()]/g, (character) => `%${character.charCodeAt(0).toString(16)}`) + lines;
}
