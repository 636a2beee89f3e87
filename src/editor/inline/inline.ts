import { messageOf } from "../../base/errors.js";
import { abortable, Serial } from "../../base/waiting.js";
import { Refusal } from "../../workspace/refusal.js";
import { findCard } from "../annotations/cards.js";
import type { InlineAssist, InlineTarget, ModelChoice } from "../api.js";
import type { Core } from "../core.js";
import { describePlace } from "../history/anchor.js";
import { type Discussion, newDiscussion, newTurn, type Turn } from "../history/records.js";
import { summarize } from "../history/status.js";
import { lostTarget, spanOf, targetIn } from "../history/target.js";
import { checkPrompt, MAX_RECALLED_PROMPTS } from "../prompts.js";
import { Job } from "./job.js";
import { handOffDraft } from "./prompt.js";
import { Results } from "./results.js";
import type { Assignment } from "./submissions.js";

const MAX_RUNNING_JOBS = 16;
/** Past this, the thread used longest ago is closed. Its discussion goes on in a new one. */
const MAX_LIVE_THREADS = 32;
const MAX_UNASKED_DISCUSSIONS = 256;

/** What inline jobs take from the conversation. */
interface Background {
  recap(): Promise<string>;
  /** The model that the user chose for it, if any. */
  choice(): Promise<ModelChoice | undefined>;
}

export class Inline implements InlineAssist {
  readonly #jobs = new Map<Discussion, Job>();
  readonly #running = new Map<Discussion, { stop: AbortController; done: Promise<void> }>();
  readonly #results: Results;
  /** Keeps a repeated key press from applying or asking twice. */
  readonly #serial = new Serial();

  constructor(
    private readonly core: Core,
    private readonly conversation: Background,
  ) {
    this.#results = new Results(core);
  }

  async create(wanted: InlineTarget | { card: string }): Promise<string> {
    const { workspace, tracker, store } = this.core;
    if ("card" in wanted) {
      const card = await findCard(this.core, wanted.card);
      if (!card) throw new Refusal("missing", "That annotation is no longer there.");
      const id = await this.create({ path: card.path, kind: "lines", start: card.start, end: card.end });
      store.find(id).discussion.about = card.text;
      return id;
    }
    if (store.all().filter(({ turns }) => turns.length === 0).length >= MAX_UNASKED_DISCUSSIONS) {
      throw new Refusal("full", `There are ${MAX_UNASKED_DISCUSSIONS} drafts already. Send or delete some.`);
    }
    const { path } = await workspace.admit(wanted.path, "write", "file");
    const document = await tracker.require(path);
    if (!document) throw new Refusal("missing", `${path} does not exist yet. Save it first.`);
    if (wanted.version !== undefined && wanted.version !== document.version) {
      throw new Refusal("stale", `${path} changed as the target was chosen. Choose it again.`);
    }
    const discussion = newDiscussion(targetIn(document, wanted));
    store.add(discussion);
    return discussion.id;
  }

  async draft(id: string, text: string): Promise<void> {
    const { store } = this.core;
    const { discussion } = store.find(id);
    if (text.trim()) store.drafts.set(discussion.id, checkPrompt(text));
    else if (discussion.turns.length === 0) return store.forget(discussion);
    else store.drafts.delete(discussion.id);
    await store.save(discussion);
  }

