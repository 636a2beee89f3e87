import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import type { CodexEvent } from "../../codex/events.js";
import { AccountLimits } from "../../session/usage/account-limits.js";
import type { Allowance } from "../../session/usage/allowance.js";
import type { Backend } from "../backend.js";
import type { Client } from "../client.js";

/** Tells the client how much of the account's limits is used. */
export class Quota {
  #lastSent = JSON.stringify(statusOf([]));

  constructor(
    private readonly backend: Backend,
    private readonly client: Client,
  ) {}

  async status(): Promise<acp.QuotaStatusResponse> {
    this.client.features.quota = true;
    const status = statusOf(await AccountLimits.of(await this.backend.codex()).read());
    this.#lastSent = JSON.stringify(status);
    return status;
  }

  observe({ method }: CodexEvent): void {
    if (method === "account/rateLimits/updated" || method === "account/updated") this.#publish().catch(() => {});
  }

  async #publish(): Promise<void> {
    const status = statusOf(AccountLimits.of(await this.backend.codex()).known);
    const json = JSON.stringify(status);
    if (json !== this.#lastSent) this.client.notify("quota/status_update", status);
    this.#lastSent = json;
  }
}

function statusOf(allowances: Allowance[]): acp.QuotaStatusResponse {
  const pools = allowances.map(({ id, name, meters }) => ({
    poolId: id,
    label: name ?? "Plan usage",
    state: meters.some(({ status }) => status === "exceeded") ? "exhausted" : "available",
    meters,
  }));
  return { pools };
}
