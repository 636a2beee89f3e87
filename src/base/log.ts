import { appendFileSync, mkdirSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { isSecretName, MIN_SECRET_CHARS } from "./redaction.js";

export const LOG_LEVELS = ["silent", "error", "warn", "info", "debug"] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

const LONG_VALUE_CHARS = 12;
/** The newest are kept: 64 sessions with 16 servers of 4 secrets each. */
const MAX_SECRETS = 4096;
const MAX_LOG_FILE_BYTES = 64 * 1024 * 1024;

/** Diagnostics for the operator. It never holds prompts or output, and it hides every secret that it is told of. */
export class Log {
  readonly #secrets = new Set<string>();
  readonly #file: string | undefined;
  #fileBytes = 0;

  constructor(
    private readonly level: LogLevel,
    directory?: string,
  ) {
    if (directory) mkdirSync(directory, { recursive: true, mode: 0o700 });
    this.#file = directory && join(directory, `codex-bridge-${process.pid}.log`);
  }

  hide(values: Iterable<string | undefined>): void {
    for (const value of values) {
      // A server may echo the token without its `Bearer`.
      for (const secret of [value, value?.split(" ").at(-1)]) {
        if (!secret || secret.length < MIN_SECRET_CHARS) continue;
        this.#secrets.delete(secret);
        this.#secrets.add(secret);
      }
    }
    for (const oldest of this.#secrets) {
      if (this.#secrets.size <= MAX_SECRETS) break;
      this.#secrets.delete(oldest);
    }
  }

  /** For headers and environment variables, of which many are ordinary words and paths that messages need too. */
  hideNamed(entries: Array<{ name: string; value: string }>): void {
    const secrets = entries.filter(
      ({ name, value }) => isSecretName(name) || (value.length >= LONG_VALUE_CHARS && !isAbsolute(value)),
    );
    this.hide(secrets.map(({ value }) => value));
  }

  redact(text: string): string {
    let redacted = text;
    for (const secret of this.#secrets) redacted = redacted.replaceAll(secret, "[redacted]");
    return redacted;
  }

  write(level: LogLevel, message: string): void {
    if (LOG_LEVELS.indexOf(level) > LOG_LEVELS.indexOf(this.level)) return;
    const line = `${new Date().toISOString()} ${level} ${this.redact(message).replace(/\p{Cc}+/gu, " ")}\n`;
    if (this.#file && this.#fileBytes < MAX_LOG_FILE_BYTES) {
      this.#fileBytes += Buffer.byteLength(line);
      const ending = this.#fileBytes < MAX_LOG_FILE_BYTES ? "" : "This file is full. The log goes on on stderr.\n";
      try {
        appendFileSync(this.#file, line + ending, { mode: 0o600 });
        return;
      } catch {
        // A full disk must not end the session.
      }
    }
    process.stderr.write(line);
  }
}
