import { CodexError } from "../rpc/errors.js";
import { deferred, onAbort, Serial, settlesWithin } from "../rpc/waiting.js";
import { type CodexEvent, Listeners } from "./events.js";
import type { Turn } from "./generated/protocol.js";
import type { Link } from "./link.js";
import { type LoadOptions, persist, resume } from "./loading.js";
import type { Request } from "./protocol.js";
import {
  changeToRestore,
  isInEffect,
  type OpenedThread,
  type Settings,
  type SettingsChange,
  settingsOf,
} from "./settings.js";
import { Turns } from "./turns.js";

/** Stopping a stdio MCP server takes Codex about 2.3 s. */
const UNLOAD_TIMEOUT_MS = 15_000;
/** A shared server keeps a thread loaded while another client uses it, so there the wait is short. */
const SHARED_UNLOAD_TIMEOUT_MS = 3_000;
const SETTINGS_TIMEOUT_MS = 15_000;
/** A change that alters nothing is never announced. This is the wait when that cannot be told beforehand. */
const POSSIBLE_NO_OP_MS = 1_000;

/** Keeps one thread loaded in Codex with its configuration and settings, across reloads and reconnects. */
export class Attachment {
  readonly id: string;
  readonly turns = new Turns();
  readonly listeners = new Listeners();
  settings: Settings;
  hasSubagents = false;
  #isLoaded = true;
  /** The settings to bring back, from the moment the thread is unloaded until they are back. */
  #wanted: Settings | undefined;
  #isStored: boolean;
  readonly #changes = new Serial();
  readonly #lifetime = new AbortController();

  constructor(
    private readonly link: Link,
    readonly opened: OpenedThread,
    public loadOptions: LoadOptions,
    isStored: boolean,
  ) {
    this.id = opened.thread.id;
    this.settings = settingsOf(opened);
    this.#isStored = isStored || opened.thread.ephemeral;
  }

  get lifetime(): AbortSignal {
    return this.#lifetime.signal;
  }

  get isLoaded(): boolean {
    return this.#isLoaded;
  }

  /** Sends a request once the thread is loaded, trying again to load it if recovery could not. */
  readonly request: Request = async (method, params, options) => {
    this.lifetime.throwIfAborted();
    if (this.#wanted) await this.#changes.run(() => this.#load(this.link.request));
    return this.link.request(method, params, options);
  };

  /** Takes note of one of this thread's events, and returns it as listeners should see it. */
  observe(event: CodexEvent): CodexEvent {
    if (event.method === "thread/settings/updated") this.settings = event.params.threadSettings;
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
    if (!this.#isStored) await persist(this.link.request, this.id);
    this.#isStored = true;
  }

  updateSettings(change: SettingsChange): Promise<void> {
    return this.#changes.run(async () => {
      this.lifetime.throwIfAborted();
      await this.#load(this.link.request);
      await this.#apply(this.link.request, change);
    });
  }

  /** Codex ignores new configuration for a loaded thread, so the thread must unload first. */
  reload(changed: LoadOptions): Promise<void> {
    return this.#changes.run(async () => {
      if (this.turns.active) throw new CodexError("turnActive", "A thread can be reloaded only between turns.");
      if (this.opened.thread.ephemeral)
        throw new CodexError("invalidOption", "An ephemeral thread cannot be reloaded.");
      await this.persist();
      const before = this.loadOptions;
      try {
        if (!(await this.unload())) {
          throw new CodexError("timeout", "Codex did not unload the thread. Another client may be using it.");
        }
        this.loadOptions = { ...before, ...changed };
        await this.#load(this.link.request);
      } catch (error) {
        this.loadOptions = before;
        // Should this fail as well, the next request tries again.
        await this.#load(this.link.request).catch(() => {});
        throw error;
      }
    });
  }

  /** Resumes the thread on a new connection, and returns its latest turns, newest first. */
  async restore(request: Request, turnCount: number): Promise<{ turns: Turn[]; truncated: boolean }> {
    await this.#load(request);
    if (turnCount === 0 || this.opened.thread.ephemeral) return { turns: [], truncated: false };
    const page = await request("thread/turns/list", { threadId: this.id, limit: turnCount, itemsView: "full" });
    return { turns: page.data, truncated: page.nextCursor !== null };
  }

  /** Whether Codex confirmed the unloading, which also frees the thread for other processes. */
  async unload(): Promise<boolean> {
    if (!this.#isLoaded) return true;
    const timeoutMs = this.link.ownsServer ? UNLOAD_TIMEOUT_MS : SHARED_UNLOAD_TIMEOUT_MS;
    const unloaded = await this.#expect("thread/closed", async () => {
      const { status } = await this.link.request("thread/unsubscribe", { threadId: this.id });
      return status === "notLoaded" ? undefined : timeoutMs;
    });
    this.unloaded();
    return unloaded;
  }

  end(reason: CodexError): void {
    this.#lifetime.abort(reason);
  }

  async #load(request: Request): Promise<void> {
    const wanted = this.#wanted;
    if (!wanted) return;
    if (!this.#isLoaded) {
      this.settings = settingsOf(await resume(request, { ...this.loadOptions, threadId: this.id }));
      this.#isLoaded = true;
    }
    await this.#apply(request, changeToRestore(wanted, this.settings));
    this.#wanted = undefined;
  }

  async #apply(request: Request, change: SettingsChange): Promise<void> {
    const inEffect = isInEffect(change, this.settings);
    if (Object.keys(change).length === 0) return;
    const announced = await this.#expect("thread/settings/updated", async () => {
      await request("thread/settings/update", { ...change, threadId: this.id });
      if (inEffect) return undefined;
      return inEffect === undefined ? POSSIBLE_NO_OP_MS : SETTINGS_TIMEOUT_MS;
    });
    if (!announced && inEffect === false) throw new CodexError("timeout", "Codex did not apply the new settings.");
  }

  /** Runs `act`, then waits for the event for as long as `act` says, if at all. */
  async #expect(method: CodexEvent["method"], act: () => Promise<number | undefined>): Promise<boolean> {
    const seen = deferred();
    const disposers = [
      onAbort(this.lifetime, () => seen.reject(this.lifetime.reason)),
      this.listeners.add((event) => {
        if (event.method === method) seen.resolve();
        if (event.method === "sdk/connectionLost") seen.reject(new CodexError("connectionLost", event.params.message));
      }),
    ];
    try {
      const timeoutMs = await act();
      if (timeoutMs === undefined) return true;
      if (!(await settlesWithin(seen.promise, timeoutMs))) return false;
      await seen.promise;
      return true;
    } finally {
      for (const dispose of disposers) dispose();
    }
  }
}
