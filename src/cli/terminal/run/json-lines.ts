import type { CodexEvent } from "../../../codex/events.js";

/** Failures are left to the result: as Codex reports them, they may quote a key. */
export const EVENTS = ["item/started", "item/completed", "item/agentMessage/delta", "turn/plan/updated"];
/** What JSON leaves as it is, though it can drive a terminal or pass for the end of a line. */
const UNSAFE = /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g;

export function jsonLine(value: unknown): string {
  return `${JSON.stringify(value).replace(UNSAFE, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`)}\n`;
}

/** The output of `--json`. Nothing comes before the session's id. */
export class JsonLines {
  #early: object[] | undefined = [];

  begin(sessionId: string | null): void {
    const early = this.#early;
    if (!early) return;
    this.#early = undefined;
    for (const line of [{ type: "session", sessionId }, ...early]) this.write(line);
  }

  event({ method, params }: CodexEvent): void {
    // The caller has the prompt, and it can hold megabytes of images.
    const isPrompt = (method === "item/started" || method === "item/completed") && params.item.type === "userMessage";
    if (!isPrompt) this.write({ type: "event", method, params });
  }

  write(line: object): void {
    if (this.#early) this.#early.push(line);
    else process.stdout.write(jsonLine(line));
  }
}
