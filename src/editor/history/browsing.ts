import { writeFile } from "node:fs/promises";
import { Refusal } from "../../workspace/refusal.js";
import type { History } from "../api.js";
import { describePlace, locationOf } from "./anchor.js";
import { type Discussion, pathsOf, type Turn } from "./records.js";
import type { HistoryState } from "./state.js";
import { actionsFor, summarize } from "./status.js";
import { sectionsOf } from "./views.js";

const EXPORT_VERSION = 1;
/** A fuzzy match may skip this many characters between two of its own. */
const MAX_FUZZY_GAP = 3;

const TARGET_NAMES = { characters: "Selection", lines: "Lines", function: "Function", line: "Line" };

export function historyOf(history: HistoryState): History {
  const { store, tracker } = history;
  const syncFiles = async (discussions: Discussion[]) => {
    for (const path of new Set(discussions.flatMap((discussion) => [...pathsOf(discussion)]))) await tracker.sync(path);
  };
  const rank = ({ id, turns }: Discussion) =>
    ["running", "ready"].includes(turns.at(-1)?.state ?? "") ? 0 : store.drafts.get(id) ? 1 : 2;
  const askedAt = ({ turns, updatedAt }: Discussion) => turns.at(-1)?.createdAt ?? updatedAt;

  return {
    async list({ path, query = "", edits = false } = {}) {
      await store.refresh();
      const inScope = path === undefined ? store.all() : store.touching(history.workspace.relative(path));
      const discussions = inScope.filter((discussion) => matches(query, discussion, store.drafts.get(discussion.id)));
      await syncFiles(discussions);
      if (edits) {
        const turns = discussions.flatMap((discussion) => discussion.turns.map((turn) => ({ discussion, turn })));
        return turns
          .filter(({ turn }) => turn.edits.length > 0)
          .sort((a, b) => b.turn.createdAt - a.turn.createdAt)
          .map(({ discussion, turn }) => [summarize(history, discussion, turn)]);
      }
      return discussions
        .filter((discussion) => !store.isPassing(discussion))
        .sort((a, b) => rank(a) - rank(b) || askedAt(b) - askedAt(a))
        .map((discussion) => {
          const draft = store.drafts.get(discussion.id) ? [undefined] : [];
          return [...draft, ...discussion.turns.toReversed()].map((turn) => summarize(history, discussion, turn));
        })
        .filter((rows) => rows.length > 0);
    },

    async view(id, kind) {
      const { discussion, turn } = store.find(id);
      await syncFiles([discussion]);
      const { target } = discussion;
      const location = locationOf(target.anchor);
      const draft = store.drafts.get(discussion.id) ?? "";
      return {
        ...summarize(history, discussion, turn),
        prompt: turn?.prompt ?? draft,
        draft,
        target: location && { ...location, label: `${TARGET_NAMES[target.kind]} ${describePlace(location)}` },
        isLatest: turn === discussion.turns.at(-1),
        hasEdits: Boolean(turn?.edits.length),
        actions: actionsFor(history, discussion, turn),
        sections: turn ? sectionsOf(history, discussion, turn, kind) : [{ kind: "prose", text: draft }],
      };
    },

    async pin(id) {
      const { discussion, turn } = store.findTurn(id);
      await syncFiles([discussion]);
      discussion.resolved = false;
      await store.save(discussion, ...showOnly(discussion, turn));
    },

    async resolve(id, resolved) {
      const { discussion } = store.find(id);
      discussion.resolved = resolved;
      await store.save(discussion);
    },

    async forget(id) {
      const { discussion } = store.find(id);
      if (discussion.turns.some(({ state }) => state === "running")) {
        throw new Refusal("invalid", "That discussion is still running. Cancel it first.");
      }
      await store.forget(discussion);
    },

    async export(file) {
      await store.refresh();
      const discussions = store.all().filter(({ turns }) => turns.length > 0);
      const json = JSON.stringify({ version: EXPORT_VERSION, workspace: history.workspace.root, discussions }, null, 2);
      await writeFile(file, json, { flag: "wx", mode: 0o600 }).catch((error) => {
        throw error.code === "EEXIST" ? new Refusal("invalid", `${file} exists already. Choose another name.`) : error;
      });
    },
  };
}

/** Makes this turn's cards the discussion's visible ones, and returns the turns that this touched. */
export function showOnly({ turns }: Discussion, shown: Turn): Turn[] {
  const cardsOf = (turn: Turn) => [...turn.comments, ...turn.edits];
  const touched = turns.filter((turn) => turn === shown || cardsOf(turn).some(({ hidden }) => !hidden));
  for (const turn of touched) for (const card of cardsOf(turn)) card.hidden = turn !== shown;
  return touched;
}

/** Each word must occur, give or take accents, case and a few letters left out. */
function matches(query: string, discussion: Discussion, draft = ""): boolean {
  const words = folded(query).split(/\s+/).filter(Boolean);
  if (words.length === 0) return true;
  const texts = discussion.turns.flatMap((turn) => [
    turn.prompt,
    turn.answer,
    turn.anchor.original.first,
    ...turn.comments.map(({ message }) => message),
  ]);
  const text = folded([...pathsOf(discussion), draft, ...texts].join("\n"));
  return words.every((word) => text.includes(word) || holdsLoosely(text, word));
}

function holdsLoosely(text: string, word: string): boolean {
  let ends: number[] = [];
  for (let at = text.indexOf(word.charAt(0)); at !== -1; at = text.indexOf(word.charAt(0), at + 1)) ends.push(at);
  for (const letter of word.slice(1).split("")) {
    const next = new Set<number>();
    for (const end of ends) {
      for (let at = end + 1; at <= end + 1 + MAX_FUZZY_GAP && /\S/.test(text.charAt(at)); at++)
        if (text[at] === letter) next.add(at);
    }
    ends = [...next];
  }
  return ends.length > 0;
}

function folded(text: string): string {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}
