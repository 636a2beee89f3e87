import { randomUUID } from "node:crypto";
import { abortable } from "../../base/waiting.js";
import type { CodexEvent } from "../../codex/events.js";
import type { Thread } from "../../codex/thread/thread.js";
import { whyNotCovered } from "../../undo/coverage.js";
import type { TurnChanges } from "../../undo/outcomes.js";
import type { RestoreHost } from "../../undo/restore.js";
import type { Direction } from "../../undo/stacks.js";
import type { UndoStore } from "../../undo/store.js";
import { ThreadRecorder } from "../../undo/thread-recorder.js";
import { countFiles, planNotes, planQuestion, resultNotes, turnCaveats, turnSummary } from "../../undo/wording.js";
import type { CodexClient } from "../codex-client.js";
import { codeSpan } from "../projection/messages.js";
import { notice } from "../projection/notices.js";
import type { Approval } from "../questions/approvals.js";
import type { ThreadTree } from "../threads/thread-tree.js";
import { DIFF_CALL, type Update } from "../updates.js";
import { shownChanges } from "./shown-changes.js";

const TURNED_OFF = "Undo is turned off by --no-undo.";

export interface UndoParts {
  /** Without one, undo is off. */
  store: UndoStore | undefined;
  /** Given when an editor owns the files. */
  host: RestoreHost | undefined;
  codex: CodexClient;
  thread: Thread;
  threads: ThreadTree;
  confirm(approval: Approval<boolean>, signal: AbortSignal): Promise<boolean>;
}

/**
 * A session's snapshots, and the commands that use them. What one undo takes back begins with a turn, and ends when
 * neither the session nor any of its subagents is working.
 */
export class SessionUndo {
  readonly #recorder: ThreadRecorder | undefined;
  #closing: Promise<void> | undefined;
  #hasMentionedUndo = false;

  constructor(private readonly parts: UndoParts) {
    const { store, codex, thread } = parts;
    const recorded = { id: thread.id, request: codex.request.bind(codex), settings: () => thread.settings };
    this.#recorder = store && new ThreadRecorder(store.history(thread.id), recorded);
    // The user is still typing, so the first turn need not wait for this.
    void this.#recorder?.history.prepare(thread.settings.cwd);
  }

  async beforeTurn(prompt: string): Promise<void> {
    await this.#recorder?.begin(prompt);
  }

  /** Takes the events of the root and of its subagents. */
  observe(event: CodexEvent): void {
    if (event.method === "turn/started") this.#recorder?.follow(() => this.parts.threads.queue.caughtUp());
    this.#recorder?.observe(event);
  }

  /** Takes what the session shows. */
  observeUpdate(update: Update): void {
    const { thread, threads } = this.parts;
    if (update.type === "state") {
      // This is for a subagent that outlives its turn. A goal also shows as idle, just as its next turn starts.
      if (threads.root.activity === "idle" && !thread.activeTurn) void this.afterWork();
    } else if (update.type === "tool" && update.status === "completed" && this.parts.host) {
      const changes = update.content?.flatMap((part) => (part.type === "changes" ? part.changes : [])) ?? [];
      for (const { path } of changes) this.#recorder?.wrote(path);
    }
  }

  beforeSave(path: string, unsaved: Buffer | undefined): void {
    this.#recorder?.beforeSave(path, unsaved);
  }

  /** Takes the second snapshot and shows the closing row. Returns nothing when there is nothing to wait for. */
  afterWork(): Promise<void> | undefined {
    if (!this.parts.threads.hasWorkingSubagents) this.#endRecording();
    return this.#closing;
  }

  /** Call it once all work has stopped. */
  async close(): Promise<void> {
    const { store, thread } = this.parts;
    this.#endRecording();
    await this.#closing;
    await this.#recorder?.settled();
    if (thread.info.ephemeral) await store?.forget(thread.id);
  }

  async diff(isWholeSession: boolean): Promise<string | undefined> {
    if (!this.#recorder) return TURNED_OFF;
    const changes = await this.#recorder.history.changes(isWholeSession ? "session" : "latest");
    if (changes?.problem) return turnSummary(changes);
    if (!changes?.files.length) {
      const nothing = "No changes: nothing was changed, or all of it has been undone.";
      return (await this.#whyNothing()) ?? nothing;
    }
    const { root, files, label } = changes;
    const subject = isWholeSession ? "this session" : label ? `the turn “${label}”` : "the latest turn";
    const title = `Changes of ${subject} (${countFiles(files)})`;
    const content = shownChanges(root, files);
    const id = `diff:${randomUUID()}`;
    this.#send({ type: "tool", id, name: DIFF_CALL, title, kind: "edit", status: "completed", content });
    return turnCaveats(changes, codeSpan).join("\n\n");
  }

  async restore(direction: Direction, signal: AbortSignal): Promise<string | undefined> {
    if (!this.#recorder) return TURNED_OFF;
    await this.#recorder.settled();
    const plan = await this.#recorder.history.plan(direction, { host: this.#hostUntil(signal) });
    if (!plan) return (await this.#whyNothing()) ?? `There is nothing to ${direction}.`;

    const title = planQuestion(plan);
    const notes = planNotes(plan, codeSpan);
    const passesOver = plan.files.length === 0;
    const name = passesOver ? "Pass over it" : direction === "undo" ? "Undo" : "Redo";
    const content = shownChanges(plan.turn.root, plan.files);
    const isAgreed = await this.parts.confirm(
      {
        title,
        details: notes,
        toolCall: { type: "tool", id: randomUUID(), title, kind: passesOver ? "other" : "edit", content },
        grants: [{ optionId: "allow_once", kind: "allow_once", name, effect: "once", answer: true }],
        refusalName: "Leave the files as they are",
        decline: false,
        stop: false,
      },
      signal,
    );
    if (!isAgreed) return signal.aborted ? undefined : "Nothing was changed.";
    return resultNotes(await plan.apply(), (command) => `\`/${command}\``, codeSpan).join("\n\n");
  }

  async #whyNothing(): Promise<string | undefined> {
    return (await this.#recorder?.whyUnavailable()) ?? whyNotCovered(this.parts.thread.settings.cwd);
  }

  /** A cancel must not wait for an editor that is slow to answer for each file. */
  #hostUntil(signal: AbortSignal): RestoreHost | undefined {
    const { host } = this.parts;
    const objection: RestoreHost["objection"] = async (...file) => {
      signal.throwIfAborted();
      return abortable(Promise.resolve(host?.objection?.(...file)), signal);
    };
    return host && { ...host, objection };
  }

  #endRecording(): void {
    if (!this.#recorder?.isRecording) return;
    const closing = Promise.all([this.#recorder.end(), this.#closing]).then(([changes]) => {
      if (this.#closing === closing) this.#closing = undefined;
      if (changes) this.#report(changes);
    });
    this.#closing = closing;
  }

  #report(changes: TurnChanges): void {
    const { root } = this.parts.threads;
    if (changes.problem) return root.notify(notice("warning", turnSummary(changes)));
    for (const caveat of turnCaveats(changes, oneLine)) root.notify(notice("warning", caveat));
    if (changes.files.length === 0) return;
    const title = turnSummary(changes, oneLine) + (this.#hasMentionedUndo ? "" : " · /undo takes it back");
    this.#hasMentionedUndo = true;
    this.#send({ type: "tool", id: `changes:${changes.id}`, title, kind: "other", status: "completed" });
  }

  #send(update: Update): void {
    this.parts.threads.root.send(update);
  }
}

function oneLine(path: string): string {
  return path.replace(/\p{Cc}/gu, " ");
}
