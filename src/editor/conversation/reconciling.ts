import type { Entry } from "./saved.js";

/** Codex's history decides what was said. Ours adds the prompts that never reached it, and how each turn ended. */
export function reconcile(ours: Entry[], theirs: Entry[]): Entry[] {
  const remaining = new Map(theirs.map((entry) => [entry.id, entry]));
  const entries: Entry[] = [];
  for (const entry of ours) {
    if (!remaining.has(entry.id)) {
      if (entry.archived || entry.state !== "completed") entries.push(entry);
      continue;
    }
    for (const [id, stored] of remaining) {
      remaining.delete(id);
      if (id !== entry.id) {
        entries.push(stored);
        continue;
      }
      const activity = entry.activity.actions > stored.activity.actions ? entry.activity : stored.activity;
      entries.push(Object.assign(entry, { answer: stored.answer, parts: stored.parts, activity }));
      break;
    }
  }
  // A prompt that is waiting for the thread to open comes after all that the thread holds.
  const isWaiting = ({ state }: Entry) => state === "queued" || state === "running";
  return [...entries.filter((entry) => !isWaiting(entry)), ...remaining.values(), ...entries.filter(isWaiting)];
}
