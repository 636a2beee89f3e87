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
  /** Work is beginning, and the prompt is not yet in any. So what came before was another client's. */
  onNewWork?(): void;
  /** Whether a resumed session keeps its additional directories. A shared one cannot be joined without them. */
  keepsDirectories?: boolean | undefined;
  /** Returns the id of the chosen option, if any. The signal aborts when the agent withdraws the request. */
  choose(request: acp.RequestPermissionRequest, signal: AbortSignal): Promise<string | undefined>;
}

/** All that happens between one `running` and its `idle`. */
interface Work {
  /** The ids of the user's messages in it, whichever client has sent them. */
  prompts: string[];
  end: Deferred<TurnEnd>;
}

/** Our own agent in a child process, used exactly as an editor would use it. */
export class OwnAgent extends AcpClient implements AsyncDisposable {
  readonly #child: Child;
  /** Set while the session works, for whichever client. */
  #work: Work | undefined;
  /** Set until the agent has taken the prompt: the work that has begun since it was sent. */
  #workSincePrompt: Work[] | undefined;
  #hasOwnTurn = false;

  constructor(private readonly options: OwnAgentOptions) {
    const own = ownInvocation();
    const env = { ...options.env, ...own.env };
    const child = new Child(own.command, [...own.args, ...options.args], { env, stderr: keepingFatal() });
    super(child);
    this.#child = child;
  }

  /** Starts a session, or resumes one, and returns its id. `last` resumes the folder's latest. */
  async start(cwd: string, resume?: string, settings: Record<string, string | undefined> = {}): Promise<string> {
    const { events, keepsDirectories } = this.options;
    await this.initialize(
      "codex-bridge run",
      2,
      events && { _meta: { codex: { version: 1, events: events.methods } } },
    );
    const id = resume === "last" ? undefined : resume;
    const listed = resume && (!id || keepsDirectories) ? await this.findSession(cwd, id) : undefined;
    if (resume === "last" && !listed) throw new Error(`There is no session to resume in ${cwd}.`);
    const additionalDirectories = (keepsDirectories && listed?.additionalDirectories) || undefined;
    await this.open({ cwd, resume: id ?? listed?.sessionId, additionalDirectories });
    for (const [name, value] of Object.entries(settings)) if (value !== undefined) await this.set(name, value);
    return this.sessionId;
  }

  /** Waits for the end of the work that takes the prompt. Aborting cancels it, or throws if it is another client's. */
  prompt(prompt: string | acp.ContentBlock[], signal?: AbortSignal, meta?: object): Promise<TurnEnd> {
    const turn = deferred<TurnEnd>();
    this.#runPrompt(prompt, meta).then(turn.resolve, (error) => {
      if (error instanceof AgentError && error.code === REQUEST_CANCELLED) turn.resolve({ stopReason: "cancelled" });
      else turn.reject(error);
    });
    const stop = () => (this.#hasOwnTurn ? void this.cancelTurn().catch(() => {}) : turn.reject(signal?.reason));
    return turn.promise.finally(onAbort(signal, stop));
  }

  /** In a shared session, a prompt may only steer another client's turn, or wait for its end. */
  get hasOwnTurn(): boolean {
    return this.#hasOwnTurn;
  }

  get isWorking(): boolean {
    return this.#work !== undefined;
  }

  /** Waits for the end of the work that is running, and does nothing to it. `undefined` if there is none. */
  workEnded(): Promise<TurnEnd> | undefined {
    return this.#work && this.#endOf(this.#work);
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
    if (isOwn && update.sessionUpdate === "user_message") this.#work?.prompts.push(String(update.messageId));
    if (!isOwn || update.sessionUpdate !== "state_update") return;
    if (update.state === "idle") {
      this.#work?.end.resolve(TurnEnd.parse({ stopReason: "end_turn", ...update }));
      this.#work = undefined;
    } else if (!this.#work && (update.state === "running" || update.state === "requires_action")) {
      this.#work = { prompts: [], end: deferred() };
      if (this.#workSincePrompt?.push(this.#work)) this.options.onNewWork?.();
    }
  }

  protected override observeExtension(method: string, params: unknown): void {
    if (method === "_codex/event") this.options.events?.listener(params as CodexEvent);
  }

  protected choose(request: unknown, signal: AbortSignal): Promise<string | undefined> {
    return this.options.choose(request as acp.RequestPermissionRequest, signal);
  }

  async #runPrompt(prompt: string | acp.ContentBlock[], meta: object | undefined): Promise<TurnEnd> {
    const earlier = this.#work;
    const later: Work[] = [];
    this.#workSincePrompt = later;
    this.#hasOwnTurn = !earlier;
    // The agent answers once the prompt is in the conversation, and has shown it there first.
    const { messageId } = (await this.sendPrompt(prompt, meta)) as { messageId: string };
    this.#workSincePrompt = undefined;
    const work = [earlier, ...later].find((each) => each?.prompts.includes(messageId)) ?? later.at(-1) ?? earlier;
    if (!work) throw new Error("The agent took the prompt, but began no work.");
    this.#hasOwnTurn = work !== earlier && (work.prompts[0] ?? messageId) === messageId;
    return this.#endOf(work);
  }

  #endOf({ end }: Work): Promise<TurnEnd> {
    const exited = async () => Promise.reject(new Error(await this.causeOfExit()));
    return Promise.race([end.promise, this.#child.exited.then(exited)]);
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
