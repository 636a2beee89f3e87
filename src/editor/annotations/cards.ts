import type { Annotations, Card } from "../api.js";
import type { Core } from "../core.js";
import type { Anchor } from "../history/anchor.js";
import { type Discussion, pathsOf, type Turn } from "../history/records.js";
import { editStatus, isUndone, turnStatus } from "../history/status.js";

export const ANNOTATION_LINK = "codex-bridge://annotation/";

const MARKERS: Partial<Record<Turn["state"], Card["kind"]>> = {
  running: "working",
  ready: "ready",
  answered: "ready",
  handoff: "ready",
  cancelled: "stopped",
  failed: "stopped",
};

export function annotationsOf(core: Core): Annotations {
  const { store, tracker, workspace } = core;
  const cards = async (input: string) => {
    const path = workspace.relative(input);
    await tracker.sync(path);
    return cardsIn(core, path);
  };
  const all = async () => {
    const shown = store
      .all()
      .filter(({ resolved }) => !resolved)
      .flatMap(({ turns }) => turns);
    const paths = new Set(
      shown
        .flatMap((turn) => [turn, ...turn.comments])
        .filter(({ hidden }) => !hidden)
        .map(({ anchor }) => anchor.path),
    );
    const found: Card[] = [];
    for (const path of [...paths].sort()) found.push(...(await cards(path)));
    return found.filter(({ kind }) => kind === "comment" || kind === "ready");
  };
  return {
    cards,
    all,
    find: (idOrLink) => findCard(core, idOrLink.replace(ANNOTATION_LINK, "")),

    async step({ path: input, line, card, direction, overlapping, results }) {
      const path = results ? (core.buffers.nameOf(input) ?? "") : workspace.relative(input);
      const stops = results
        ? (await all()).filter((stop) => stop.kind === "ready" || stop.path === path)
        : (await cards(path)).filter(({ kind }) => kind === "comment");
      const here = stops.filter((stop) => stop.path === path && stop.start <= line && line <= stop.end);
      const current = here.find(({ id }) => id === card) ?? (overlapping ? here[0] : undefined);
      const among = overlapping ? stops.filter(({ group }) => group === current?.group) : stops;
      if (current) return among.at((among.indexOf(current) + direction) % among.length);
      if (direction === 1)
        return among.find((to) => (to.path === path ? to.start >= line : to.path > path)) ?? among[0];
      return among.findLast((to) => (to.path === path ? to.start <= line : to.path < path)) ?? among.at(-1);
    },

    async dismiss(ids) {
      const dismissed: string[] = [];
      for (const discussion of store.all()) {
        const visible = cardsOf(core, discussion).filter(({ id }) => ids.includes(id));
        for (const turn of discussion.turns) {
          const parts = [turn, ...turn.comments, ...turn.edits].filter(({ id }) =>
            visible.some((card) => card.id === id),
          );
          for (const part of parts) part.hidden = true;
          dismissed.push(...parts.map(({ id }) => id));
          if (parts.length > 0) await store.save(discussion, turn);
        }
      }
      return dismissed;
    },
  };
}

export async function findCard(core: Core, id: string): Promise<Card | undefined> {
  const owner = core.store
    .all()
    .find(({ turns }) => turns.some(({ comments, edits }) => [...comments, ...edits].some((part) => part.id === id)));
  if (!owner) return undefined;
  for (const path of pathsOf(owner)) await core.tracker.sync(path);
  return cardsOf(core, owner).find((card) => card.id === id);
}

/** The file's visible cards, from the top. */
export function cardsIn(core: Core, path: string): Card[] {
  const cards = core.store
    .touching(path)
    .flatMap((discussion) => cardsOf(core, discussion))
    .filter((card) => card.path === path)
    .sort((a, b) => a.start - b.start);
  let [group, groupEnd] = [0, -1];
  for (const card of cards) {
    if (card.kind !== "comment") continue;
    if (card.start > groupEnd) group++;
    groupEnd = Math.max(groupEnd, card.end);
    card.group = group;
  }
  return cards;
}

function cardsOf(core: Core, discussion: Discussion): Card[] {
  if (discussion.resolved) return [];
  const cards: Card[] = [];
  const add = (id: string, kind: Card["kind"], text: string, anchor: Anchor, turn?: Turn) => {
    const { path, start, end, state } = anchor;
    if (state === "detached") return;
    const origin = turn?.origin ?? "inline";
    cards.push({
      id,
      kind,
      text,
      path,
      start,
      end,
      origin,
      discussion: discussion.id,
      turn: turn?.id,
      outdated: state === "changed",
    });
  };
  const latest = discussion.turns.at(-1);
  const marker = latest?.origin === "inline" && !latest.hidden && MARKERS[latest.state];
  if (marker) add(latest.id, marker, turnStatus(core, latest), latest.anchor, latest);
  if (core.store.drafts.get(discussion.id)) add(discussion.id, "draft", "Draft", discussion.target.anchor);
  for (const turn of discussion.turns) {
    const shown = turn.edits.filter(({ hidden }) => !hidden);
    const standing = shown.filter((edit) => !isUndone(core, edit));
    // The comments that came with an edit are about its new lines.
    if (shown.length > 0 && standing.length === 0) continue;
    for (const { id, message, anchor, hidden } of turn.comments) if (!hidden) add(id, "comment", message, anchor, turn);
    for (const edit of standing) add(edit.id, "edit", editStatus(core, edit), edit.anchor, turn);
  }
  return cards;
}
