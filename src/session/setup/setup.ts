import { isDeepStrictEqual } from "node:util";
import { messageOf } from "../../base/errors.js";
import { abortable, type Deferred, deferred, Serial } from "../../base/waiting.js";
import { type Rights, rightsOf, within } from "../../codex/rights/rights.js";
import { changeToRestore } from "../../codex/settings.js";
import type { Thread } from "../../codex/thread/thread.js";
import { CodexError, isDisconnection } from "../../rpc/errors.js";
import { internalError } from "../errors.js";
import { notice } from "../projection/notices.js";
import type { Notice } from "../updates.js";
import type { Work } from "../work/work.js";
import type { Load, SetupChange, Wanted } from "./wanted.js";

const WORK_KEEPS_RIGHTS = "Earlier work may still have more rights, and no turn starts until it has stopped";

export interface SetupParts {
  thread: Pick<Thread, "intendedSettings" | "on" | "updateSettings" | "settled">;
  work: Pick<Work, "isWorking" | "untilIdle" | "stop" | "holdPromptsUntil">;
  commands: {
    areRunning(): boolean;
    stop(): Promise<void>;
  };
  subagents: {
    areWorking(): boolean;
    /** Stops and unloads them. Tells whether the thread must be reloaded to forget their rights. */
    unload(): Promise<boolean>;
  };
  /** Loads the thread anew. On failure it stays as it was. */
  reload(load: Load): Promise<void>;
  store(wanted: Wanted): Promise<void>;
  onChange(): void;
  notify(notice: Notice): void;
}

/** Gives the change that a request asks for, given the setup so far. It throws if the request is invalid. */
export type SetupStep = (wanted: Wanted) => SetupChange;

/** Holds the setup that was last accepted, and moves Codex to it. Work that has more rights than that is stopped. */
export class Setup {
  #wanted: Wanted;
  /** What the thread is loaded with. */
  #loaded: Load;
  /** Set while Codex may have settings that were never accepted. Otherwise, what it announces is another client's choice. */
  #mustRestore = false;
  /** All that work may still hold: a turn keeps the rights that it began with, and a subagent those of its spawning. */
  #heldByWork: Rights[];
  /** Set while a reload waits for the work to end. */
  #postponed: Deferred<void> | undefined;
  #isClosed = false;
  readonly #serial = new Serial();

  constructor(
    private readonly parts: SetupParts,
    wanted: Wanted,
  ) {
    this.#wanted = wanted;
    this.#loaded = wanted.load;
    this.#heldByWork = [this.#rightsInEffect];
    parts.thread.on(({ method }) => {
      if (method === "thread/settings/updated" || method === "sdk/reconnectSucceeded") this.#reconcileSoon();
      else if (method === "turn/started" && this.#noteRightsInEffect()) this.#reconcileSoon();
    });
    if (parts.thread.intendedSettings !== wanted.settings) this.#reconcileSoon();
  }

  get wanted(): Wanted {
    return this.#wanted;
  }

  /**
   * Accepts all the steps or none. When it resolves, the settings are in effect and no work has more rights than they
   * give. A reload that takes nothing away waits for the running work, and prompts wait for that reload.
   */
  change(...steps: SetupStep[]): Promise<void> {
    return this.#exclusively(async () => {
      await this.#restoreOrAdoptSettings();
      const [before, rightsBefore] = [this.#wanted, this.#wantedRights];
      try {
        const wanted = await this.#tryOut(steps);
        await this.parts.store(wanted);
        this.#wanted = wanted;
        this.#mustRestore = false;
        await this.#reconcile().catch((error) => {
          if (!isSameLoad(wanted.load, this.#loaded)) throw error;
          // The settings are in effect, and going back to wider ones would help nobody.
          this.#warn(WORK_KEEPS_RIGHTS, error);
        });
      } catch (error) {
        this.#wanted = before;
        this.#mustRestore = true;
        this.#reconcileSoon();
        throw error;
      }
      await this.#publish();
      if (this.parts.work.isWorking && !within(this.#wantedRights, rightsBefore)) {
        this.parts.notify(notice("warning", "The new permissions apply from the next turn, so this one may still ask"));
      }
    });
  }

  /** Calls `start` at a moment when Codex has the accepted settings, or fails if it cannot be given them. */
  async whenInEffect<Result>(start: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    const starting = this.#serial.run(async () => {
      if (this.#mustRestore) await this.#restoreOrAdoptSettings();
      // The turn could hand work to a subagent that has kept earlier rights.
      if (this.#excess.length > 0) await this.#reconcile({ isTurnStarting: true });
      signal?.throwIfAborted();
      return { started: start() };
    });
    // The start has its own way of failing, which nobody waits for once the signal has aborted.
    starting.then(({ started }) => started).catch(() => {});
    return (await abortable(starting, signal)).started;
  }

  /** Resolves once what a failed request has left in Codex is undone, since Codex would keep it for the next load. */
  close(): Promise<void> {
    // A reload that has waited for the work also gives the model its new system prompt.
    if (this.#postponed) this.#reconcileSoon();
    return this.#serial.run(() => {
      this.#isClosed = true;
    });
  }

  get #rightsInEffect(): Rights {
    return rightsOf(this.parts.thread.intendedSettings, this.#loaded.additionalDirectories);
  }

