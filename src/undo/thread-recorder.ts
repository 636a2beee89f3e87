import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { messageOf } from "../base/errors.js";
import { settlesWithin } from "../base/waiting.js";
import { refusalOf } from "../codex/errors.js";
import type { CodexEvent } from "../codex/events.js";
import type { ThreadItem } from "../codex/generated/protocol.js";
import type { Request } from "../codex/protocol.js";
import type { Settings } from "../codex/settings.js";
import { type RunningTurn, type UndoHistory, workTreeOf } from "./history.js";
import type { TurnChanges } from "./outcomes.js";
import { notInWorkTree } from "./wording.js";

const HARMLESS_ITEMS = new Set<ThreadItem["type"]>([
  "userMessage",
  "agentMessage",
  "reasoning",
  "plan",
  "webSearch",
  "contextCompaction",
]);
const CODEX_WAIT_MS = 3000;

export interface RecordedThread {
  id: string;
  request: Request;
  settings(): Settings;
}

interface Recording {
  starting: Promise<RunningTurn | undefined>;
  hasStarted: boolean;
  ranTools: boolean;
  responses: number;
  written: Set<string>;
  unsaved: Map<string, Buffer | undefined>;
  problem?: string;
}

/** Takes the snapshots around a Codex thread's turns, and tells its model of restores. */
export class ThreadRecorder {
  #running: Recording | undefined;
  #ending: Promise<unknown> = Promise.resolve();

  constructor(
    readonly history: UndoHistory,
    private readonly thread: RecordedThread,
  ) {}

  get isRecording(): boolean {
    return this.#running !== undefined;
  }

  /** Why this thread's turns get no snapshots, if they get none. */
  async whyUnavailable(cwd = this.thread.settings().cwd): Promise<string | undefined> {
    const repository = workTreeOf(cwd);
    if (!repository) return notInWorkTree(cwd);
    if (await this.#codexSees(join(repository.gitDir, "HEAD"))) return undefined;
    return `Undo works only on this machine's files, and Codex's ${cwd} is on another.`;
  }

  /** Await it before the turn is sent. It never rejects. While a turn is being recorded, the new one joins that. */
  async begin(label: string, cwd = this.thread.settings().cwd): Promise<void> {
    this.#running ??= this.#record(cwd, async () => {
      // If this fails, the next turn tries again.
      await this.history.tellModel((text) => this.#inject(text)).catch(() => {});
      return this.history.begin(cwd, { label, directories: this.#directories() });
    });
    await this.#running?.starting;
  }

  /**
   * For a turn that has started without `begin`. The snapshot counts only if it is taken before the model's first tool
   * call. `caughtUp` resolves when the events so far have been passed to `observe`.
   */
  follow(caughtUp: () => Promise<unknown>): void {
    const { cwd } = this.thread.settings();
    this.#running ??= this.#record(cwd, async (recording) => {
      const turn = await this.history.begin(cwd, { directories: this.#directories(), yieldsToOthers: true });
      if (this.#running === recording) await settlesWithin(caughtUp(), CODEX_WAIT_MS);
      if (recording.ranTools) recording.problem = "It started by itself, and ran a tool before its first snapshot.";
      return turn;
    });
  }

  /** Takes the events of the thread and of its subagents. */
  observe({ method, params }: CodexEvent): void {
    const running = this.#running;
    if (!running) return;
    if (method === "item/started" || method === "item/completed") {
      const { item } = params;
      running.ranTools ||= !HARMLESS_ITEMS.has(item.type);
      if (item.type !== "fileChange" || item.status !== "completed") return;
      for (const { path, kind } of item.changes) {
        this.wrote(path);
        if (kind.type === "update" && kind.move_path) this.wrote(kind.move_path);
      }
    } else if (method === "thread/tokenUsage/updated") {
      // Some tool calls have no item, such as input to a running command. Each makes the model respond again.
      running.ranTools ||= ++running.responses > 1;
    } else if (method === "turn/completed") {
      running.ranTools ||=
        params.turn.status === "interrupted" || (params.turn.status === "failed" && running.responses > 0);
    } else running.ranTools ||= method === "sdk/connectionLost";
  }

  /** Notes a write that is not one of Codex's own patches. */
  wrote(path: string): void {
    this.#running?.written.add(resolve(this.thread.settings().cwd, path));
  }

  /** Notes what an editor's buffer holds that its file lacks. Only a turn's first edit meets the user's text alone. */
  beforeSave(path: string, unsaved: Buffer | undefined): void {
    if (!this.#running?.unsaved.has(path)) this.#running?.unsaved.set(path, unsaved);
  }

  /** Call it once the turn, and all that it started, has stopped. It never rejects. */
  async end(): Promise<TurnChanges | undefined> {
    const running = this.#running;
    if (!running) return undefined;
    this.#running = undefined;
    const ending = running.starting.then((turn) => turn?.end({ ...running, written: [...running.written] }));
    this.#ending = ending;
    // A turn that was stopped before it began need not wait for its snapshot.
    return running.hasStarted || running.ranTools ? ending : undefined;
  }

  /** Resolves when no snapshot of an ended turn is under way. */
  async settled(): Promise<void> {
    await this.#ending;
  }

  #record(cwd: string, begin: (recording: Recording) => Promise<RunningTurn | undefined>): Recording | undefined {
    if (!workTreeOf(cwd)) return undefined;
    const start = async () => {
      const unavailable = await this.whyUnavailable(cwd).catch((error) => {
        recording.problem = `Codex did not say whether it has this machine's files: ${messageOf(error)}`;
      });
      const turn = unavailable ? undefined : await begin(recording);
      recording.hasStarted = true;
      return turn;
    };
    const starting = this.#ending.then(start);
    const recording: Recording = {
      starting,
      hasStarted: false,
      ranTools: false,
      responses: 0,
      written: new Set(),
      unsaved: new Map(),
    };
    return recording;
  }

  #directories(): string[] {
    const { environments, sandboxPolicy } = this.thread.settings();
    const roots = environments?.flatMap(({ runtimeWorkspaceRoots }) => runtimeWorkspaceRoots) ?? [];
    return [...new Set([...roots, ...(sandboxPolicy.type === "workspaceWrite" ? sandboxPolicy.writableRoots : [])])];
  }

  /** It speaks as the user: the text holds file names, which must not get a developer's authority. */
  #inject(text: string): Promise<unknown> {
    const content = [{ type: "input_text", text: `<files_restored>\n${text}\n</files_restored>` }];
    const items = [{ type: "message", role: "user", content }];
    return this.thread.request(
      "thread/inject_items",
      { threadId: this.thread.id, items },
      { timeoutMs: CODEX_WAIT_MS },
    );
  }

  /** An address does not tell: loopback may be a tunnel, and another machine may have a clone at the same path. */
  async #codexSees(path: string): Promise<boolean> {
    const asking = this.thread.request("fs/getMetadata", { path }, { timeoutMs: CODEX_WAIT_MS });
    const theirs = await asking.catch((error) => {
      if (refusalOf(error) === undefined) throw error;
    });
    return theirs !== undefined && Math.abs(theirs.modifiedAtMs - statSync(path).mtimeMs) <= 1;
  }
}
