import { abortable } from "../../base/waiting.js";
import { CodexError } from "../../rpc/errors.js";
import { type AnswerFormat, answerFormat } from "../answer-format.js";
import { ignoring } from "../errors.js";
import type { Turn } from "../generated/protocol.js";
import { answerOf, answerParts } from "../items/answer.js";
import { appliedPatches } from "../items/patches.js";
import { checkNames } from "../option-names.js";
import type { Schema } from "../schema.js";
import { type SubscribeOptions, type Subscription, subscribe } from "../subscription.js";
import type { LoadedThread } from "./loaded-thread.js";
import type { WaitOptions } from "./options.js";
import type { TurnControl } from "./turn-control.js";
import type { TurnLog } from "./turn-log.js";
import { type PartialResult, TurnFailedError, type TurnResult } from "./turn-result.js";
import type { TurnHandle } from "./turn-tracker.js";

/** One turn, during and after its run. Any number of callers can read it, and only `interrupt` stops it. */
export class RunningTurn<Result = TurnResult> implements TurnHandle {
  readonly id: string;
  /** The turn's final state. It never rejects: losing Codex gives a `failed` turn. */
  readonly ended: Promise<Turn>;
  readonly #loaded: LoadedThread;
  readonly #control: TurnControl;
  readonly #log: TurnLog;
  readonly #tracked: TurnHandle;
  #format: AnswerFormat | undefined;
  #status: Turn["status"] = "inProgress";

  /** @internal */
  constructor(tracked: TurnHandle, log: TurnLog, loaded: LoadedThread, control: TurnControl) {
    this.id = tracked.id;
    this.ended = tracked.ended;
    this.#tracked = tracked;
    this.#log = log;
    this.#loaded = loaded;
    this.#control = control;
    void this.ended.then((turn) => {
      this.#status = turn.status;
      // A review that was joined half way ends under another id than the one that it was known by.
      if (!log.turn) log.add({ method: "sdk/turnSettled", params: { threadId: loaded.id, turn } });
    });
  }

  /** What the turn has done so far, whatever has become of it. */
  get partial(): PartialResult {
    const { items, usage, turn } = this.#log;
    const status = turn?.status ?? this.#status;
    const patches = appliedPatches(this.#log.itemsForPatches, this.#loaded.settings.cwd);
    return { turnId: this.id, status, text: answerOf(items, status === "completed"), items, patches, usage };
  }

  /** The turn's events from its start to its end. The deltas from before this call come as one for each item. */
  events(options?: SubscribeOptions): Subscription {
    return subscribe(this.#log, options);
  }

  /** Waits for the end, and gives what `run` would. Aborting stops the wait, not the turn. */
  result<Output>(options: WaitOptions & { schema: Schema<Output> }): Promise<TurnResult & { output: Output }>;
  result(options?: WaitOptions): Promise<Result>;
  async result(options: WaitOptions & { schema?: Schema } = {}): Promise<unknown> {
    checkNames("result", options, ["signal", "schema"]);
    const { signal, schema } = options;
    const format = schema ? answerFormat(schema) : this.#format;
    const result = await abortable(this.#result(), signal);
    if (!format) return result;
    // The error's `cause` is the result, so that an answer that was paid for is not lost.
    if (result.status === "interrupted") {
      throw new CodexError("invalidOutput", "The turn was interrupted before it answered.", { cause: result });
    }
    return { ...result, output: await format.parse(answerParts(result.items, true), result) };
  }

  /** Stops this turn, as `thread.interrupt` does, but never a later one. */
  interrupt({ signal }: WaitOptions = {}): Promise<void> {
    const isActive = this.#loaded.turns.active === this.#tracked;
    return abortable(isActive ? this.#control.interrupt() : this.#control.stopped(), signal);
  }

  /** @internal */
  expect(format: AnswerFormat | undefined): this {
    this.#format = format;
    return this;
  }

  /**
   * Reads from history the items that this client has missed.
   * @internal
   */
  async catchUp(): Promise<void> {
    const { id, lifetime, isLoaded, opened } = this.#loaded;
    if (lifetime.aborted || !isLoaded || opened.thread.ephemeral) return;
    this.#log.fillGap(id, (await this.#control.storedItems(this.id).catch(ignoring("unavailable"))) ?? []);
  }

  async #result(): Promise<TurnResult> {
    const turn = await this.ended;
    if (turn.status === "interrupted") await this.#control.stopped();
    const changes = await this.#control.changesOf(this.#tracked);
    if (this.#log.hasGap) {
      // The failure matters more than the items before it.
      await this.catchUp().catch((error) => turn.status === "failed" || Promise.reject(error));
    }
    const partial = { ...this.partial, ...(changes && { changes }) };
    if (turn.status === "failed") throw new TurnFailedError(turn, partial);
    return { ...partial, status: turn.status === "completed" ? "completed" : "interrupted" };
  }
}
