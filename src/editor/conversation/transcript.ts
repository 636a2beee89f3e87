import { randomUUID } from "node:crypto";
import { isFinal, type Message, type Terminal, type ToolCall, type Update } from "../../session/updates.js";
import { TRUNCATION_MARK } from "../answer.js";
import type { EditorEvent, Exchange, Part } from "../api.js";
import { actionOf, MAX_RECENT_ACTIONS } from "./activity.js";
import { promptIn } from "./context.js";
import type { Entry } from "./saved.js";

const MAX_ENTRIES = 200;
/** Dropping old exchanges redraws the whole transcript, so it is done seldom. Codex keeps them. */
const DROPPED_AT_ONCE = 50;
const MAX_PROSE_CHARACTERS = 1024 * 1024;
/** The end of a command's output is kept. It may grow to twice this before it is cut again. */
const KEPT_OUTPUT_CHARACTERS = 64 * 1024;
const OUTPUT_MARK = "[Earlier output was not kept.]\n";

const CHECKS: Record<string, string> = { completed: "☑", in_progress: "▶", pending: "☐" };

interface Surroundings {
  root: string;
  emit(event: EditorEvent): void;
  changesOf(exchange: string): Exchange["changes"];
}

export function isUnfinished({ state }: Entry): boolean {
  return state === "queued" || state === "running";
}

/** The conversation as the editor shows it, made from a session's updates, whether they are live or stored. */
export class Transcript {
  entries: Entry[] = [];
  /** The exchange that updates belong to. */
  current: Entry | undefined;
  /** What the turn is doing, in words. */
  operation = "";
  /** A command can outlive its turn, so parts are found by their own ids. */
  #parts = new Map<string, { entry: Entry; part: Part }>();
  readonly #calls = new Map<string, ToolCall>();

  constructor(private readonly around: Surroundings) {}

