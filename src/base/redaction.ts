import { stripVTControlCharacters } from "node:util";

/** Shorter values, such as `1` or `true`, are no secrets, and hiding them would garble messages. */
export const MIN_SECRET_CHARS = 6;

/** A TOML error quotes the offending line and value, either of which may be a secret. */
const QUOTED_SOURCE_LINE = /^[ \t]*(?:\d+[ \t]*)?\|.*$/gm;
const QUOTED_VALUE = /(invalid (?:type|value): string )"(?:[^"\\]|\\.)*"/g;
const TOKEN = /\b(Bearer\s+|sk-)[\w.~+/=*-]{6,}/gi;
const URL_CREDENTIALS = /(:\/\/)[^/\s@]+@/g;
const URL_QUERY = /(https?:\/\/[^\s?]{1,512}\?)[^\s,)]+/g;

/** `content` is for a variable that holds a whole configuration file, such as OPENCODE_CONFIG_CONTENT. */
const SECRET_NAME = /key|token|secret|pass|auth|cred|cookie|session|signature|content$/i;

/** Whether the value of a header or environment variable with this name must stay out of messages. */
export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name);
}

/** Codex's own diagnostic text as one line, without colours or anything that looks like a secret. */
export function cleanDiagnostic(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/Stack backtrace:.*/s, "")
    .replace(QUOTED_SOURCE_LINE, "")
    .replace(QUOTED_VALUE, '$1"[redacted]"')
    .replace(TOKEN, "$1[redacted]")
    .replace(URL_CREDENTIALS, "$1[redacted]@")
    .replace(URL_QUERY, "$1[redacted]")
    .replace(/\s+/g, " ")
    .trim();
}
