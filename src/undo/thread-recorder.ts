import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { messageOf } from "../base/errors.js";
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
const PROBE_TIMEOUT_MS = 3000;

export interface RecordedThread {
  id: string;
  request: Request;
  /** Whether this process started Codex, which then has the same files. */
  ownsServer: boolean;
  settings(): Settings;
}

/** Takes the snapshots around a Codex thread's turns, and tells its model of restores. */
export class ThreadRecorder {
  #running: { turn: RunningTurn; ranTools: boolean; responses: number; written: Set<string> } | undefined;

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
    if (this.thread.ownsServer) return repository ? undefined : notInWorkTree(cwd);
    if (repository && (await this.#codexSees(join(repository.gitDir, "HEAD")))) return undefined;
    return `Undo needs a Git work tree on this machine, and Codex's ${cwd} is not in one. Codex may be on another machine.`;
  }

  /**
   * Call it before the turn is sent. It resolves to `whyUnavailable` and never rejects. While a turn is being
   * recorded it does nothing, so that the new turn joins that one.
   */
  async begin(label: string, cwd = this.thread.settings().cwd): Promise<string | undefined> {
    if (this.#running) return undefined;
    const unavailable = await this.whyUnavailable(cwd).catch(messageOf);
    if (unavailable) return unavailable;
    // If this fails, the next turn tries again.
    await this.history.tellModel((text) => this.#inject(text)).catch(() => {});
    const { environments, sandboxPolicy } = this.thread.settings();
    const directories = new Set([
      ...(environments?.flatMap(({ runtimeWorkspaceRoots }) => runtimeWorkspaceRoots) ?? []),
      ...(sandboxPolicy.type === "workspaceWrite" ? sandboxPolicy.writableRoots : []),
    ]);
    const turn = await this.history.begin(cwd, { label, directories: [...directories] });
    this.#running = turn && { turn, ranTools: false, responses: 0, written: new Set() };
    return undefined;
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

  /** Call it once the turn, and all that it started, has stopped. It never rejects. */
  async end(): Promise<TurnChanges | undefined> {
    const running = this.#running;
    this.#running = undefined;
    return running?.turn.end({ ranTools: running.ranTools, written: [...running.written] });
  }

  /** It speaks as the user: the text holds file names, which must not get a developer's authority. */
  #inject(text: string): Promise<unknown> {
    const content = [{ type: "input_text", text: `<files_restored>\n${text}\n</files_restored>` }];
    const items = [{ type: "message", role: "user", content }];
    return this.thread.request("thread/inject_items", { threadId: this.thread.id, items });
  }

  /** An address does not tell: loopback may be a tunnel, and another machine may have a clone at the same path. */
  async #codexSees(path: string): Promise<boolean> {
    const asking = this.thread.request("fs/getMetadata", { path }, { timeoutMs: PROBE_TIMEOUT_MS });
    const theirs = await asking.catch((error) => {
      if (refusalOf(error) === undefined) throw error;
    });
    return theirs !== undefined && Math.abs(theirs.modifiedAtMs - statSync(path).mtimeMs) <= 1;
  }
}
