import { printable } from "../../base/printable.js";
import { connect } from "../../codex/client.js";
import { daemonUrl, isDaemonRunning } from "../../codex/connection/daemon.js";
import { type Activity, type SessionSummary, summarizeSessions } from "../../session/session-states.js";
import { type CodexFlags, connectOptions } from "../codex-flags.js";

const STATES: Record<Activity, string> = {
  waiting: "waiting for you",
  running: "running",
  idle: "idle",
  elsewhere: "open, not shared",
};

interface ListFlags {
  all?: boolean;
  limit: number;
  json?: boolean;
}

/** Only the daemon knows what its sessions are doing. It is not started for this, since none would then be running. */
export async function listSessions({ all, limit, json }: ListFlags, codexFlags: CodexFlags): Promise<void> {
  const launch = connectOptions(codexFlags);
  const server = (await isDaemonRunning(launch)) ? { url: daemonUrl(launch) } : launch;
  await using codex = await connect({ ...server, experimental: true });
  // One more tells whether the list is cut.
  const found = await summarizeSessions(codex, all ? undefined : process.cwd(), limit + 1);
  const sessions = found.slice(0, limit);
  if (json) console.log(JSON.stringify(sessions, null, 2));
  else if (sessions.length > 0) console.log(table(sessions, all));
  else console.log(all ? "There are no sessions." : "This folder has no sessions. --all lists those of every folder.");
  if (found.length > limit) console.error(`These are the latest ${limit}. --limit lists more.`);
}

function table(sessions: SessionSummary[], withFolder: boolean | undefined): string {
  const rows = [
    ["SESSION", "STATE", "UPDATED", ...(withFolder ? ["FOLDER"] : []), "TITLE"],
    ...sessions.map(({ sessionId, state, updatedAt, cwd, title }) => {
      // Swedish is the locale that writes local time as 2026-01-31 14:05.
      const updated = new Date(updatedAt).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" });
      return [sessionId, STATES[state], updated, ...(withFolder ? [cwd] : []), title ?? ""];
    }),
  ].map((cells) => cells.map((cell) => printable(cell).replace(/[\n\t]/g, " ")));
  const widths = rows.reduce(
    (widest, cells) => cells.map((cell, column) => Math.max(cell.length, widest[column] ?? 0)),
    [0],
  );
  return rows
    .map((cells) =>
      cells
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}
