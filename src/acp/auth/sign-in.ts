import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import * as z from "zod";
import { messageOf } from "../../base/errors.js";
import { isRecord } from "../../base/json.js";
import { Serial } from "../../base/waiting.js";
import { connect } from "../../codex/client.js";
import type { Account } from "../../codex/generated/protocol.js";
import type { Backend } from "../backend.js";
import type { Context } from "../context.js";
import { invalidChoice, parseParams, signInNeeded } from "../errors.js";
import { SIGN_IN_ADVICE } from "./advice.js";
import { signInWithChatGpt } from "./chatgpt.js";
import { AUTH_ALIASES, authMethods } from "./methods.js";
import type { Providers } from "./providers.js";

const IN_MEMORY_CREDENTIALS = ["-c", 'cli_auth_credentials_store="ephemeral"'];
const zKey = z.object({ apiKey: z.string().trim().nullish() }).nullish();

interface LoginRequest {
  methodId: string;
  _meta?: Record<string, unknown> | null;
}

type Call = Parameters<typeof signInWithChatGpt>[2];

/** Signs Codex in and out, and tells the client where that stands. */
export class SignIn {
  /** A key from the environment. Codex holds it in memory only, so each new Codex process must be given it. */
  #keyInMemory: string | undefined;
  #isInMemory = false;
  #lastStatus: string | undefined;
  readonly #changes = new Serial();

  constructor(
    private readonly connected: () => Promise<Context>,
    private readonly backend: Backend,
    readonly providers: Providers,
    private readonly isIdle: () => boolean,
  ) {}

  async login(request: LoginRequest, call: Call, isFromEnvironment = false): Promise<void> {
    const context = await this.connected();
    const methodId = AUTH_ALIASES.get(request.methodId) ?? request.methodId;
    const offered = authMethods(context.client.features, context.environment, context.isRemote).filter(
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
      if (methodId === "api-key") await this.#useKey(context, request, isFromEnvironment);
      else await this.#useChatGpt(context, methodId === "chat-gpt" ? "chatgpt" : "chatgptDeviceCode", call);
      this.providers.useConfigured();
    });
    await this.publishStatus();
  }

  async logout(): Promise<void> {
    const context = await this.connected();
    await this.#changes.run(async () => {
      // Only the sign-in in effect ends. A login that is stored beneath a gateway or a key from the environment stays.
      if (this.providers.gateway) return this.providers.useConfigured();
      this.#keyInMemory = undefined;
      await context.codex.request("account/logout");
    });
    await this.publishStatus();
  }

  /** Fails unless a session could reach its model. Codex itself would start one, and fail only at the first turn. */
  async require(meta: Record<string, unknown> | null | undefined, call: Call): Promise<void> {
    const { environment } = await this.connected();
    const namesProvider = isRecord(meta?.codex) && isRecord(meta.codex.thread) && meta.codex.thread.modelProvider;
    if (namesProvider || (await this.#read()).state !== "unauthenticated") return;
    if (environment.defaultAuthRequest) return this.login(environment.defaultAuthRequest, call, true);
    if (!(await this.#changes.run(() => this.#takeUpStoredSignIn()))) {
      throw signInNeeded(`Codex is not signed in. ${SIGN_IN_ADVICE}`);
    }
    await this.publishStatus();
  }

  async status(): Promise<acp.AuthStatusResponse> {
    return this.#read().catch(() => ({ state: "unknown" }));
  }

  async publishStatus(): Promise<void> {
    const [{ client }, status] = await Promise.all([this.connected(), this.status()]);
    const json = JSON.stringify(status);
    if (json !== this.#lastStatus) client.notify("auth/status_update", status);
    this.#lastStatus = json;
  }

  /** After Codex has been lost: resolves when its successor is signed in as it was. */
  async restore(): Promise<void> {
    const apiKey = this.#keyInMemory;
    if (!apiKey) return;
    const { codex } = await this.connected();
    await codex.request("account/login/start", { type: "apiKey", apiKey });
  }

  async #read(): Promise<acp.AuthStatusResponse> {
    const { gateway } = this.providers;
    if (gateway)
      return { state: "authenticated", accounts: [{ label: gateway.providerName ?? "Gateway", active: true }] };
    const context = await this.connected();
    const { account, requiresOpenaiAuth } = await context.codex.request("account/read", {});
    if (account) return { state: "authenticated", accounts: [describeAccount(account)] };
    const provider = chosenProvider(context) ?? "openai";
    return { state: requiresOpenaiAuth && provider === "openai" ? "unauthenticated" : "not_required" };
  }

  /** Codex reads stored credentials only at its start, so it misses a sign-in in a terminal. A new one can tell. */
  async #takeUpStoredSignIn(): Promise<boolean> {
    const context = await this.connected();
    if ((await this.#read()).state !== "unauthenticated") return true;
    if (context.isRemote || !this.isIdle()) return false;
    await using probe = await connect(this.backend.options);
    if (!(await probe.request("account/read", {})).account) return false;
    await this.#restart(context, false);
    return true;
  }

  async #useKey(context: Context, { _meta }: LoginRequest, isFromEnvironment: boolean): Promise<void> {
    const given = parseParams(zKey, _meta?.["api-key"], "_meta.api-key")?.apiKey;
    const apiKey = given || context.environment.apiKey;
    // Some editors ask for this method on every start, however the user has signed in and whatever the provider needs.
    const { state } = await this.#read();
    if (!given && (apiKey ? state === "not_required" && !chosenProvider(context) : state !== "unauthenticated")) return;
    if (!apiKey) {
      throw signInNeeded(
        "No API key was given. Set CODEX_API_KEY or OPENAI_API_KEY, or choose another way to sign in.",
      );
    }
    context.log.hide([apiKey]);
    const staysInMemory = isFromEnvironment || !given || apiKey === context.environment.apiKey;
    if (staysInMemory && context.isRemote) {
      throw signInNeeded("A Codex behind --connect would store the key from this environment. Sign in where it runs.");
    }
    await this.#keepCredentials(context, staysInMemory);
    await context.codex.request("account/login/start", { type: "apiKey", apiKey }).catch((error) => {
      throw signInNeeded(`Signing in failed: ${messageOf(error)}`);
    });
    this.#keyInMemory = staysInMemory ? apiKey : undefined;
  }

  async #useChatGpt(context: Context, type: "chatgpt" | "chatgptDeviceCode", call: Call): Promise<void> {
    await this.#keepCredentials(context, false);
    const { account } = await context.codex.request("account/read", {});
    if (account?.type !== "chatgpt") await signInWithChatGpt(context, type, call);
  }

  /** Codex decides at its start where credentials go, so a change takes a restart. */
  async #keepCredentials(context: Context, inMemory: boolean): Promise<void> {
    if (inMemory !== this.#isInMemory) await this.#restart(context, inMemory);
  }

  async #restart({ codex }: Context, inMemory: boolean): Promise<void> {
    const { args = [] } = this.backend.options;
    this.#keyInMemory = undefined;
    await codex.restart({ args: inMemory ? [...args, ...IN_MEMORY_CREDENTIALS] : args });
    this.#isInMemory = inMemory;
  }
}

/** The provider that the environment puts in place of the configured one. Codex's account check knows nothing of it. */
function chosenProvider({ environment }: Context): unknown {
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
