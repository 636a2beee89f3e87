import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import { AcpClient } from "../../acp-client/client.js";
import { AgentError, REQUEST_CANCELLED } from "../../acp-client/errors.js";
import type { SessionUpdate, TurnEnd } from "../../acp-client/messages.js";
import { Child } from "../../base/child.js";
import { onAbort } from "../../base/waiting.js";
import { ownInvocation } from "../invocation.js";
import type { Screen } from "./screen.js";

/** Well above the time that the agent takes to stop its turn and its Codex. */
const EXIT_GRACE_MS = 30_000;

interface OwnAgentOptions {
  args: string[];
  env: NodeJS.ProcessEnv;
  screen: Screen;
  /** Returns the id of the chosen option. The signal aborts when the agent withdraws the request. */
  choose(request: acp.RequestPermissionRequest, signal: AbortSignal): Promise<string>;
}

/** Our own agent in a child process, used exactly as an editor would use it. */
export class OwnAgent extends AcpClient implements AsyncDisposable {
  readonly #child: Child;

  constructor(private readonly options: OwnAgentOptions) {
    const own = ownInvocation();
    const env = { ...options.env, ...own.env };
    const child = new Child(own.command, [...own.args, ...options.args], { env, stderr: "inherit" });
    super(child);
    this.#child = child;
  }

  /** Starts a session, or resumes one, and returns its id. */
  async start(cwd: string, resume?: string, settings: Record<string, string | undefined> = {}): Promise<string> {
    await this.initialize("codex-bridge run", 2);
    await this.open({ cwd, resume });
    for (const [name, value] of Object.entries(settings)) if (value !== undefined) await this.set(name, value);
    return this.sessionId;
  }

  /** Runs one turn. Aborting the signal cancels it. */
  prompt(text: string, signal?: AbortSignal): Promise<TurnEnd> {
    const turn = this.runTurn(text).catch((error) => {
      if (error instanceof AgentError && error.code === REQUEST_CANCELLED) return { stopReason: "cancelled" };
      throw error;
    });
    return turn.finally(onAbort(signal, () => void this.cancelTurn().catch(() => {})));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#child.end(EXIT_GRACE_MS);
  }

  protected observe(update: SessionUpdate, isOwn: boolean): void {
    this.options.screen.show(update as acp.SessionUpdate, isOwn);
  }

  protected choose(request: unknown, signal: AbortSignal): Promise<string> {
    return this.options.choose(request as acp.RequestPermissionRequest, signal);
  }
}
