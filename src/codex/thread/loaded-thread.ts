import { Listeners } from "../../base/listeners.js";
import { abortable, deferred, onAbort, Serial } from "../../base/waiting.js";
import { CodexError } from "../../rpc/errors.js";
import { noAnswer } from "../../rpc/peer.js";
import { mergeConfig } from "../config.js";
import type { Connection } from "../connection/connection.js";
import type { CodexEvent, Listener } from "../events.js";
import type { TokenUsageBreakdown } from "../generated/protocol.js";
import type { Request } from "../protocol.js";
import { rightsOf, within } from "../rights/rights.js";
import {
  changeToRestore,
  isInEffect,
  type OpenedThread,
  type Settings,
  type SettingsChange,
  settingsOf,
} from "../settings.js";
import { CONFIRM_STOP_MS } from "../stop-deadline.js";
import { reloadAfterRestart } from "./after-restart.js";
import { type LoadOptions, persist, resume, UNLOAD_TIMEOUT_MS } from "./load-requests.js";
import { TurnTracker } from "./turn-tracker.js";

const SETTINGS_TIMEOUT_MS = 15_000;
/** A change that alters nothing is never announced. This is the wait when that cannot be told beforehand. */
const POSSIBLE_NO_OP_MS = 1_000;

const NO_USAGE: TokenUsageBreakdown = {
  totalTokens: 0,
  inputTokens: 0,
  cachedInputTokens: 0,
  cacheWriteInputTokens: 0,
  outputTokens: 0,
  reasoningOutputTokens: 0,
};

/** Keeps one thread loaded in Codex with its configuration and settings, across reloads and reconnects. */
export class LoadedThread {
  readonly id: string;
  readonly turns = new TurnTracker();
  readonly listeners = new Listeners<CodexEvent>();
  settings: Settings;
  hasSubagents = false;
  /** Unknown for a resumed thread until Codex reports it. */
  totalUsage: TokenUsageBreakdown | undefined;
  storing: Promise<void> | undefined;
  #pendingChanges = 0;
  #isLoaded = true;
  /** The settings to bring back, from the moment the thread is unloaded until they are back. */
  #wanted: Settings | undefined;
  #isStored: boolean;
  /** How often the server had restarted when the thread was last loaded. */
  #restartsAtLoad: number;
  readonly #changes = new Serial();
  readonly #lifetime = new AbortController();

  constructor(
    private readonly connection: Connection,
    readonly opened: OpenedThread,
    public loadOptions: LoadOptions,
    isStored: boolean,
  ) {
    this.id = opened.thread.id;
    this.settings = settingsOf(opened);
    this.#restartsAtLoad = connection.restarts;
    this.totalUsage = isStored ? undefined : NO_USAGE;
    this.#isStored = isStored || opened.thread.ephemeral;
  }

  get lifetime(): AbortSignal {
    return this.#lifetime.signal;
  }

  get isLoaded(): boolean {
    return this.#isLoaded;
  }

  /** While the thread is being loaded again, `settings` may briefly be Codex's defaults. These never are. */
  get intendedSettings(): Settings {
    return this.#wanted ?? this.settings;
  }

  on(listener: Listener): () => void {
    return this.listeners.add(listener);
  }

  /** Whether a turn started now would run with the thread's configuration and settings. */
  get isReady(): boolean {
    return this.connection.isConnected && !this.lifetime.aborted && !this.#wanted && this.#pendingChanges === 0;
  }

  /** Waits for recovery and for any change under way, and tries again to load the thread if recovery could not. */
  async ready(signal: AbortSignal | undefined): Promise<void> {
    await this.connection.ready({ signal });
    const loaded = this.#change(() => this.#load(this.connection.request));
    await abortable(loaded, signal);
    this.lifetime.throwIfAborted();
  }

  /** Takes note of one of this thread's events, and returns it as listeners should see it. */
  observe(event: CodexEvent): CodexEvent {
    if (event.method === "thread/settings/updated") this.#adopt(event.params.threadSettings);
    else if (event.method === "thread/tokenUsage/updated") this.totalUsage = event.params.tokenUsage.total;
    else if (event.method === "thread/closed" || event.method === "thread/archived") this.unloaded();
    else if (event.method === "item/started") {
      this.#isStored = true;
      this.hasSubagents ||= ["collabAgentToolCall", "subAgentActivity"].includes(event.params.item.type);
    }
    return this.turns.observe(event);
  }

  unloaded(): void {
    this.#isLoaded = false;
    this.#wanted ??= this.settings;
  }

