import { unlessOverdue } from "../../codex/account.js";
import type { CodexEvent } from "../../codex/events.js";
import type { RateLimitSnapshot } from "../../codex/generated/protocol.js";
import type { CodexClient } from "../codex-client.js";
import { type Allowance, allowanceOf, MAIN_ALLOWANCE } from "./allowance.js";

/** An account has a few. Their ids come from the provider, so the number is bounded here. */
const MAX_ALLOWANCES = 64;

const instances = new WeakMap<CodexClient, AccountLimits>();

/** What one Codex has told of its account's limits. */
export class AccountLimits {
  readonly #snapshots = new Map<string, RateLimitSnapshot>();

  private constructor(private readonly codex: CodexClient) {
    codex.on((event) => this.#observe(event));
  }

  /** It learns from the answers of the model from the first call on. */
  static of(codex: CodexClient): AccountLimits {
    const limits = instances.get(codex) ?? new AccountLimits(codex);
    instances.set(codex, limits);
    return limits;
  }

  /** The plan's own allowance comes first. */
  get known(): Allowance[] {
    const all = [...this.#snapshots.values()].map(allowanceOf).filter(({ meters }) => meters.length > 0);
    return all.sort((first, second) => Number(second.id === MAIN_ALLOWANCE) - Number(first.id === MAIN_ALLOWANCE));
  }

  /** Asks OpenAI, which answers only for a ChatGPT sign-in. Without a prompt answer, what is known stands. */
  async read(): Promise<Allowance[]> {
    const asked = this.codex.request("account/rateLimits/read", { excludeResetCreditDetails: true });
    const read = await unlessOverdue(this.codex, asked).catch(() => undefined);
    if (read) {
      this.#snapshots.clear();
      for (const snapshot of [read.rateLimits, ...Object.values(read.rateLimitsByLimitId ?? {})]) this.#merge(snapshot);
    }
    return this.known;
  }

  #observe({ method, params }: CodexEvent): void {
    if (method === "account/rateLimits/updated") this.#merge(params.rateLimits);
    else if (method === "account/updated") this.#snapshots.clear();
  }

  /** An update is sparse: a null leaves the earlier value. */
  #merge(update: RateLimitSnapshot | undefined): void {
    const id = update?.limitId ?? MAIN_ALLOWANCE;
    const earlier = this.#snapshots.get(id);
    if (!update || (!earlier && this.#snapshots.size >= MAX_ALLOWANCES)) return;
    const given = Object.fromEntries(Object.entries(update).filter(([, value]) => value !== null));
    this.#snapshots.set(id, { ...(earlier ?? update), ...given });
  }
}
