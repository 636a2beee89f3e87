import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import { AcpClient } from "../../acp-client/client.js";
import { AgentError, REQUEST_CANCELLED } from "../../acp-client/errors.js";
import { type SessionUpdate, TurnEnd } from "../../acp-client/messages.js";
import { Child } from "../../base/child.js";
import { type Deferred, deferred, onAbort } from "../../base/waiting.js";
import type { CodexEvent, Listener } from "../../codex/events.js";
import type { Turn } from "../../codex/generated/protocol.js";
import { ownInvocation } from "../invocation.js";

/** Well above the time that the agent takes to stop its turn and its Codex. */
const EXIT_GRACE_MS = 30_000;
/** How this program begins the message with which it gives up. */
const FATAL = "codex-bridge: ";

interface OwnAgentOptions {
  args: string[];
  env: NodeJS.ProcessEnv;
  /** An update that is not of the session itself is a subagent's. */
  show(update: acp.SessionUpdate, isOwn: boolean): void;
  /** Codex's own notifications to listen to. With them, an approval also carries Codex's request. */
  events?: { methods: string[]; listener: Listener };
  /** Returns the id of the chosen option, if any. The signal aborts when the agent withdraws the request. */
  choose(request: acp.RequestPermissionRequest, signal: AbortSignal): Promise<string | undefined>;
}

/** Our own agent in a child process, used exactly as an editor would use it. */
export class OwnAgent extends AcpClient implements AsyncDisposable {
  readonly #child: Child;
  /** Set while the session works, for whichever client. */
  #workEnd: Deferred<TurnEnd> | undefined;

  constructor(private readonly options: OwnAgentOptions) {
    const own = ownInvocation();
    const env = { ...options.env, ...own.env };
    const child = new Child(own.command, [...own.args, ...options.args], { env, stderr: keepingFatal() });
    super(child);
    this.#child = child;
  }

  /** Starts a session, or resumes one, and returns its id. `last` resumes the folder's latest. */
  async start(cwd: string, resume?: string, settings: Record<string, string | undefined> = {}): Promise<string> {
    const { events } = this.options;
    await this.initialize(
      "codex-bridge run",
      2,
      events && { _meta: { codex: { version: 1, events: events.methods } } },
    );
    await this.open({ cwd, resume: resume === "last" ? await this.latestSession(cwd) : resume });
    for (const [name, value] of Object.entries(settings)) if (value !== undefined) await this.set(name, value);
    return this.sessionId;
  }

  /** Runs one turn. Aborting the signal cancels it. */
  prompt(prompt: string | acp.ContentBlock[], signal?: AbortSignal, meta?: object): Promise<TurnEnd> {
    const turn = this.runTurn(prompt, meta).catch((error) => {
      if (error instanceof AgentError && error.code === REQUEST_CANCELLED) return { stopReason: "cancelled" };
      throw error;
    });
    return turn.finally(onAbort(signal, () => void this.cancelTurn().catch(() => {})));
  }

  get isWorking(): boolean {
    return this.#workEnd !== undefined;
  }

  /** Waits for the end of the work that is running, and does nothing to it. `undefined` if there is none. */
  workEnded(): Promise<TurnEnd> | undefined {
    const exited = async () => Promise.reject(new Error(await this.causeOfExit()));
    return this.#workEnd && Promise.race([this.#workEnd.promise, this.#child.exited.then(exited)]);
  }

  async latestTurn(): Promise<Turn | undefined> {
    const { sessionId } = this;
    const params = { threadId: sessionId, limit: 1, itemsView: "full" };
    const request = { version: 1, sessionId, method: "thread/turns/list", params };
    return ((await this.requestExtension("_codex/request", request)) as { data: Turn[] }).data[0];
  }

  /** Says why the agent has gone, once `isClosed`. */
  async causeOfExit(): Promise<string> {
    await this.#child.end(EXIT_GRACE_MS);
    return this.#child.stderrTail.join("\n") || `The agent ${(await this.#child.exited).description}.`;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#child.end(EXIT_GRACE_MS);
  }

  protected observe(update: SessionUpdate, isOwn: boolean): void {
    this.options.show(update as acp.SessionUpdate, isOwn);
    if (!isOwn || update.sessionUpdate !== "state_update") return;
    if (update.state === "running" || update.state === "requires_action") this.#workEnd ??= deferred();
    else if (update.state === "idle") {
      this.#workEnd?.resolve(TurnEnd.parse({ stopReason: "end_turn", ...update }));
      this.#workEnd = undefined;
    }
  }

  protected override observeExtension(method: string, params: unknown): void {
    if (method === "_codex/event") this.options.events?.listener(params as CodexEvent);
  }

  protected choose(request: unknown, signal: AbortSignal): Promise<string | undefined> {
    return this.options.choose(request as acp.RequestPermissionRequest, signal);
  }
}

/** Passes the agent's log on, and keeps the reason for its exit for the caller to report. */
function keepingFatal(): (line: string) => string | undefined {
  let hasGivenUp = false;
  return (line) => {
    hasGivenUp ||= line.startsWith(FATAL);
    return hasGivenUp ? line.replace(FATAL, "") : void console.error(line);
  };
}
