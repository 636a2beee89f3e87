import { deferred } from "../../base/waiting.js";
import type { UserInput } from "../../codex/generated/protocol.js";
import type { TurnOptions } from "../../codex/thread/thread.js";
import { requestCancelled } from "../errors.js";
import type { Outcome } from "../outcome.js";
import type { Content } from "../updates.js";

export interface TurnTask {
  type: "turn";
  input: UserInput[];
  options?: TurnOptions | undefined;
  /** What must be done before the turn starts. Such a prompt never steers another turn. */
  prepare?(): Promise<void>;
}

/** A slash command. It may return an answer to show. */
export interface CommandTask {
  type: "command";
  /** What the user typed. It is empty for a command that the session has started by itself. */
  content: Content[];
  endsGoal?: boolean;
  /** It also stops a turn that another client has started, for which an editor may show no Stop button. */
  stopsAll?: boolean;
  run(signal: AbortSignal): Promise<string | undefined>;
}

export type Task = TurnTask | CommandTask;

/** A prompt from receipt to its end. */
export class Prompt {
  readonly #accepted = deferred<"started" | "steered">();
  readonly #inserted = deferred();
  readonly #ended = deferred<Outcome>();
  /** Codex has the prompt. A steered one is inserted only when the running tool call ends. */
  readonly accepted = this.#accepted.promise;
  readonly inserted = this.#inserted.promise;
  readonly ended = this.#ended.promise;
  isInserted = false;

  constructor(
    readonly messageId: string,
    readonly task: Task,
  ) {}

  accept(how: "started" | "steered"): void {
    this.#accepted.resolve(how);
  }

  insert(): void {
    this.accept("started");
    this.isInserted = true;
    this.#inserted.resolve();
  }

  /** The first outcome stands. A prompt that was not inserted by then never will be. */
  end(outcome: Outcome): void {
    this.#ended.resolve(outcome);
    if (this.isInserted) return;
    const dropped = requestCancelled("The prompt was dropped before it entered the conversation.");
    for (const stage of [this.#accepted, this.#inserted])
      stage.reject(outcome.stopReason === "error" ? outcome.error : dropped);
  }
}
