import { type Command, InvalidArgumentError, Option } from "commander";
import { type Flags, MAX_SECONDS, positive } from "../agent/command.js";
import { append } from "../codex-options.js";

/** The agent's flags that may also follow `serve`. Before it, all of them can be given. */
const AGENT_FLAGS = [
  "codexPath",
  "client",
  "allowHostMethods",
  "maxSessions",
  "maxFrameBytes",
  "requestTimeoutSeconds",
  "undo",
  "interactionTimeoutSeconds",
  "logLevel",
];

export function addServeCommand(program: Command): void {
  const noToken = new Option("--no-token", "ask for no token; only on loopback, and with --allow-origin");
  const noTls = new Option("--no-tls", "listen beyond loopback without encryption");
  const command = program
    .command("serve")
    .description("serve ACP over WebSocket, for browser and phone clients; its sessions are shared ones")
    .option("--listen <address>", "HOST:PORT, or a port on loopback; port 0 takes a free one", "127.0.0.1:8765")
    .option("--path <path>", "the path of the WebSocket", parsePath, "/acp")
    .option("--token-file <file>", "the token that clients must send (default: a new one, which is printed)")
    .addOption(noToken.conflicts("tokenFile"))
    .option("--allow-origin <origin>", "admit web pages of this site, such as https://example.com; repeatable", append)
    .option("--allow-host <name>", "a further name by which clients reach this machine; repeatable", append)
    .option("--tls-cert <file>", "the certificate chain for wss://, in PEM")
    .option("--tls-key <file>", "its private key, in PEM")
    .addOption(noTls.conflicts(["tlsCert", "tlsKey"]))
    .option("--max-connections <count>", "clients connected at once", positive(Number.MAX_SAFE_INTEGER, true), 64)
    .option(
      "--client-timeout-seconds <seconds>",
      "how long a client may take to answer a ping, or to read its backlog",
      positive(MAX_SECONDS),
      30,
    )
    .action(async (flags) => (await import("./serve.js")).runServer(flags, agentFlags(program, command)));
  for (const option of program.options) if (AGENT_FLAGS.includes(option.attributeName())) command.addOption(option);
}

function agentFlags(program: Command, serve: Command): Flags {
  const given = AGENT_FLAGS.filter((name) => serve.getOptionValueSource(name) === "cli");
  return { ...program.opts<Flags>(), ...Object.fromEntries(given.map((name) => [name, serve.getOptionValue(name)])) };
}

/** Gives the path as a client sends it, with spaces and accents encoded. */
function parsePath(text: string): string {
  const url = URL.parse(`ws://localhost/${text.trim().replace(/^\//, "")}`);
  if (!url || /[?#]/.test(text)) throw new InvalidArgumentError("It must be a path such as /acp, without ? or #.");
  return url.pathname;
}