  /** Notes that work may hold the rights that are in effect now. Tells whether that is more than it might hold before. */
  #noteRightsInEffect(): boolean {
    const rights = this.#rightsInEffect;
    return !this.#heldByWork.some((granted) => within(rights, granted)) && this.#heldByWork.push(rights) > 0;
  }

  #exclusively(task: () => Promise<void>): Promise<void> {
    return this.parts.work.holdPromptsUntil(this.#serial.run(task));
  }

  /** Only Codex can tell what a change of settings comes to, so it gets each before that is accepted. */
  async #tryOut(steps: SetupStep[]): Promise<Wanted> {
    const { thread } = this.parts;
    let wanted = this.#wanted;
    for (const step of steps) {
      const { settings: change, ...others } = step(wanted);
      if (change) {
        this.#mustRestore = true;
        await thread.updateSettings(change);
      }
      wanted = { ...wanted, ...others, settings: thread.intendedSettings };
    }
    return wanted;
  }

  /** For when no request waits for the result. */
  #reconcileSoon(): void {
    const { thread, work } = this.parts;
    void this.#exclusively(async () => {
      if (this.#isClosed) return;
      await this.#restoreOrAdoptSettings().catch(
        (error) => isDisconnection(error) || this.#warn("The session's setup is not in effect", error),
      );
      await this.#reconcile().catch((error) => {
        // Reconnecting reconciles again.
        if (isDisconnection(error)) return void work.holdPromptsUntil(thread.settled());
        if (error instanceof CodexError && error.code === "turnActive") return this.#postponeReload();
        if (isSameLoad(this.#wanted.load, this.#loaded)) return this.#warn(WORK_KEEPS_RIGHTS, error);
        // Codex has refused the reload, and every prompt would wait for it.
        this.#wanted = { ...this.#wanted, load: this.#loaded };
        this.#warn("The session kept its earlier setup", error);
      });
      await this.#publish();
    });
  }

  async #publish(): Promise<void> {
    this.parts.onChange();
    await this.parts.store(this.#wanted).catch((error) => this.#warn("The session's setup was not saved", error));
  }

  #warn(title: string, cause: unknown): void {
    this.parts.notify(notice("error", title, messageOf(cause)));
  }

  /** The rights that work may hold beyond the wanted ones. */
  get #excess(): Rights[] {
    const limit = this.#wantedRights;
    return this.#heldByWork.filter((rights) => !within(rights, limit));
  }

  get #wantedRights(): Rights {
    return rightsOf(this.#wanted.settings, this.#wanted.load.additionalDirectories);
  }

  async #restoreOrAdoptSettings(): Promise<void> {
    const { thread } = this.parts;
    if (this.#mustRestore) {
      // A change that has timed out may still land.
      await thread.settled();
      const [wanted, actual] = [this.#wanted.settings, thread.intendedSettings];
      await thread.updateSettings({
        ...changeToRestore(wanted, actual),
        ...(actual.cwd !== wanted.cwd && { cwd: wanted.cwd }),
      });
      this.#mustRestore = false;
    }
    this.#wanted = { ...this.#wanted, settings: thread.intendedSettings };
  }

  async #reconcile({ isTurnStarting = false } = {}): Promise<void> {
    const { work, subagents, reload } = this.parts;
    const { load } = this.#wanted;
    const excess = this.#excess;
    this.#postponed?.resolve();
    this.#postponed = undefined;
    if (excess.length > 0) await this.#stopWork(excess, isTurnStarting);
    const subagentsLinger = excess.length > 0 && (await subagents.unload());
    if (subagentsLinger || !isSameLoad(load, this.#loaded)) {
      if (work.isWorking && excess.length === 0) this.#postponeReload();
      else {
        await reload(load);
        this.#loaded = load;
      }
    }
    this.#heldByWork = this.#heldByWork.filter((rights) => !excess.includes(rights));
    if (!this.#mustRestore) this.#noteRightsInEffect();
  }

  async #stopWork(excess: Rights[], isTurnStarting: boolean): Promise<void> {
    const { work, commands, subagents, notify } = this.parts;
    // A command that is running asks nothing, so only its sandbox counts.
    const commandsExceed = excess.some(
      (rights) => !within({ ...rights, actsUnasked: false, leavesUnasked: false }, this.#wantedRights),
    );
    if ((work.isWorking && !isTurnStarting) || subagents.areWorking() || (commandsExceed && commands.areRunning())) {
      const advice = "It had begun with more rights than the session now has. Send a prompt to go on.";
      notify(notice("warning", "The work in progress was stopped", advice));
    }
    if (!isTurnStarting && !(await work.stop("rightsNarrowed"))) throw internalError("Codex has not stopped the work.");
    if (commandsExceed && commands.areRunning()) await commands.stop();
  }

  #postponeReload(): void {
    const { work } = this.parts;
    this.#postponed = deferred();
    const isIdle = Promise.race([work.untilIdle().then(() => true), this.#postponed.promise]);
    void work.holdPromptsUntil(isIdle.then((hasEnded) => hasEnded && this.#reconcileSoon()));
  }
}

function isSameLoad(first: Load, second: Load): boolean {
  const comparable = ({ servers, ...load }: Load) =>
    JSON.parse(JSON.stringify({ ...load, servers: servers?.declared ?? [] }));
  return first === second || isDeepStrictEqual(comparable(first), comparable(second));
}