  ask(id: string, prompt: string): Promise<string> {
    const { store, tracker } = this.core;
    return this.#serial.run(async () => {
      checkPrompt(prompt);
      await store.refresh();
      const { discussion } = store.find(id);
      if (discussion.turns.some(({ state }) => state === "running")) {
        throw new Refusal("invalid", "That discussion is still running. Wait for it, or cancel it.");
      }
      if (this.#running.size >= MAX_RUNNING_JOBS)
        throw new Refusal("full", `${MAX_RUNNING_JOBS} inline jobs are running already.`);
      const document = await tracker.require(discussion.target.anchor.path);
      if (!document) throw lostTarget();
      const { target } = discussion;
      const span = spanOf(document, target);
      store.checkRoom(Buffer.byteLength(prompt + span.text));

      const anchor = targetIn(document, {
        path: document.path,
        kind: "lines",
        start: span.start,
        end: span.end,
      }).anchor;
      const turn = { ...newTurn("inline", prompt, anchor), source: { ...span, revision: document.revision } };
      discussion.turns.push(turn);
      discussion.resolved = false;
      store.drafts.delete(discussion.id);
      const stop = new AbortController();
      const assignment = { document, span, mayWiden: target.kind === "function" || target.kind === "line" };
      const saved = store.save(discussion, turn);
      this.#running.set(discussion, { stop, done: saved.then(() => this.#run(discussion, turn, assignment, stop)) });
      await saved;
      return turn.id;
    });
  }

  async cancel(id: string): Promise<void> {
    const running = this.#running.get(this.core.store.find(id).discussion);
    running?.stop.abort();
    await running?.done;
  }

  apply(id: string): Promise<void> {
    return this.#settle("apply", id);
  }

  /** Applies what the user kept of the proposed text. */
  applyPart(id: string, accepted: string): Promise<void> {
    return this.#serial.run(() => {
      const { discussion, turn } = this.core.store.findTurn(id);
      return this.#results.apply(discussion, turn, accepted);
    });
  }

  decline(id: string): Promise<void> {
    return this.#settle("decline", id);
  }

  undo(id: string): Promise<void> {
    return this.#settle("undo", id);
  }

  async handOff(id: string): Promise<string> {
    const card = await findCard(this.core, id);
    const { discussion, turn } = this.core.store.findTurn(card?.turn ?? id);
    await this.core.tracker.sync(turn.anchor.path);
    return handOffDraft(
      discussion,
      turn,
      card?.kind === "comment" ? { text: card.text, place: describePlace(card) } : undefined,
    );
  }

  async prompts(): Promise<string[]> {
    const turns = this.core.store.all().flatMap((discussion) => discussion.turns);
    const newestFirst = turns.filter(({ origin }) => origin === "inline").sort((a, b) => b.createdAt - a.createdAt);
    return [...new Set(newestFirst.map(({ prompt }) => prompt))].slice(0, MAX_RECALLED_PROMPTS);
  }

  async close(): Promise<void> {
    const running = [...this.#running.values()];
    for (const { stop } of running) stop.abort();
    await Promise.all(running.map(({ done }) => done));
  }

  #settle(action: "apply" | "decline" | "undo", id: string): Promise<void> {
    return this.#serial.run(() => {
      const { discussion, turn } = this.core.store.findTurn(id);
      return this.#results[action](discussion, turn);
    });
  }

  async #run(discussion: Discussion, turn: Turn, assignment: Assignment, { signal }: AbortController): Promise<void> {
    const { core } = this;
    const isInFront = () =>
      abortable(core.host.state(), signal).then(
        ({ foreground }) => foreground === discussion.id,
        () => false,
      );
    let [changed, isForeground] = [[turn], false];
    try {
      const conversation = await this.conversation.recap();
      const choice = core.options.inlineModel ?? (await this.conversation.choice());
      const submission = await this.#jobFor(discussion).run(turn, assignment, { conversation, choice, signal });
      isForeground = await isInFront();
      signal.throwIfAborted();
      changed = await this.#results.accept(discussion, turn, assignment, submission, isForeground);
    } catch (error) {
      if (signal.aborted || core.runtime.isClosed) turn.state = "cancelled";
      else Object.assign(turn, { state: "failed", error: messageOf(error) });
      isForeground = turn.state === "cancelled" || (await isInFront());
    }
    this.#running.delete(discussion);
    const isWanted = isForeground && !signal.aborted && core.options.autoApply !== false;
    if (turn.state === "ready" && isWanted && !turn.proposal?.isWider) {
      // If the edit is refused, it waits for review, where the user is told why.
      await this.apply(turn.id).catch(() => {});
    }
    await core.store.save(discussion, ...changed);
    const { status, place } = summarize(core, discussion, turn);
    if (!isForeground) core.emit({ type: "notice", turn: turn.id, text: `${status} · ${place}` });
  }

  #jobFor(discussion: Discussion): Job {
    const job = this.#jobs.get(discussion) ?? new Job(this.core, discussion);
    this.#jobs.delete(discussion);
    this.#jobs.set(discussion, job);
    for (const [other, idle] of this.#jobs) {
      if (this.#jobs.size <= MAX_LIVE_THREADS || this.#running.has(other)) continue;
      this.#jobs.delete(other);
      idle.close();
    }
    return job;
  }
}
