import { spawn } from "node:child_process";
import { once } from "node:events";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import { abortable, deferred, onAbort } from "../../base/waiting.js";
import { BRIDGE_VERSION } from "../../codex/version.js";
import { ownInvocation } from "../invocation.js";
import type { Screen } from "./screen.js";

/** A replay can hold the user's own screenshots. */
const MAX_MESSAGE_BYTES = 256 * 1024 * 1024;

interface AgentProcessOptions {
  args: string[];
  env: NodeJS.ProcessEnv;
  screen: Screen;
  /** Returns the id of the chosen option. The signal aborts when the agent withdraws the request. */
  choose(request: acp.RequestPermissionRequest, signal: AbortSignal): Promise<string>;
}

type TurnEnd = Extract<acp.StateUpdate, { state: "idle" }> & { error?: acp.Error | null };

/** Our own agent in a child process, used exactly as an editor would use it. */
export class AgentProcess implements AsyncDisposable {
  readonly #connection: acp.ClientConnection;
  readonly #exit: () => Promise<unknown>;
  #sessionId: string | undefined;
  #turnEnd = deferred<TurnEnd>();

  constructor({ args, env, screen, choose }: AgentProcessOptions) {
    const own = ownInvocation();
    // In a group of its own, the agent does not get the terminal's Ctrl-C, which is to cancel only the turn.
    const child = spawn(own.command, [...own.args, ...args], {
      env: { ...env, ...own.env },
      stdio: ["pipe", "pipe", "inherit"],
      detached: process.platform !== "win32",
    });
    const exited = once(child, "exit");
    this.#exit = () => {
      child.stdin.end();
      return exited;
    };
    const input = Readable.toWeb(child.stdout) as ReadableStream<Uint8Array>;
    this.#connection = acp
      .client()
      .onRequest("session/request_permission", async ({ params, signal }) => {
        return { outcome: { outcome: "selected", optionId: await choose(params, signal) } };
      })
      .onNotification("session/update", ({ params: { sessionId, update } }) => {
        const isOwn = sessionId === this.#sessionId;
        screen.show(update, isOwn);
        if (isOwn && update.sessionUpdate === "state_update" && "stopReason" in update)
          this.#turnEnd.resolve(update as TurnEnd);
      })
      .connect(acp.ndJsonStream(Writable.toWeb(child.stdin), input, { maxMessageBytes: MAX_MESSAGE_BYTES }));
  }

  /** Starts a session, or resumes one, and returns its id. */
  async open(
    cwd: string,
    options: { resume?: string; replay?: boolean; settings?: Record<string, string | undefined> } = {},
  ) {
    const { agent } = this.#connection;
    await agent.request("initialize", {
      protocolVersion: 2,
      info: { name: "codex-bridge run", version: BRIDGE_VERSION },
    });
    this.#sessionId = options.resume;
    if (options.resume) {
      await agent.request("session/resume", {
        sessionId: options.resume,
        cwd,
        replayFrom: options.replay ? { type: "start" } : null,
      });
    }
    const sessionId = options.resume ?? (await agent.request("session/new", { cwd })).sessionId;
    this.#sessionId = sessionId;
    for (const [configId, value] of Object.entries(options.settings ?? {})) {
      if (value !== undefined)
        await agent.request("session/set_config_option", { sessionId, configId, type: "id", value });
    }
    return sessionId;
  }

  /** Runs one turn. Aborting the signal cancels it. */
  async prompt(text: string, signal?: AbortSignal): Promise<TurnEnd> {
    const { agent } = this.#connection;
    const sessionId = this.#sessionId as string;
    this.#turnEnd = deferred();
    const inserted = agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text }] });
    const stopListening = onAbort(signal, () => void agent.notify("session/cancel", { sessionId }).catch(() => {}));
    try {
      await inserted;
      return await abortable(this.#turnEnd.promise, this.#connection.signal);
    } catch (error) {
      if ((error as acp.RequestError).code !== -32800) throw error;
      return { state: "idle", stopReason: "cancelled" };
    } finally {
      stopListening();
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#exit();
  }
}