  async persist(): Promise<void> {
    if (this.#isStored) return;
    this.storing ??= persist(this.connection.request, this.id).finally(() => {
      this.storing = undefined;
    });
    await this.storing;
    this.#isStored = true;
  }

  /** A change that has timed out may still land. Nothing overtakes it, so `ready` tells when its fate is known. */
  updateSettings(change: SettingsChange, check?: () => Promise<void>): Promise<void> {
    const { connection } = this;
    const timedOut = deferred();
    const changed = this.#change(async () => {
      if (check) await check();
      await this.#load(connection.request);
      await connection.ready();
      const patiently: Request = (method, params) => connection.request(method, params, { timeoutMs: Infinity });
      const applied = this.#apply(patiently, change);
      if (!(await connection.clock.settlesWithin(applied, connection.requestTimeoutMs))) {
        timedOut.reject(noAnswer("thread/settings/update", connection.requestTimeoutMs));
        void connection.dropIfFrozen(applied);
      }
      await applied;
    });
    return Promise.race([changed, timedOut.promise]);
  }

  /** Codex ignores new configuration for a loaded thread, so the thread must unload first. */
  reload(changed: LoadOptions, trial: LoadOptions["config"], check: () => Promise<void>): Promise<void> {
    return this.#change(async () => {
      await check();
      if (this.turns.active) throw reloadDuringTurn();
      if (this.opened.thread.ephemeral) {
        throw new CodexError("invalidOption", "An ephemeral thread cannot be reloaded.");
      }
      await this.persist();
      const before = this.loadOptions;
      try {
        if (!(await this.#unload(UNLOAD_TIMEOUT_MS))) {
          throw new CodexError("timeout", "Codex did not unload the thread. Another client may be using it.");
        }
        this.loadOptions = { ...before, ...changed };
        await this.#load(this.connection.request, trial);
      } catch (error) {
        this.loadOptions = before;
        // Should this fail as well, the next request tries again.
        await this.#load(this.connection.request).catch(() => {});
        throw error;
      }
    });
  }

  /** Resumes the thread on a new connection. */
  restore(request: Request): Promise<void> {
    return this.#load(request);
  }

  /** Unloads the thread once the changes under way are over. */
  release(): Promise<unknown> {
    // A shared server keeps a thread loaded while another client uses it, so there closing waits less.
    const timeoutMs = this.connection.ownsServer ? UNLOAD_TIMEOUT_MS : this.opened.isJoined ? 0 : CONFIRM_STOP_MS;
    return this.#change(() => Promise.allSettled([this.storing]).then(() => this.#unload(timeoutMs)));
  }

  /** Whether Codex confirmed the unloading, which also frees the thread for other processes. */
  async #unload(timeoutMs: number): Promise<boolean> {
    if (!this.#isLoaded) return true;
    const unloaded = await this.#expect(
      ({ method }) => method === "thread/closed",
      async () => {
        const { status } = await this.connection.request("thread/unsubscribe", { threadId: this.id });
        return status === "notLoaded" ? undefined : timeoutMs;
      },
    );
    this.unloaded();
    return unloaded;
  }

  end(reason: CodexError): void {
    this.#lifetime.abort(reason);
  }

  async #change<T>(task: () => Promise<T>): Promise<T> {
    this.#pendingChanges++;
    try {
      return await this.#changes.run(() => {
        this.lifetime.throwIfAborted();
        return task();
      });
    } finally {
      this.#pendingChanges--;
    }
  }

  #adopt(settings: Settings): void {
    if (settings.cwd !== this.settings.cwd) {
      const roots = settings.environments?.[0]?.runtimeWorkspaceRoots;
      this.loadOptions = { ...this.loadOptions, cwd: settings.cwd, runtimeWorkspaceRoots: roots };
    }
    this.settings = settings;
  }

  async #load(request: Request, trial?: LoadOptions["config"]): Promise<void> {
    if (!this.#wanted) return;
    // Recovery is about to do all this.
    if (request === this.connection.request) await this.connection.ready();
    const wanted = this.#wanted;
    if (!wanted) return;
    if (!this.#isLoaded) {
      // Codex would fall back to the configured sandbox, which may allow more, until the settings are back.
      const isReadOnly = wanted.sandboxPolicy.type === "readOnly" && !wanted.activePermissionProfile;
      const sandbox = isReadOnly ? "read-only" : undefined;
      const config = mergeConfig(this.loadOptions.config, trial);
      const params = { ...this.loadOptions, config, sandbox, threadId: this.id } as const;
      const { restarts } = this.connection;
      const hasRestarted = restarts !== this.#restartsAtLoad;
      const send = () => resume(request, params, this.connection);
      const opened = await (hasRestarted
        ? reloadAfterRestart(request, this.id, this.opened.isJoined === true, send)
        : send());
      this.#restartsAtLoad = restarts;
      this.settings = settingsOf(opened);
      this.#isLoaded = true;
      // What other clients have chosen meanwhile stays, unless it may be a wider default that a load has brought.
      if (opened.isJoined && within(rightsOf(this.settings), rightsOf(wanted))) {
        this.#wanted = undefined;
        return;
      }
    }
    await this.#apply(request, changeToRestore(wanted, this.settings));
    this.#wanted = undefined;
  }

  async #apply(request: Request, change: SettingsChange): Promise<void> {
    if (Object.keys(change).length === 0) return;
    const inEffect = isInEffect(change, this.settings);
    // An earlier change that was not waited for may be announced first.
    const isAnnouncement = (event: CodexEvent) =>
      event.method === "thread/settings/updated" && isInEffect(change, event.params.threadSettings) !== false;
    const announced = await this.#expect(isAnnouncement, async () => {
      await request("thread/settings/update", { ...change, threadId: this.id });
      if (inEffect) return undefined;
      return inEffect === undefined ? POSSIBLE_NO_OP_MS : SETTINGS_TIMEOUT_MS;
    });
    if (!announced && inEffect === false) throw new CodexError("timeout", "Codex did not apply the new settings.");
  }

  /** Runs `act`, then waits for the event for as long as `act` says, if at all. */
  async #expect(isExpected: (event: CodexEvent) => boolean, act: () => Promise<number | undefined>): Promise<boolean> {
    const seen = deferred();
    const disposers = [
      onAbort(this.lifetime, () => seen.reject(this.lifetime.reason)),
      this.listeners.add((event) => {
        if (isExpected(event)) seen.resolve();
        if (event.method === "sdk/connectionLost") seen.reject(new CodexError("connectionLost", event.params.message));
      }),
    ];
    try {
      const timeoutMs = await act();
      if (timeoutMs === undefined) return true;
      if (!(await this.connection.clock.settlesWithin(seen.promise, timeoutMs))) return false;
      await seen.promise;
      return true;
    } finally {
      for (const dispose of disposers) dispose();
    }
  }
}

export function reloadDuringTurn(): CodexError {
  return new CodexError("turnActive", "A thread can be reloaded only between turns.");
}
