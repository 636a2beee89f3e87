import { randomUUID } from "node:crypto";
import { type Notice, type ToolCall, textContent } from "../../session/updates.js";

/** A series that has had no news for this many other series starts a new row. */
const MAX_REMEMBERED_SERIES = 256;
const SHOWN_TITLE_CHARS = 70;

/**
 * Notices as tool calls, for a client without notices. An agent message would pass for the model's answer, and editors
 * fold thoughts away.
 */
export class NoticeRows {
  readonly #rowOfSeries = new Map<string, string>();

  /** An `info` is shown only as part of a series. */
  rowFor({ severity, title, description, series }: Notice): { row: ToolCall; isNew: boolean } | undefined {
    const earlier = series && this.#rowOfSeries.get(series);
    if (severity === "info" && !series) return undefined;
    const id = earlier || `notice:${randomUUID()}`;
    if (this.#rowOfSeries.size >= MAX_REMEMBERED_SERIES) this.#rowOfSeries.clear();
    if (series) this.#rowOfSeries.set(series, id);
    // A row's content is folded away, so the title of a warning says it all.
    const warning = `Warning: ${title}${description ? ` (${description})` : ""}`;
    // An editor clips a long title, and opens a row only if it has content.
    const details = [title.length > SHOWN_TITLE_CHARS && title, description].filter(Boolean).join("\n\n");
    const row: ToolCall = {
      type: "tool",
      id,
      kind: "other",
      title: severity === "warning" ? warning : title,
      status: severity === "error" ? "failed" : "completed",
      content: details ? [textContent(details)] : [],
    };
    return { row, isNew: !earlier };
  }
}
