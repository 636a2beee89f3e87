import { settlesWithin } from "../../base/waiting.js";
import type { Content } from "../../session/updates.js";
import type { Core } from "../core.js";
import { tagged } from "../inline/prompt.js";

/** A busy editor costs the prompt its context, not its turn. */
const CONTEXT_WAIT_MS = 1_000;
const MAX_NAMED_UNSAVED = 50;

const ADDED_BY_US = /^(<(editor_context|earlier_conversation|editor_notes)>|Attached: .*\n```)/;

/** What the model is told beside the user's words. `recap` is what the thread has not seen of an archived conversation. */
export async function contextFor(core: Core, { shell, recap }: { shell: boolean; recap: string }): Promise<string> {
  const asking = whereUserIs(core).catch(() => undefined);
  const place = (await settlesWithin(asking, CONTEXT_WAIT_MS)) ? await asking : undefined;
  const notes = [...core.notes].join("\n");
  core.notes.clear();
  const facts = { ...(shell && { shell }), ...place };
  return [
    Object.keys(facts).length > 0 && tagged("editor_context", JSON.stringify(facts)),
    notes && tagged("editor_notes", notes),
    recap && tagged("earlier_conversation", recap),
  ]
    .filter(Boolean)
    .join("\n");
}

/** The user's own words in a stored prompt. */
export function promptIn(content: Content[]): string {
  const texts = content.flatMap((block) => (block.type === "text" ? block.text : []));
  return texts
    .filter((text) => !ADDED_BY_US.test(text))
    .join("\n")
    .trimEnd();
}

async function whereUserIs({ host, buffers }: Core) {
  const [{ active }, unsavedPaths] = await Promise.all([host.state(), host.unsavedPaths()]);
  const path = active && (await buffers.admittedName(active.path));
  const names = await Promise.all(unsavedPaths.slice(0, MAX_NAMED_UNSAVED).map((one) => buffers.admittedName(one)));
  const unsaved = names.filter(Boolean);
  return {
    ...(path && { path, cursor: active.cursor, selection: active.selection }),
    ...(unsaved.length > 0 && { unsaved }),
  };
}
