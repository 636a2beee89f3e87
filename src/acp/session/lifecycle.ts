import { deferred } from "../../base/waiting.js";
import { mergeConfig } from "../../codex/config.js";
import { RpcError } from "../../rpc/errors.js";
import type { SignIn } from "../auth/sign-in.js";
import type { Context } from "../context.js";
import { internalError, invalidRequest, isUnknownThread } from "../errors.js";
import { threadMetadata } from "../extensions/metadata.js";
import { previewOptions } from "../options/preview.js";
import type { State } from "../update.js";
import { type Origin, openSession, recordFor } from "./opening.js";
import { checkSandboxKeys, resumeOpenSession } from "./reconfiguring.js";
import type { Router } from "./router.js";
import type { Session } from "./session.js";
import { listSkills } from "./skills.js";
import { availableCommands } from "./slash-commands.js";
import {
  checkDirectories,
  checkSameDirectory,
  normalized,
  readConfig,
  readSource,
  type Setup,
  type ThreadParams,
  threadParams,
} from "./thread-params.js";
import { normalizeTitle } from "./title.js";

/** What a handler knows of the request that it serves. */
export interface Call {
  requestId: unknown;
  signal: AbortSignal;
  /** Resolves once the response is on its way. Ask before responding. */
  responded(): Promise<void>;
}

type Named = { sessionId: string };

/** Opens, closes and stores sessions. Requests that name the same session take effect in the order given. */
export class Lifecycle {
  readonly #lastRequests = new Map<string, Promise<unknown>>();

  constructor(
    private readonly connected: () => Promise<Context>,
    private readonly router: Router,
    private readonly signIn: SignIn,
  ) {}

  async create(setup: Setup, call: Call): Promise<Session> {
    const responded = call.responded();
    return this.#open(await this.connected(), { how: "new" }, setup, call, () => responded);
  }

