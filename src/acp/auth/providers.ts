import * as z from "zod";
import { isRecord } from "../../base/json.js";
import type { Log } from "../../base/log.js";
import { refusalOf } from "../../codex/errors.js";
import type { LoadOptions } from "../../codex/thread/load-requests.js";
import type { CodexClient } from "../../session/codex-client.js";
import { invalidParams, quote, signInNeeded } from "../../session/errors.js";
import { parseParams } from "../errors.js";

/** The one provider that ACP clients see: wherever Codex sends its model requests. */
const PROVIDER_ID = "openai";
/** The provider that Codex knows a client's gateway as. */
const GATEWAY_ID = "codex-bridge-gateway";
const GATEWAY_ADVICE = "This session uses a gateway. Set one with the gateway sign-in or providers/set.";
const OPENAI_URL = "https://api.openai.com/v1";

const zGateway = z.object({
  baseUrl: z.url({ protocol: /^https?$/ }),
  headers: z.record(z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/), z.string().regex(/^[^\r\n\0]*$/)).nullish(),
  providerName: z.string().nullish(),
});

/** Where sessions opened from now on send their model requests. Nothing of it is written to disk. */
export class Providers {
  #route: z.infer<typeof zGateway> | "configured" | "disabled" = "configured";

  constructor(
    private readonly defaultProvider: string | undefined,
    private readonly log: Log,
  ) {}

  get gateway() {
    return typeof this.#route === "object" ? this.#route : undefined;
  }

  useGateway(gateway: unknown, subject: string): void {
    this.#route = parseParams(zGateway, gateway, subject);
    this.log.hide(Object.values(this.#route.headers ?? {}));
  }

  useConfigured(): void {
    this.#route = "configured";
  }

  set({ providerId, apiType, ...gateway }: { providerId: string; apiType: string }): void {
    if (providerId !== PROVIDER_ID)
      throw invalidParams(`The only provider is "${PROVIDER_ID}", not ${quote(providerId)}.`);
    if (apiType !== "openai") throw invalidParams(`Codex speaks only the "openai" protocol, not ${quote(apiType)}.`);
    this.useGateway(gateway, "params");
  }

  disable({ providerId }: { providerId: string }): void {
    if (providerId === PROVIDER_ID) this.#route = "disabled";
  }

  async list(codex: CodexClient) {
    const baseUrl =
      this.#route === "disabled" ? undefined : (this.gateway?.baseUrl ?? (await this.#configuredUrl(codex)));
    const current = baseUrl === undefined ? null : { apiType: "openai", baseUrl: withoutSecrets(baseUrl) };
    return { providers: [{ providerId: PROVIDER_ID, supported: ["openai"], required: false, current }] };
  }

  /** Fails if the way to a session's provider has been withdrawn. Its thread would go on using it. */
  require(modelProvider?: string): void {
    if (this.#route === "disabled") throw signInNeeded("The model provider is disabled. Set it with providers/set.");
    if (modelProvider === GATEWAY_ID && !this.gateway) throw signInNeeded(GATEWAY_ADVICE);
  }

  /** The provider that a session will use, unless it is the configured one. A gateway is set anew by a sign-in. */
  chosenFor(storedProvider: string | undefined): string | undefined {
    return this.defaultProvider ?? (storedProvider === GATEWAY_ID ? undefined : storedProvider);
  }

  threadParams(): LoadOptions {
    this.require();
    if (!this.gateway) return { modelProvider: this.defaultProvider };
    const { baseUrl, headers, providerName } = this.gateway;
    const provider = {
      name: providerName ?? "Gateway",
      base_url: baseUrl,
      wire_api: "responses",
      http_headers: headers ?? {},
    };
    return { modelProvider: GATEWAY_ID, config: { model_providers: { [GATEWAY_ID]: provider } } };
  }

  async #configuredUrl(codex: CodexClient): Promise<string> {
    const { config } = await codex.request("config/read", {});
    const id = this.defaultProvider ?? config.model_provider ?? PROVIDER_ID;
    const provider = isRecord(config.model_providers) ? config.model_providers[id] : undefined;
    return String((isRecord(provider) ? provider.base_url : config.openai_base_url) ?? OPENAI_URL);
  }
}

/** Throws what opening a session failed with, in better words if all that it lacks is its gateway. */
export function withGatewayAdvice(error: unknown, modelProvider: string | undefined): never {
  throw refusalOf(error) === "unknownProvider" && modelProvider === GATEWAY_ID ? signInNeeded(GATEWAY_ADVICE) : error;
}

function withoutSecrets(url: string): string {
  return url.replace(/(?<=:\/\/)[^/]*@/, "").replace(/[?#].*/s, "");
}
