import { ignoring } from "../../codex/errors.js";
import type { CodexEvent } from "../../codex/events.js";
import type { Thread as ThreadInfo, ThreadItem, Turn } from "../../codex/generated/protocol.js";
import { collect } from "../../codex/paging.js";
import type { OpenedThread } from "../../codex/settings.js";
import { loadedDescendants } from "../../codex/thread/tree.js";
import type { CodexClient } from "../codex-client.js";

/** Makes a resume tell of the running turn as it is at the moment of subscribing, with its unfinished items. */
export const LATEST_TURN = { limit: 1, itemsView: "full" } as const;

/** A timeline knows twice as many of the items that a replay has shown, so none is shown twice. */
const MAX_FINISHED_ITEMS = 512;

/** What one thread was doing when this client joined it. */
export interface RunningWork {
  info: ThreadInfo;
  /** Those that earlier turns have left running. */
  backgroundCommands: ThreadItem[];
  /** The events that have brought its turn to where it is, if one is running. */
  missed: CodexEvent[];
}

/**
 * The work of a joined thread and of its subagents, parents first. It subscribes to those, since a new client hears
 * nothing from them, not even their approvals.
 */
export async function joinRunningWork(codex: CodexClient, root: OpenedThread): Promise<RunningWork[]> {
  const join = async (threadId: string) => {
    const params = { threadId, excludeTurns: true, initialTurnsPage: LATEST_TURN };
    const joined = await codex.request("thread/resume", params).catch(ignoring("unknownThread", "threadClosing"));
    return joined ? workOf(codex, joined) : [];
  };
  const subagents = await loadedDescendants(codex.request.bind(codex), root.thread.id);
  // Ids grow with time, and a parent is older than its child.
  return (await Promise.all([workOf(codex, root), ...subagents.sort().map(join)])).flat();
}

async function workOf(codex: CodexClient, { thread: info, initialTurnsPage }: OpenedThread): Promise<RunningWork> {
  const turn = initialTurnsPage?.data.find(({ status }) => status === "inProgress");
  const terminals = await collect(codex.list("thread/backgroundTerminals/list", { threadId: info.id }));
  const backgroundCommands = terminals
    .filter(({ itemId }) => !turn?.items.some(({ id }) => id === itemId))
    .map(({ itemId: id, command, cwd, processId }) => {
      const unknown = { commandActions: [], aggregatedOutput: null, exitCode: null };
      return { type: "commandExecution", status: "inProgress", id, command, cwd, processId, ...unknown };
    });
  return {
    info,
    backgroundCommands: backgroundCommands as unknown as ThreadItem[],
    missed: turn ? eventsOf(info.id, turn) : [],
  };
}

function eventsOf(threadId: string, turn: Turn): CodexEvent[] {
  const isRunning = (item: ThreadItem) => "status" in item && item.status === "inProgress";
  const items = turn.items.filter((item, index) => isRunning(item) || index >= turn.items.length - MAX_FINISHED_ITEMS);
  return [
    { method: "turn/started", params: { threadId, turn } },
    ...items.map((item) => ({
      method: isRunning(item) ? "item/started" : "item/completed",
      params: { threadId, turnId: turn.id, item },
    })),
  ] as CodexEvent[];
}
