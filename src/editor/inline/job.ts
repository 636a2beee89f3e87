import { abortable } from "../../base/waiting.js";
import type { Thread } from "../../codex/thread/thread.js";
import { Refusal } from "../../workspace/refusal.js";
import { Answer, MAX_KEPT_ANSWER_BYTES } from "../answer.js";
import type { ModelChoice } from "../api.js";
import type { Core } from "../core.js";
import type { Discussion, Turn } from "../history/records.js";
import { NO_ENVIRONMENT } from "../runtime.js";
import { abridge } from "../text/document.js";
import { EDITOR_TIMEOUT_MS, serialTools } from "../tool-limits.js";
import { describeAssignment, INLINE_INSTRUCTIONS } from "./prompt.js";
import { inlineReadingTools } from "./reading.js";
import { type Assignment, type Submission, submissionTools } from "./submissions.js";

const MAX_LISTED_READS = 100;
const MAX_READ_DESCRIPTION_BYTES = 500;

interface Running {
  /** A recap of the workspace's conversation. */
  conversation: string;
  choice: ModelChoice | undefined;
  signal: AbortSignal;
}

/** One discussion's ephemeral thread, which its refinements reuse for as long as it lives. */
export class Job {
  #thread: Thread | undefined;
  #running: { turn: Turn; assignment: Assignment } | undefined;
  /** The turns that the thread knows of. */
  readonly #known = new Set<string>();

  constructor(
    private readonly core: Core,
    private readonly discussion: Discussion,
  ) {}

  /** Resolves only if the turn completed with a submission. */
  async run(turn: Turn, assignment: Assignment, { conversation, choice, signal }: Running): Promise<Submission> {
    const thread = this.#thread ?? (await abortable(this.#start(), signal));
    const others = this.discussion.turns.filter((other) => other !== turn);
    const earlier = others.filter(({ id }) => !this.#known.has(id));
    const context = describeAssignment(assignment, {
      about: this.discussion.about,
      earlier,
      previous: others.at(-1),
      conversation,
    });
    const answer = new Answer(MAX_KEPT_ANSWER_BYTES);
    const stopListening = thread.on((event) => {
      if (event.method === "turn/started") Object.assign(turn, { threadId: thread.id, turnId: event.params.turn.id });
      if (!answer.observe(event)) return;
      turn.answer = answer.text;
      this.core.emit({ type: "discussion", id: this.discussion.id });
    });
    this.#running = { turn, assignment };
    try {
      const input = [context, turn.prompt].map((text) => ({ type: "text" as const, text }));
      const { status } = await thread.run(input, { ...NO_ENVIRONMENT, ...choice, signal });
      for (const { id } of this.discussion.turns) this.#known.add(id);
      if (status !== "completed") throw new Error("Codex stopped before it had finished.");
    } finally {
      this.#running = undefined;
      stopListening();
    }
    if (!assignment.submission)
      throw new Error("Codex ended its turn without submitting a result. Nothing was changed.");
    return assignment.submission;
  }

  close(): void {
    this.#thread?.close().catch(() => {});
    this.#thread = undefined;
    this.#known.clear();
  }

  async #start(): Promise<Thread> {
    const reading = inlineReadingTools(this.core.buffers, (description) => {
      const { reads } = this.#current().turn;
      if (reads.length < MAX_LISTED_READS) reads.push(abridge(description, MAX_READ_DESCRIPTION_BYTES));
      else reads[MAX_LISTED_READS] = "Further reads are not listed.";
    });
    const tools = serialTools([...reading, ...submissionTools(() => this.#current().assignment)], EDITOR_TIMEOUT_MS);
    const thread = await this.core.runtime.startJob(INLINE_INSTRUCTIONS, tools);
    // A cancelled start may finish after the next one.
    if (this.#thread) {
      thread.close().catch(() => {});
      return this.#thread;
    }
    // An ephemeral thread dies with its Codex.
    thread.on(({ method }) => {
      if (method === "sdk/connectionLost" && this.#thread === thread) queueMicrotask(() => this.close());
    });
    this.#thread = thread;
    return thread;
  }

  #current() {
    if (!this.#running) throw new Refusal("invalid", "The turn is over.");
    return this.#running;
  }
}
