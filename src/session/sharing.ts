import type { CodexEvent } from "../codex/events.js";
import { collect } from "../codex/paging.js";
import type { CodexClient } from "./codex-client.js";
import { notice } from "./projection/notices.js";
import type { Closure, Question } from "./questions/question.js";
import type { SetupRequest } from "./setup/request.js";
import type { Wanted } from "./setup/wanted.js";
import type { RunningWork } from "./threads/running-work.js";
import type { Notice } from "./updates.js";

/** Far more than the prompts that can be waiting or running at once. */
const REMEMBERED_PROMPTS = 1024;
const RESTARTED = "Codex's server was restarted";

/** Given for a session whose thread other clients may have open too. */
export interface SharingOptions {
  /** Whether its work goes on, and its questions wait, when its subscribers have left. */
  outlivesSubscribers: boolean;
  /** The command that continues a thread in Codex's terminal UI. */
  terminalCommand(threadId: string): string;
}

/** Given for a session whose thread another client had loaded. */
export interface Joining {
  runningWork: RunningWork[];
  /** Names what the request cannot have, or refuses it. */
  check(request: SetupRequest, actual: Wanted): string[];
}

interface SharingParts extends SharingOptions {
  codex: CodexClient;
  threadId: string;
  /** Whether the latest work began with a prompt of this session. */
  isOwnWork(): boolean;
  notify(notice: Notice): void;
}

/** What a session does differently because other clients may have its thread open. */
export class Sharing {
  readonly #ownPrompts = new Set<string>();

  constructor(private readonly parts: SharingParts) {}

  notePrompt(messageId: string): void {
    this.#ownPrompts.add(messageId);
    if (this.#ownPrompts.size > REMEMBERED_PROMPTS)
      this.#ownPrompts.delete(this.#ownPrompts.values().next().value as string);
  }

  isOwnPrompt(messageId: string): boolean {
    return this.#ownPrompts.has(messageId);
  }

  /** Codex takes the first reply from any client, so one that only lacks an answer must not reply. */
  leavesToOthers(question: Question, closure: Closure): boolean {
    const { outlivesSubscribers, isOwnWork, notify } = this.parts;
    // These are also how a subscriber leaves.
    const hasFailed = closure.type === "failed" || closure.type === "rawError";
    const isDismissed = closure.type === "cancel" && (question.type === "approval" || !isOwnWork());
    const isUnanswered = closure.type === "expired" || closure.type === "unsupported";
    if (!question.request || !(hasFailed || isDismissed || isUnanswered)) return false;
    if (isOwnWork() && (isUnanswered || !outlivesSubscribers)) return false;
    if ((hasFailed || closure.type === "unsupported") && question.request.method !== "item/tool/call") {
      const reason = closure.type === "unsupported" ? closure.reason : "this client could not ask";
      notify(notice("warning", "Codex is waiting for an answer", `Give it in another client, since ${reason}.`));
    }
    return true;
  }

  /** `serverNames` are those of the session's own MCP servers, which the thread may have from its first client. */
  async tellNotApplied(parts: string[], serverNames: string[]): Promise<void> {
    const { codex, threadId, notify } = this.parts;
    const tell = (missing: string[]) => {
      const title = `Not in effect: ${missing.join(", ")}`;
      if (missing.length > 0)
        notify(notice("warning", title, "This session keeps the setup of the client that has it open."));
    };
    tell(parts);
    if (serverNames.length === 0) return;
    const running = await collect(codex.list("mcpServerStatus/list", { threadId, detail: "toolsAndAuthOnly" })).catch(
      () => [],
    );
    tell(
      serverNames.filter((own) => !running.some(({ name }) => name === own)).map((name) => `the MCP server ${name}`),
    );
  }

  tellRecoveryStopped(): void {
    const done = "It went on with the turn without this session's configuration, so that was stopped.";
    this.parts.notify(notice("warning", RESTARTED, `${done} Send a prompt to go on.`));
  }

  observe({ method, params }: CodexEvent): void {
    if (method !== "sdk/sessionRecovered" || !params.serverRestarted) return;
    const failure = params.threadsFailed.find(({ threadId }) => threadId === this.parts.threadId);
    const done = "Any work in progress was stopped, and the session was loaded again. Send a prompt to go on.";
    this.parts.notify(notice(failure ? "error" : "warning", RESTARTED, failure?.message ?? done));
  }
}