  replace(entries: Entry[]): void {
    this.entries = entries.slice(-MAX_ENTRIES);
    this.#parts = new Map([...this.#parts].filter(([, { entry }]) => this.entries.includes(entry)));
    if (this.current && !this.entries.includes(this.current)) this.current = undefined;
    const exchanges = this.entries
      .filter(({ cleared }) => !cleared)
      .map((entry) => {
        const stored: Part[] = entry.answer ? [{ id: entry.id, kind: "message", text: entry.answer }] : [];
        return { ...this.#exchangeOf(entry), answer: entry.answer, parts: structuredClone(entry.parts ?? stored) };
      });
    this.around.emit({ type: "transcript", exchanges });
  }

  add(prompt: string, state: Entry["state"], id: string = randomUUID()): Entry {
    const entry: Entry = { id, prompt, answer: "", state, parts: [], activity: { actions: 0, issues: 0, recent: [] } };
    // One that the user did not send from here goes before those that wait.
    const firstQueued = state === "queued" ? -1 : this.entries.findIndex((other) => other.state === "queued");
    this.entries.splice(firstQueued === -1 ? this.entries.length : firstQueued, 0, entry);
    if (this.entries.length > MAX_ENTRIES) this.replace(this.entries.slice(DROPPED_AT_ONCE));
    else if (firstQueued !== -1) this.replace(this.entries);
    this.announce(entry, { withAnswer: true });
    return entry;
  }

  /** Makes the entry the running one. One that was running has been steered, and goes on in this one. */
  begin(entry: Entry): void {
    const earlier = this.current;
    if (earlier && earlier !== entry) this.end(earlier, { state: "completed" });
    [this.current, entry.state, this.operation] = [entry, "running", "Thinking"];
    this.announce(entry);
  }

  /** The first ending stands. */
  end(entry: Entry, ending: Pick<Entry, "state" | "error" | "durationMs">): void {
    if (isUnfinished(entry)) this.announce(Object.assign(entry, ending));
  }

  announce(entry: Entry, { withAnswer = false } = {}): void {
    const exchange = { ...this.#exchangeOf(entry), ...(withAnswer && { answer: entry.answer }) };
    if (!entry.cleared) this.around.emit({ type: "exchange", exchange });
  }

  apply(update: Update): void {
    switch (update.type) {
      case "message":
        return this.#message(update);
      case "append":
        if (update.to !== "terminal") this.operation = update.to === "agent" ? "Answering" : "Thinking";
        return this.#append(
          update.id,
          { agent: "message", thought: "reasoning", terminal: "command" }[update.to] as Part["kind"],
          update.text,
        );
      case "terminal":
        return this.#terminal(update);
      case "tool":
        return this.#tool(update);
      case "plan":
        return this.#put({ id: update.id, kind: "plan", text: update.markdown });
      case "checklist": {
        const text = update.entries
          .map(({ status, content }) => `${CHECKS[status] ?? CHECKS.pending} ${content}`)
          .join("\n");
        return this.#put({ id: `checklist ${this.current?.id}`, kind: "checklist", text });
      }
      case "compaction":
        this.operation = "Compacting";
        if (update.status === "completed")
          this.#put({ id: update.id, kind: "notice", text: "The conversation was summarised to free context." });
        return;
      case "notice": {
        const text = [update.title, update.description].filter(Boolean).join("\n");
        return this.#put({
          id: randomUUID(),
          kind: "notice",
          text,
          ...(update.severity === "error" && { state: "failed" }),
        });
      }
    }
  }

  #exchangeOf({ answer: _answer, cleared: _cleared, parts: _parts, ...exchange }: Entry) {
    const changes = this.around.changesOf(exchange.id);
    return structuredClone({ ...exchange, ...(changes && { changes }) });
  }

  #message({ id, role, content }: Message): void {
    if (role === "user") {
      const entry = this.entries.find((one) => one.id === id) ?? this.add(promptIn(content), "running", id);
      if (isUnfinished(entry)) this.begin(entry);
    } else {
      const text = content.map((block) => (block.type === "text" ? block.text : "")).join("");
      this.#put({ id, kind: role === "agent" ? "message" : "reasoning", text });
    }
  }

  #terminal({ id, command, output, exit }: Terminal): void {
    const known = this.#parts.get(id)?.part;
    const state = exit ? (exit.code === 0 ? "completed" : "failed") : (known?.state ?? "running");
    const title = command ?? known?.title ?? "";
    this.operation = state === "running" ? `Running ${title}` : "Thinking";
    this.#put({ id, kind: "command", title, state, text: output ?? known?.text ?? "" });
  }

  #tool(update: ToolCall): void {
    const entry = this.current;
    if (!entry || this.#parts.get(update.id)?.part.kind === "command") return;
    const call = { ...this.#calls.get(update.id), ...update };
    const action = actionOf(this.around.root, call);
    this.operation = isFinal(call.status) ? "Thinking" : action.title;
    if (!isFinal(call.status)) return void this.#calls.set(call.id, call);
    this.#calls.delete(call.id);
    const { actions, issues, recent } = entry.activity;
    entry.activity = {
      actions: actions + 1,
      issues: issues + Number(action.failed),
      recent: [...recent, action].slice(-MAX_RECENT_ACTIONS),
    };
    this.announce(entry);
  }

  #append(id: string, kind: Part["kind"], text: string): void {
    const known = this.#parts.get(id);
    if (!known) return kind === "command" ? undefined : this.#put({ id, kind, text });
    const { entry, part } = known;
    if (part.text.length > limitOf(part)) return;
    if (part.text.length + text.length > limitOf(part)) return this.#put({ ...part, text: part.text + text });
    part.text += text;
    this.around.emit({ type: "text", exchange: entry.id, part: id, text });
    if (kind !== "message") return;
    entry.answer += text;
    this.around.emit({ type: "answer", exchange: entry.id, text });
  }

  #put(given: Part): void {
    const part = { ...given, text: bounded(given) };
    const known = this.#parts.get(part.id);
    const entry = known?.entry ?? this.current ?? this.add("", "completed");
    this.current ??= entry;
    entry.parts ??= [];
    if (known) Object.assign(known.part, part);
    else {
      entry.parts.push(part);
      this.#parts.set(part.id, { entry, part });
    }
    this.around.emit({ type: "part", exchange: entry.id, part: { ...part } });
    if (part.kind !== "message" && part.kind !== "plan") return;
    const earlier = entry.answer;
    entry.answer = entry.parts
      .flatMap(({ kind, text }) => ((kind === "message" || kind === "plan") && text ? text : []))
      .join("\n\n");
    if (!entry.answer.startsWith(earlier)) this.announce(entry, { withAnswer: true });
    else if (entry.answer !== earlier)
      this.around.emit({ type: "answer", exchange: entry.id, text: entry.answer.slice(earlier.length) });
  }
}

function limitOf({ kind }: Part): number {
  return kind === "command" ? 2 * KEPT_OUTPUT_CHARACTERS : MAX_PROSE_CHARACTERS;
}

function bounded(part: Part): string {
  const { kind, text } = part;
  if (text.length <= limitOf(part)) return text;
  const kept =
    kind === "command"
      ? OUTPUT_MARK + text.slice(-KEPT_OUTPUT_CHARACTERS)
      : text.slice(0, limitOf(part)) + TRUNCATION_MARK;
  return kept.toWellFormed();
}
