import "./zod-config.js";
import type { Readable, Writable } from "node:stream";
import { agentProtocolRouter } from "@agentclientprotocol/sdk/experimental/v2/unstable";
import type { Log } from "../base/log.js";
import { deferred, settlesWithin } from "../base/waiting.js";
import { keyIn } from "../codex/connection/api-key.js";
import { STOP_DEADLINE_MS } from "../codex/stop-deadline.js";
import type { Backend } from "./backend.js";
import { Connection } from "./connection.js";
import { type AgentFlags, type Environment, readEnvironment } from "./settings.js";
import { v1App } from "./v1/app.js";
import { v2App } from "./v2/app.js";
import { withOneWriter } from "./wire/one-writer.js";
import { Wire } from "./wire/wire.js";

export interface ServeOptions {
  backend: Backend;
  flags: AgentFlags;
  env: NodeJS.ProcessEnv;
  log: Log;
  input: Readable;
  output: Writable;
  /** Resolves when the agent is told to leave. */
  stopped: Promise<unknown>;
  /** The process goes on after this client, so what its sessions hold here, such as ports, must be freed. */
  outlivesClient?: boolean;
  /** Told when the client has fallen so far behind that reading from Codex pauses, until `cleared`. */
  onBacklog?(cleared: Promise<void>): void;
}

/** Serves ACP until the client leaves, and resolves once all work that is not shared has ended. */
export async function serve(options: ServeOptions): Promise<void> {
  const { backend, flags, env, log, input, output, stopped } = options;
  const environment = environmentFor(env, backend.isShared);
  log.hide([environment.apiKey, backend.options.token]);
  const wire = new Wire(input, output, flags.maxFrameBytes);
  wire.output.onBacklog = (cleared) => {
    options.onBacklog?.(cleared);
    backend.pauseUntil(cleared);
  };
  const broken = deferred<unknown>();
  output.on("error", broken.resolve);

  const connection = new Connection({ backend, flags, environment, log }, wire);
  const { closed } = agentProtocolRouter()
    .withV1(withOneWriter(v1App(connection)))
    .withV2(withOneWriter(v2App(connection)))
    .connect(wire.stream);
  await Promise.race([closed, broken.promise, stopped]);

  // A private Codex ends its work as it exits, and shared work is meant to go on. Other work would go on unasked.
  if (!backend.isPrivate && !backend.isShared) {
    const own = connection.agent?.sessions.all.filter(({ session }) => !session.snapshot().isWatching) ?? [];
    await settlesWithin(Promise.allSettled(own.map(({ session }) => session.close())), STOP_DEADLINE_MS);
  }
  if (!backend.isPrivate) await settlesWithin(connection.stopsEnded(), STOP_DEADLINE_MS);
  await backend.close();
  if (options.outlivesClient && connection.agent) {
    // Only now, when nothing can reach Codex any more, and so nothing can answer a question or stop a turn.
    const { sessions } = connection.agent;
    const closing = sessions.all.map(({ session }) => sessions.close(session.id, { leavesWork: true }));
    await settlesWithin(Promise.allSettled(closing), STOP_DEADLINE_MS);
  }
  await settlesWithin(Promise.race([wire.output.written(), broken.promise]), STOP_DEADLINE_MS);
}

export function environmentFor(env: NodeJS.ProcessEnv, isShared: boolean): Environment {
  const environment = readEnvironment(env);
  if (isShared && keyIn(env, "CODEX_API_KEY")) {
    environment.problem ??=
      "CODEX_API_KEY cannot be used for shared sessions: their Codex would store the key, for all its clients. Unset it, and sign in with `codex-bridge login`.";
  }
  return environment;
}
