import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import * as z from "zod";
import { messageOf } from "../../base/errors.js";
import { isRecord } from "../../base/json.js";
import type { Log } from "../../base/log.js";
import { Serial } from "../../base/waiting.js";
import { connect } from "../../codex/client.js";
import type { Account } from "../../codex/generated/protocol.js";
import type { CodexClient } from "../../session/codex-client.js";
import { invalidChoice, SIGN_IN_ADVICE, signInNeeded } from "../../session/errors.js";
import type { Backend } from "../backend.js";
import type { Client, IncomingRequest } from "../client.js";
import { parseParams } from "../errors.js";
import { type AgentFlags, type Environment, UNATTENDED_TIMEOUT_SECONDS } from "../settings.js";
import { signInWithChatGpt } from "./chatgpt.js";
import { AUTH_ALIASES, authMethods } from "./methods.js";
import type { Providers } from "./providers.js";

const IN_MEMORY_CREDENTIALS = ["-c", 'cli_auth_credentials_store="ephemeral"'];
const zKey = z.object({ apiKey: z.string().trim().nullish() }).nullish();

interface LoginRequest {
  methodId: string;
  _meta?: Record<string, unknown> | null;
}

interface SignInParts {
  backend: Backend;
  client: Client;
  flags: AgentFlags;
  environment: Environment;
  log: Log;
  isIdle(): boolean;
}

/** Signs Codex in and out, and tells the client where that stands. */
export class SignIn {
  /** A key from the environment. Codex holds it in memory only, so each new Codex process must be given it. */
  #keyInMemory: string | undefined;
  #isInMemory = false;
  #lastStatus: string | undefined;
  readonly #changes = new Serial();

  constructor(
    private readonly parts: SignInParts,
    readonly providers: Providers,
  ) {}

