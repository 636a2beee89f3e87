import { quote } from "shell-quote";
import { mergeConfig } from "../codex/config.js";
import { refusalOf } from "../codex/errors.js";
import type { JsonValue } from "../codex/generated/protocol.js";
import type { OpenOptions } from "../session/open-session.js";
import type { SharingOptions } from "../session/sharing.js";
import type { Notice } from "../session/updates.js";
import { codexCommand } from "../workspace/codex-command.js";
import type { Backend } from "./backend.js";

export const JOINED_IN_DAEMON: Notice = {
  type: "notice",
  severity: "warning",
  title: "This session is open in Codex's daemon, and was joined there",
  description: "It uses the daemon's sign-in, and its work goes on when you leave.",
};

const IN_DAEMON: SharingOptions = {
  outlivesSubscribers: true,
  terminalCommand: (id) => `${codexCommand()} resume ${id}`,
};

export function sharingOf({ isPrivate, isShared, options: { url, token } }: Backend): SharingOptions | undefined {
  if (isPrivate) return undefined;
  if (url === undefined) return IN_DAEMON;
  // A query may hold a secret.
  const flags = [
    "--remote",
    url.trim().replace(/\?.*/s, ""),
    ...(token ? ["--remote-auth-token-env", "CODEX_CONNECT_TOKEN"] : []),
  ];
  return {
    outlivesSubscribers: isShared,
    terminalCommand: (id) => `${codexCommand()} ${quote(["resume", ...flags, id])}`.replaceAll("\\:", ":"),
  };
}

/** If a private Codex could not load a session because the daemon has it open: what it takes to join it there. */
export async function joinInDaemon(
  failure: unknown,
  backend: Backend,
  { sessionId, cwd }: { sessionId: string; cwd: string },
  config: OpenOptions["config"],
): Promise<Pick<OpenOptions, "codex" | "sharing" | "config">> {
  const codex = refusalOf(failure) === "threadLocked" ? await backend.daemon() : undefined;
  const held = await codex?.request("thread/read", { threadId: sessionId });
  if (!codex || held?.thread.status.type === "notLoaded") throw failure;
  // The daemon knows nothing of this agent's -c and --profile, which may ask for fewer rights.
  const { layers } = await (await backend.codex()).request("config/read", { cwd, includeLayers: true });
  const flags = (layers ?? [])
    .filter(({ name }) => name.type === "sessionFlags")
    .map((layer) => layer.config as Record<string, JsonValue>);
  const { cli_auth_credentials_store: _, ...merged } = mergeConfig(...flags.reverse(), config);
  return { codex, sharing: IN_DAEMON, config: merged };
}
