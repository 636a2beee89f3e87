import * as z from "zod";
import { AcpClient } from "../../acp-client/client.js";
import { AgentError, SIGN_IN_NEEDED } from "../../acp-client/errors.js";
import type { SessionUpdate } from "../../acp-client/messages.js";
import type { Child } from "../../base/child.js";
import { DEFAULT_MAX_FRAME_BYTES } from "../../rpc/lines.js";
import { readPermissionRequest } from "./acp-permission.js";
import { AcpTurn } from "./acp-turn.js";
import { type Driver, type Observer, type SessionStart, SignedOutError } from "./driver.js";
import { CLAUDE_SESSION_META, claudeRetry, claudeWholeMessage, describeRetry } from "./retries.js";

const HTTP_UNAUTHORIZED = 401;

const ProviderError = z.object({ error: z.object({ message: z.string() }) });

/** Runs a job in an ACP agent. */
export class AcpDriver extends AcpClient implements Driver {
  #turn: AcpTurn | undefined;
  readonly #stopped = new AbortController();

  constructor(
    child: Child,
    private readonly observer: Observer,
  ) {
    super(child, DEFAULT_MAX_FRAME_BYTES);
  }

  override async open({ cwd, resume, signInMethod }: SessionStart): Promise<void> {
    const open = () => super.open({ cwd, resume, meta: CLAUDE_SESSION_META });
    await open()
      .catch(async (error) => {
        if (!signInMethod || !(error instanceof AgentError && error.code === SIGN_IN_NEEDED)) throw error;
        await this.authenticate(signInMethod);
        return open();
      })
      .catch(rethrowReadable);
  }

  async prompt(text: string): Promise<string> {
    const turn = new AcpTurn(this.observer);
    this.#turn = turn;
    const { stopReason, error } = await Promise.race([this.runTurn(text), turn.failure.promise]).catch(rethrowReadable);
    if (error) rethrowReadable(new AgentError(error));
    if (stopReason !== "end_turn") throw new Error(`it stopped early (${stopReason})`);
    return turn.answer.text;
  }

  stop(): Promise<unknown> {
    this.#stopped.abort();
    return this.cancelTurn();
  }

  protected observe(update: SessionUpdate, isOwn: boolean): void {
    if (isOwn) this.#turn?.observe(update);
  }

  protected override observeExtension(method: string, params: unknown): void {
    const whole = claudeWholeMessage(method, params);
    if (whole) this.#turn?.answer.confirm(whole);
    const retry = claudeRetry(method, params);
    if (!retry) return;
    this.observer.waiting(describeRetry(retry));
    // Its first retry renews a token. After that it would send a refused key again, for minutes.
    if (retry.status === HTTP_UNAUTHORIZED && retry.attempt > 1) {
      this.#turn?.failure.reject(new SignedOutError(`HTTP ${HTTP_UNAUTHORIZED}`));
    }
  }

  /** Never an "always" option: that would outlast the job in the agent's own settings. */
  protected async choose(received: unknown, withdrawn: AbortSignal): Promise<string | undefined> {
    const { request, allowOnce, rejectOnce } = readPermissionRequest(received, (id) => this.#turn?.kindOf(id));
    const over = AbortSignal.any([withdrawn, this.#stopped.signal]);
    const isGranted = allowOnce !== undefined && !over.aborted && (await this.observer.permits(request, over));
    return isGranted && !over.aborted ? allowOnce : rejectOnce;
  }
}

/** Gemini passes on its provider's failure as it came: the HTTP status as the code, and the body as the message. */
function rethrowReadable(error: unknown): never {
  if (!(error instanceof AgentError)) throw error;
  const message = providerMessage(error.message);
  const isSignedOut =
    error.code === SIGN_IN_NEEDED || error.code === HTTP_UNAUTHORIZED || /API key not valid/.test(message);
  throw isSignedOut ? new SignedOutError(message) : new Error(message);
}

function providerMessage(text: string): string {
  try {
    return providerMessage(ProviderError.parse([JSON.parse(text)].flat()[0]).error.message);
  } catch {
    return text;
  }
}
