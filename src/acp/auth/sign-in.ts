import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import * as z from "zod";
import { messageOf } from "../../base/errors.js";
import type { Log } from "../../base/log.js";
import { Serial } from "../../base/waiting.js";
import { checkSignIn, describeSignedOut, type SignInState } from "../../codex/account.js";
import { connect } from "../../codex/client.js";
import { turnFailureOf } from "../../codex/errors.js";
import type { CodexEvent } from "../../codex/events.js";
import type { Account } from "../../codex/generated/protocol.js";
import type { CodexClient } from "../../session/codex-client.js";
import { invalidChoice, SIGN_IN_ADVICE, signInNeeded } from "../../session/errors.js";
import type { Backend } from "../backend.js";
import { type Client, type IncomingRequest, takesStatusPushes } from "../client.js";
import { parseParams } from "../errors.js";
import { type AgentFlags, type Environment, UNATTENDED_TIMEOUT_SECONDS } from "../settings.js";
import { signInWithChatGpt } from "./chatgpt.js";
import { GATEWAY, type Identity, identityOf } from "./identity.js";
import { AUTH_ALIASES, authMethods } from "./methods.js";
import type { Providers } from "./providers.js";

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
  /** A key from the environment, which Codex holds in memory only. */
  #keyInMemory: string | undefined;
  /** Whether Codex was started for such a key. It then ignores the stored sign-in, even after a logout. */
  #isInMemory: boolean;
  /** Whether OpenAI has refused the latest turn's credentials. Codex may still call itself signed in. */
  #wasRefused = false;
  #lastStatus: string | undefined;
  #lastIdentity: string | undefined;
  readonly #changes = new Serial();

  constructor(
    private readonly parts: SignInParts,
    readonly providers: Providers,
  ) {
    this.#keyInMemory = (parts.backend.isPrivate && parts.backend.options.apiKey) || undefined;
    this.#isInMemory = this.#keyInMemory !== undefined;
  }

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

  /**
   * Returns the sign-in, or nothing with a gateway. It fails if Codex is signed out: Codex itself would start a session,
   * and fail only at the first turn.
   */
  async require(incoming: IncomingRequest): Promise<SignInState | undefined> {
    if (this.providers.gateway) return undefined;
    const signIn = await this.#check();
    if (signIn.state !== "signedOut") return signIn;
    const { defaultAuthRequest } = this.parts.environment;
    if (defaultAuthRequest) await this.login(defaultAuthRequest, incoming, true);
    else if (await this.#changes.run(() => this.#takeUpStoredSignIn())) await this.publishStatus();
    else throw signInNeeded(`${describeSignedOut(signIn)} ${SIGN_IN_ADVICE}`);
    return this.providers.gateway ? undefined : checkSignIn(await this.#codex());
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

  observe({ method, params }: CodexEvent): void {
    if (method === "account/updated") void this.publishStatus();
    else if (method === "turn/completed")
      this.#wasRefused = ["unauthorized", "leftWorkspace"].includes(turnFailureOf(params.turn.error));
  }

  #codex(): Promise<CodexClient> {
    return this.parts.backend.codex();
  }

  async #check(): Promise<SignInState> {
    const signIn = await checkSignIn(await this.#codex());
    const isOpenAi = !this.providers.gateway && (chosenProvider(this.parts.environment) ?? "openai") === "openai";
    this.#pushIdentity(isOpenAi ? identityOf(signIn) : GATEWAY);
    return signIn;
  }

  #pushIdentity(authStatus: Identity | undefined): void {
    const json = JSON.stringify(authStatus);
    if (!authStatus || json === this.#lastIdentity || !takesStatusPushes(this.parts.client)) return;
    this.#lastIdentity = json;
    this.parts.client.notify("_auth/status_update", { authStatus });
  }

  async #read(): Promise<acp.AuthStatusResponse> {
    const { gateway } = this.providers;
    if (gateway) {
      this.#pushIdentity(GATEWAY);
      return { state: "authenticated", accounts: [{ label: gateway.providerName ?? "Gateway", active: true }] };
    }
    const signIn = await this.#check();
    if (signIn.state === "signedIn") return { state: "authenticated", accounts: [describeAccount(signIn.account)] };
    if (signIn.state === "unknown") return signIn;
    const provider = chosenProvider(this.parts.environment) ?? "openai";
    return { state: signIn.state === "signedOut" && provider === "openai" ? "unauthenticated" : "not_required" };
  }

  /** Codex reads stored credentials only at its start, so it misses a sign-in in a terminal. A new one can tell. */
  async #takeUpStoredSignIn(): Promise<boolean> {
    const { backend, isIdle } = this.parts;
    if (this.providers.gateway || (await checkSignIn(await this.#codex())).state !== "signedOut") return true;
    if (!backend.isPrivate || !isIdle()) return false;
    await using probe = await connect({ ...backend.options, apiKey: null });
    if ((await checkSignIn(probe)).state !== "signedIn") return false;
    await this.#restart();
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
    try {
      if (!staysInMemory) {
        if (this.#isInMemory) await this.#restart();
        await (await this.#codex()).request("account/login/start", { type: "apiKey", apiKey });
      } else if (apiKey !== this.#keyInMemory) await this.#restart(apiKey);
    } catch (error) {
      throw signInNeeded(`Signing in failed: ${messageOf(error)}`);
    }
  }

  async #useChatGpt(type: "chatgpt" | "chatgptDeviceCode", incoming: IncomingRequest): Promise<void> {
    if (this.#isInMemory) await this.#restart();
    const codex = await this.#codex();
    // Some editors ask for this on every start.
    if (!this.#wasRefused && isChatGpt(await checkSignIn(codex))) return;
    const seconds = this.parts.flags.interactionTimeoutSeconds ?? UNATTENDED_TIMEOUT_SECONDS;
    await signInWithChatGpt(codex, this.parts.client, type, incoming, seconds);
    this.#wasRefused = false;
  }

  /** Codex decides at its start where credentials go. Without a key, it uses the stored sign-in. */
  async #restart(apiKey?: string): Promise<void> {
    await (await this.#codex()).restart({ apiKey: apiKey ?? null });
    this.#keyInMemory = apiKey;
    this.#isInMemory = apiKey !== undefined;
  }
}

/** The provider that the environment puts in place of the configured one. Codex's account check knows nothing of it. */
function chosenProvider(environment: Environment): unknown {
  return environment.modelProvider ?? environment.config?.model_provider;
}

/** Only the check of a ChatGPT sign-in calls OpenAI, so no other can be in an unknown state. */
function isChatGpt(signIn: SignInState): boolean {
  return signIn.state === "unknown" || (signIn.state === "signedIn" && signIn.account.type === "chatgpt");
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