  resume(request: Setup & Named, withHistory: boolean, call: Call): Promise<Session> {
    return this.#inTurn(request, async (context) => {
      const open = this.router.find(request.sessionId);
      if (open) {
        if (withHistory && open.thread.info.ephemeral)
          throw invalidRequest("An ephemeral session has no history to replay.");
        await Promise.all([
          checkDirectories(context, request),
          checkSameDirectory(request.cwd, open.thread.settings.cwd),
        ]);
        await resumeOpenSession(open, request);
        await open.recap(withHistory);
        return open;
      }
      const source = await readSource(context, request.sessionId);
      await checkSameDirectory(request.cwd, source.info.cwd);
      const recapBegun = deferred();
      const session = await this.#open(context, { how: "resume", source }, request, call, () => recapBegun.promise);
      const recapped = session.recap(withHistory);
      recapBegun.resolve();
      await recapped.catch(async (error) => {
        await this.router.close(session);
        throw error;
      });
      return session;
    });
  }

  fork(request: Setup & Named & { cursorId?: string | null }, call: Call): Promise<Session> {
    const responded = call.responded();
    return this.#inTurn(request, async (context) => {
      const session = this.router.find(request.sessionId);
      if (session) checkSandboxKeys(session, threadMetadata(context, "fork", request._meta));
      const open = session?.thread;
      if (open?.info.ephemeral) throw invalidRequest("An ephemeral session cannot be forked.");
      const source = await readSource(context, request.sessionId);
      const origin = { how: "fork", source, open, cursorId: request.cursorId ?? undefined } as const;
      return this.#open(context, origin, request, call, () => responded);
    });
  }

  close(request: Named): Promise<void> {
    this.router.refuseSubagent(request.sessionId);
    // With nothing before it, the session stops taking prompts at once.
    const open = this.#lastRequests.has(request.sessionId) ? undefined : this.router.find(request.sessionId);
    const closing = open && this.router.close(open);
    return this.#queue(request, () => closing ?? this.#close(request));
  }

  /** Codex's own deletion takes descendants with it and cannot be undone, so the thread is archived and hidden. */
  delete(request: Named): Promise<void> {
    return this.#inTurn(request, async (context) => {
      await this.#close(request);
      try {
        await this.#archive(context, request);
      } catch (error) {
        if ((error as { code?: unknown }).code === -32002) return;
        throw error;
      }
      await context.records.update(request.sessionId, { deleted: true });
    });
  }

  archive(request: Named): Promise<void> {
    return this.#inTurn(request, async (context) => {
      await this.#close(request);
      await this.#archive(context, request);
    });
  }

  unarchive(request: Named): Promise<void> {
    return this.#inTurn(request, async (context) => {
      await readSource(context, request.sessionId);
      await context.codex.request("thread/unarchive", { threadId: request.sessionId }).catch(ignoreIfAlreadySo);
    });
  }

  setTitle(request: Named & { title: string }): Promise<string> {
    return this.#inTurn(request, async (context) => {
      const open = this.router.find(request.sessionId);
      if (open) return open.setTitle(request.title);
      await readSource(context, request.sessionId);
      const name = normalizeTitle(request.title);
      const threadId = request.sessionId;
      const rename = () => context.codex.request("thread/name/set", { threadId, name });
      await rename().catch(async (error) => {
        if (!isUnknownThread(error)) throw error;
        // Codex does not rename an archived thread.
        await context.codex.request("thread/unarchive", { threadId });
        await rename().finally(() => context.codex.request("thread/archive", { threadId }));
      });
      return name;
    });
  }

  status(request: Named): Promise<{ status: "open" | "saved"; state?: State }> {
    return this.#inTurn(request, async (context) => {
      const open = this.router.find(request.sessionId);
      if (open) return { status: "open", state: open.conversation.state };
      await readSource(context, request.sessionId);
      return { status: "saved" };
    });
  }

  /** What new or resume would answer, without opening anything. */
  async preview(request: Setup & { sessionId?: string | null }) {
    const context = await this.connected();
    await checkDirectories(context, request);
    const open = this.router.find(request.sessionId ?? "");
    const source = request.sessionId && !open ? await readSource(context, request.sessionId) : undefined;
    const cwd = open?.thread.settings.cwd ?? source?.info.cwd ?? normalized(request.cwd);
    await checkSameDirectory(request.cwd, cwd);
    if (open) return { options: open.options.list(), commands: open.commands };

    const record = recordFor(request, source?.record);
    const [configured, skills] = await Promise.all([readConfig(context, cwd), listSkills(context.codex, cwd)]);
    const params = mergeConfig<ThreadParams>(
      threadParams(context, cwd, record, configured),
      this.signIn.providers.threadParams(),
    );
    const options = await previewOptions(context, { ...params, cwd }, source);
    return { options, commands: availableCommands(skills) };
  }

  async #open(context: Context, origin: Origin, setup: Setup, call: Call, announced: () => Promise<unknown>) {
    const { problem } = context.environment;
    if (problem) throw internalError(problem);
    const open = async () => {
      await checkDirectories(context, setup);
      const cwd = origin.how === "resume" ? origin.source.info.cwd : normalized(setup.cwd);
      // With a broken config.toml Codex runs on its defaults, and would seem merely signed out.
      const configured = await readConfig(context, cwd);
      await this.signIn.require(setup._meta, call);
      return openSession(context, origin, { ...setup, cwd }, configured, this.signIn.providers.threadParams());
    };
    return this.router.add(open, announced);
  }

  async #close({ sessionId }: Named): Promise<void> {
    const open = this.router.find(sessionId);
    if (open) await this.router.close(open);
  }

  async #archive(context: Context, { sessionId }: Named): Promise<void> {
    await readSource(context, sessionId);
    await context.codex.request("thread/archive", { threadId: sessionId }).catch(ignoreIfAlreadySo);
  }

  #inTurn<Result>(request: Named, act: (context: Context) => Promise<Result>): Promise<Result> {
    this.router.refuseSubagent(request.sessionId);
    return this.#queue(request, async () => act(await this.connected()));
  }

  #queue<Result>({ sessionId }: Named, act: () => Promise<Result>): Promise<Result> {
    const result = (this.#lastRequests.get(sessionId) ?? Promise.resolve()).then(act);
    const forget = () => this.#lastRequests.get(sessionId) === settled && this.#lastRequests.delete(sessionId);
    const settled: Promise<unknown> = result.then(forget, forget);
    this.#lastRequests.set(sessionId, settled);
    return result;
  }
}

/** Codex looks for the thread only among those that the request would move. */
function ignoreIfAlreadySo(error: unknown): void {
  if (!(error instanceof RpcError && isUnknownThread(error))) throw error;
}
