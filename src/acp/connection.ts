import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import { invalidParams, invalidRequest } from "../session/errors.js";
import { Agent, type AgentOptions } from "./agent.js";
import { type AuthMethod, authMethods } from "./auth/methods.js";
import { type Client, type IncomingRequest, takesStatusPushes } from "./client.js";
import type { ClientProfile } from "./client-profiles.js";
import { toRequestError } from "./errors.js";
import { describeExtension } from "./extensions/pass-through.js";
import type { Wire } from "./wire/wire.js";

/** The SDK's view of the client, as far as both versions agree on it. */
interface SdkClient {
  request(method: string, params: object, options: acp.SendRequestOptions): Promise<unknown>;
}

interface SdkRequest<Params> {
  method: string;
  params: Params;
  signal: AbortSignal;
  client: { readonly requestId: unknown };
}

interface Greeting {
  authMethods: AuthMethod[];
  capabilitiesMeta: Record<string, unknown>;
  /** Announces `_auth/status_update`. The two versions have it in different places. */
  authMeta: Record<string, unknown> | undefined;
}

/** One client's connection, from before it has initialized, in either version of ACP. */
export class Connection {
  agent: Agent | undefined;
  readonly #stops = new Set<Promise<unknown>>();
  #hasServed = false;
  #profile: ClientProfile | undefined;

  constructor(
    readonly options: AgentOptions,
    readonly wire: Wire,
  ) {}

  /** Takes on the client, without waiting for Codex: some editors hide an error in `initialize`. */
  initialize(describeClient: () => Client, requestId: unknown): Greeting {
    const { backend, flags, environment } = this.options;
    try {
      const client = describeClient();
      if (this.#hasServed) throw invalidRequest("initialize can be repeated only before any other request.");
      if (backend.options.capabilities?.requestAttestation && !client.features.codex?.serverRequests) {
        throw invalidParams(
          "--backend-capabilities asks for attestation, which needs serverRequests: true in _meta.codex.",
        );
      }
      this.#profile = client.profile;
      this.agent = new Agent(this.options, client);
      const pushes = takesStatusPushes(client);
      // Reading the status also pushes it.
      if (pushes) void this.wire.responded(requestId).then(() => this.agent?.signIn.status());
      return {
        authMethods: authMethods(client.features, environment, backend.isRemote),
        capabilitiesMeta: { codex: describeExtension(flags) },
        authMeta: pushes ? { authStatus: {} } : undefined,
      };
    } catch (error) {
      throw toRequestError(error);
    }
  }

  /** Makes an SDK handler, which turns whatever `handle` throws into an ACP error without secrets. */
  readonly handler =
    <Params, Result>(handle: (agent: Agent, params: Params, incoming: IncomingRequest) => Result | Promise<Result>) =>
    async ({ method, params, signal, client: { requestId } }: SdkRequest<Params>): Promise<Result> => {
      const { log } = this.options;
      this.#hasServed = true;
      this.options.backend.wake();
      log.write("debug", `Request ${method}`);
      try {
        if (!this.agent) throw invalidRequest("The first request must be initialize.");
        return await handle(this.agent, params, { requestId, signal, responded: () => this.wire.responded(requestId) });
      } catch (thrown) {
        const error = toRequestError(thrown, this.agent?.client.features.quota);
        error.message = log.redact(error.message);
        if (this.#profile?.printsErrorData) error.data = undefined;
        log.write(error.code === -32603 && !signal.aborted ? "error" : "info", `${method} failed: ${error.message}`);
        throw error;
      }
    };

  /** Notes a stop of work. It takes several requests to Codex, and the client may leave before the last is sent. */
  stopping(stop: Promise<void>): Promise<void> {
    this.#stops.add(stop);
    return stop.finally(() => this.#stops.delete(stop));
  }

  stopsEnded(): Promise<unknown> {
    return Promise.allSettled(this.#stops);
  }

  messaging(sdkClient: object): Pick<Client, "request" | "notify" | "written"> {
    const { output } = this.wire;
    return {
      request: (method, params, cancellationSignal) =>
        (sdkClient as SdkClient).request(method, params, { cancellationSignal, stopWaitingOnCancel: true }),
      notify: (method, params) => output.notify(method, params),
      written: () => output.written(),
    };
  }
}