  async login(request: LoginRequest, incoming: IncomingRequest, isFromEnvironment = false): Promise<void> {
    const methodId = AUTH_ALIASES.get(request.methodId) ?? request.methodId;
    const offered = authMethods(this.parts.client.features, this.parts.environment, this.parts.backend.isRemote).filter(
      (method) => !method.terminalArgs,
    );
    // The operator may choose a gateway for a client that knows of none.
    if (!offered.some(({ id }) => id === methodId) && !(isFromEnvironment && methodId === "gateway")) {
      throw invalidChoice(
        "sign-in method",
        request.methodId,
        offered.map(({ id }) => id),
      );
    }
    await this.#changes.run(async () => {
      if (methodId === "gateway") return this.providers.useGateway(request._meta?.gateway, "_meta.gateway");
      if (methodId === "api-key") await this.#useKey(request, isFromEnvironment);
      else await this.#useChatGpt(methodId === "chat-gpt" ? "chatgpt" : "chatgptDeviceCode", incoming);
      this.providers.useConfigured();
    });
    await this.publishStatus();
  }

  async logout(): Promise<void> {
    await this.#changes.run(async () => {
      // Only the sign-in in effect ends. A login that is stored beneath a gateway or a key from the environment stays.
      if (this.providers.gateway) return this.providers.useConfigured();
      this.#keyInMemory = undefined;
      await (await this.#codex()).request("account/logout");
    });
    await this.publishStatus();
  }

  /** Fails unless a session could reach its model. Codex itself would start one, and fail only at the first turn. */
  async require(meta: Record<string, unknown> | null | undefined, incoming: IncomingRequest): Promise<void> {
    const { environment } = this.parts;
    const namesProvider = isRecord(meta?.codex) && isRecord(meta.codex.thread) && meta.codex.thread.modelProvider;
    if (namesProvider || (await this.#read()).state !== "unauthenticated") return;
    if (environment.defaultAuthRequest) return this.login(environment.defaultAuthRequest, incoming, true);
    if (!(await this.#changes.run(() => this.#takeUpStoredSignIn()))) {
      throw signInNeeded(`Codex is not signed in. ${SIGN_IN_ADVICE}`);
    }
    await this.publishStatus();
  }

  async status(): Promise<acp.AuthStatusResponse> {
    return this.#read().catch(() => ({ state: "unknown" }));
  }

  async publishStatus(): Promise<void> {
    const status = await this.status();
    const json = JSON.stringify(status);
    if (json !== this.#lastStatus) this.parts.client.notify("auth/status_update", status);
    this.#lastStatus = json;
  }

  /** After Codex has been lost: resolves when its successor is signed in as it was. */
  async restore(): Promise<void> {
    const apiKey = this.#keyInMemory;
    if (!apiKey) return;
    await (await this.#codex()).request("account/login/start", { type: "apiKey", apiKey });
  }

  #codex(): Promise<CodexClient> {
    return this.parts.backend.codex();
  }

  async #read(): Promise<acp.AuthStatusResponse> {
    const { gateway } = this.providers;
    if (gateway)
      return { state: "authenticated", accounts: [{ label: gateway.providerName ?? "Gateway", active: true }] };
    const { account, requiresOpenaiAuth } = await (await this.#codex()).request("account/read", {});
    if (account) return { state: "authenticated", accounts: [describeAccount(account)] };
    const provider = chosenProvider(this.parts.environment) ?? "openai";
    return { state: requiresOpenaiAuth && provider === "openai" ? "unauthenticated" : "not_required" };
  }

  /** Codex reads stored credentials only at its start, so it misses a sign-in in a terminal. A new one can tell. */
  async #takeUpStoredSignIn(): Promise<boolean> {
    if ((await this.#read()).state !== "unauthenticated") return true;
    if (!this.parts.backend.isPrivate || !this.parts.isIdle()) return false;
    await using probe = await connect(this.parts.backend.options);
    if (!(await probe.request("account/read", {})).account) return false;
    await this.#restart(false);
    return true;
  }

  async #useKey({ _meta }: LoginRequest, isFromEnvironment: boolean): Promise<void> {
    const given = parseParams(zKey, _meta?.["api-key"], "_meta.api-key")?.apiKey;
    const apiKey = given || this.parts.environment.apiKey;
    // Some editors ask for this method on every start, however the user has signed in and whatever the provider needs.
    const { state } = await this.#read();
    if (
      !given &&
      (apiKey ? state === "not_required" && !chosenProvider(this.parts.environment) : state !== "unauthenticated")
    )
      return;
    if (!apiKey) {
      throw signInNeeded(
        "No API key was given. Set CODEX_API_KEY or OPENAI_API_KEY, or choose another way to sign in.",
      );
    }
    this.parts.log.hide([apiKey]);
    const staysInMemory = isFromEnvironment || !given || apiKey === this.parts.environment.apiKey;
    if (staysInMemory && !this.parts.backend.isPrivate) {
      throw signInNeeded(
        "A shared Codex would store the key from this environment, for all its clients. Sign in where it runs.",
      );
    }
    await this.#keepCredentials(staysInMemory);
    await (await this.#codex()).request("account/login/start", { type: "apiKey", apiKey }).catch((error) => {
      throw signInNeeded(`Signing in failed: ${messageOf(error)}`);
    });
    this.#keyInMemory = staysInMemory ? apiKey : undefined;
  }

  async #useChatGpt(type: "chatgpt" | "chatgptDeviceCode", incoming: IncomingRequest): Promise<void> {
    await this.#keepCredentials(false);
    const { account } = await (await this.#codex()).request("account/read", {});
    if (account?.type !== "chatgpt")
      await signInWithChatGpt(
        await this.#codex(),
        this.parts.client,
        type,
        incoming,
        this.parts.flags.interactionTimeoutSeconds ?? UNATTENDED_TIMEOUT_SECONDS,
      );
  }

  /** Codex decides at its start where credentials go, so a change takes a restart. */
  async #keepCredentials(inMemory: boolean): Promise<void> {
    if (inMemory !== this.#isInMemory) await this.#restart(inMemory);
  }

  async #restart(inMemory: boolean): Promise<void> {
    const { args = [] } = this.parts.backend.options;
    this.#keyInMemory = undefined;
    await (await this.#codex()).restart({ args: inMemory ? [...args, ...IN_MEMORY_CREDENTIALS] : args });
    this.#isInMemory = inMemory;
  }
}

/** The provider that the environment puts in place of the configured one. Codex's account check knows nothing of it. */
function chosenProvider(environment: Environment): unknown {
  return environment.modelProvider ?? environment.config?.model_provider;
}

function describeAccount(account: Account): acp.AuthAccount {
  if (account.type !== "chatgpt") return { label: account.type === "apiKey" ? "API key" : account.type, active: true };
  return {
    label: `ChatGPT (${account.planType})`,
    email: account.email,
    organization: account.workspaceName,
    active: true,
  };
}
