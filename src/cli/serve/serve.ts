import { Backend, type BackendOptions } from "../../acp/backend.js";
import { Listener, type ListenOptions } from "../../acp/listener/listener.js";
import { environmentFor, serve } from "../../acp/serve.js";
import type { AgentFlags } from "../../acp/settings.js";
import { messageOf } from "../../base/errors.js";
import { Log } from "../../base/log.js";
import { backendOptions, type Flags, signInInvocation, stopSignal } from "../agent/command.js";
import { howToConnect } from "./how-to-connect.js";
import { isLoopback, listenOptions, type ServeFlags } from "./listen-options.js";

const LISTEN_FAILURES: Record<string, string> = {
  EADDRINUSE: "another program uses that port",
  EADDRNOTAVAIL: "this machine does not have that address",
  EACCES: "this user may not use that port",
  ENOTFOUND: "that name is unknown",
};

/** Serves ACP over WebSocket until a signal. Each client gets an agent and a connection to Codex of its own. */
export async function runServer(serveFlags: ServeFlags, flags: Flags): Promise<void> {
  const options = listenOptions(serveFlags, flags.maxFrameBytes);
  const log = new Log(flags.logLevel, process.env.APP_SERVER_LOGS?.trim());
  const codex = backendOptions({ ...flags, shared: true }, log);
  // A browser on this machine is of no use to a client on another.
  const env = isLoopback(options.host) ? process.env : { ...process.env, NO_BROWSER: "1" };
  const { problem } = environmentFor(env, true);
  if (problem) throw new Error(problem);
  const agentFlags: AgentFlags = {
    ...flags,
    // A person answers, perhaps hours later, so an approval does not expire.
    client: flags.client ?? "editor",
    editorFiles: undefined,
    invocation: signInInvocation(flags),
  };

  const common = { flags: agentFlags, env, log, outlivesClient: true };
  const listener = new Listener(options, log, ({ input, output, onBacklog }, stopped) =>
    serve({ ...common, backend: new Backend(codex), input, output, onBacklog, stopped }),
  );
  const port = await listen(listener, options);
  await checkCodex(codex);
  const stopped = stopSignal();
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  console.log(howToConnect({ ...options, port }, serveFlags.tokenFile));

  await stopped;
  await listener.close();
  process.exit();
}

function listen(listener: Listener, { host, port }: ListenOptions): Promise<number> {
  return listener.start().catch((error: NodeJS.ErrnoException) => {
    const cause = LISTEN_FAILURES[error.code ?? ""] ?? messageOf(error);
    throw new Error(`Cannot listen on ${host}:${port}: ${cause}. Choose another address with --listen.`);
  });
}

/** Starts the daemon now, so that a failure shows in this terminal and not later on a phone. */
async function checkCodex(options: BackendOptions): Promise<void> {
  const backend = new Backend(options);
  await backend.codex();
  await backend.close();
}
