import { createHash } from "node:crypto";
import { isAbsolute } from "node:path";
import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import { messageOf } from "../base/errors.js";
import type { Log } from "../base/log.js";
import type { Thread as ThreadInfo } from "../codex/generated/protocol.js";
import type { CodexClient } from "./codex-client.js";
import { invalidChoice, invalidParams, quote } from "./errors.js";
import type { SessionRecord, SessionRecords } from "./records.js";
import { titleOf } from "./title.js";

const SESSIONS_PER_PAGE = 25;

/** Codex lists either archived threads or the others, so `include` goes through one list and then the other. */
const LISTS = new Map([
  ["exclude", [false]],
  ["include", [false, true]],
  ["only", [true]],
]);

type Position = [list: number, cursor: string | null];

interface Sources {
  codex: CodexClient;
  records: SessionRecords;
  log: Log;
}

export async function listSessions(sources: Sources, request: acp.ListSessionsRequest) {
  const { cwd, cursor } = request;
  const filter = request.archived ?? "exclude";
  const lists = LISTS.get(filter);
  if (!lists) throw invalidChoice("archived filter", filter, [...LISTS.keys()]);
  if (typeof cwd === "string" && !isAbsolute(cwd))
    throw invalidParams(`The directory ${quote(cwd)} must be an absolute path.`);

  const query = JSON.stringify([cwd ?? null, filter]);
  const sessions: acp.SessionInfo[] = [];
  let position: Position = typeof cursor === "string" ? decodeCursor(cursor, query) : [0, null];
  // Deleted sessions leave gaps, so a page of ours may take several of Codex's.
  while (position[0] < lists.length && sessions.length < SESSIONS_PER_PAGE) {
    const archived = lists[position[0]] === true;
    const page = await sources.codex.request("thread/list", {
      cwd,
      archived,
      cursor: position[1],
      limit: SESSIONS_PER_PAGE,
      sortKey: "updated_at",
      // An empty list means every provider.
      modelProviders: [],
      sourceKinds: ["cli", "vscode", "appServer"],
    });
    sessions.push(...(await Promise.all(page.data.map((thread) => describe(sources, thread, archived)))).flat());
    position = page.nextCursor ? [position[0], page.nextCursor] : [position[0] + 1, null];
  }
  return { sessions, nextCursor: position[0] < lists.length ? encodeCursor(position, query) : undefined };
}

async function describe({ records, log }: Sources, thread: ThreadInfo, archived: boolean): Promise<acp.SessionInfo[]> {
  // One damaged record must not hide every session. Resuming its own session reports it.
  const { deleted, additionalDirectories } = await records.read(thread.id).catch((error): SessionRecord => {
    log.write("warn", messageOf(error));
    return {};
  });
  if (deleted || thread.parentThreadId) return [];
  const updatedAt = new Date(thread.updatedAt * 1000).toISOString();
  return [
    { sessionId: thread.id, cwd: thread.cwd, additionalDirectories, title: titleOf(thread), updatedAt, archived },
  ];
}

/** The checksum ties a cursor to its query. It needs no secret, so a cursor still works in the next process. */
function encodeCursor(position: Position, query: string): string {
  const payload = Buffer.from(JSON.stringify(position)).toString("base64url");
  return `${payload}.${checksum(payload, query)}`;
}

function decodeCursor(cursor: string, query: string): Position {
  const [payload = ""] = cursor.split(".");
  if (cursor !== `${payload}.${checksum(payload, query)}`) {
    throw invalidParams(`The cursor ${quote(cursor)} was not issued for this list.`);
  }
  return JSON.parse(Buffer.from(payload, "base64url").toString());
}

function checksum(payload: string, query: string): string {
  return createHash("sha256").update(`${payload}${query}`).digest("base64url").slice(0, 16);
}
