import * as z from "zod";
import { defineTool, type Tool } from "../../codex/thread/tools.js";
import { Refusal } from "../../workspace/refusal.js";
import { MAX_FILE_BYTES } from "../../workspace/text.js";
import { annotationsOf } from "../annotations/cards.js";
import type { Core } from "../core.js";
import { EDITOR_ACTIONS } from "../host.js";
import { abridge } from "../text/document.js";
import { type Range, textIn } from "../text/edits.js";
import { checkRevision, type FileSource, pathField, readExisting } from "./reading.js";
import { rangeField } from "./writing.js";

const MAX_WINDOWS = 32;
const MAX_DIAGNOSTICS = 50;
const MAX_LOCATIONS = 200;
const MAX_DIAGNOSTIC_BYTES = 1024;
const MAX_TEXT_BYTES = 16 * 1024;

const CARD_STEPS = {
  next_annotation: { direction: 1 },
  previous_annotation: { direction: -1 },
  next_overlapping_annotation: { direction: 1, overlapping: true },
  previous_overlapping_annotation: { direction: -1, overlapping: true },
} as const;

type CardAction = keyof typeof CARD_STEPS;

export function pointAt(line: number, character = 0): Range {
  return { start: { line, character }, end: { line, character } };
}

export function navigationTools(core: Core, source: FileSource): Tool[] {
  const { host, buffers } = core;
  return [
    defineTool({
      name: "get_editor_state",
      description:
        "Tells where the user is: file, cursor, selection, windows, diagnostics and annotations. Lines count from 0.",
      schema: z.strictObject({}),
      handler: () => describeEditor(core),
    }),
    defineTool({
      name: "open_file",
      description: "Shows a file to the user. It moves them, so do not use it just to read.",
      schema: z.strictObject({
        path: pathField,
        line: z.int().min(0).optional().describe("Zero-based"),
        split: z.enum(["current", "horizontal", "vertical"]).optional(),
      }),
      async handler({ path: input, line, split }, context) {
        const { path, text, revision } = await readExisting(source, input, MAX_FILE_BYTES, context);
        const range = line === undefined ? undefined : pointAt(line);
        if (range) textIn(text, range);
        await host.reveal({ path: buffers.absolute(path), range, split });
        return { path, revision };
      },
    }),
    defineTool({
      name: "select_text",
      description: "Shows a file to the user, and selects a range of it.",
      schema: z.strictObject({ path: pathField, range: rangeField, revision: z.string().nullish() }),
      async handler({ path, range, revision }, context) {
        const document = await readExisting(source, path, MAX_FILE_BYTES, context);
        if (revision) checkRevision(document, revision);
        const selected = textIn(document.text, range);
        await host.reveal({ path: buffers.absolute(document.path), range, select: selected !== "" });
        return { path: document.path, selected: abridge(selected, MAX_TEXT_BYTES) };
      },
    }),
    defineTool({
      name: "run_editor_action",
      description:
        "Navigates, or asks the language server, at the user's cursor. Place that with open_file or select_text.",
      schema: z.strictObject({ action: z.enum([...EDITOR_ACTIONS, ...(Object.keys(CARD_STEPS) as CardAction[])]) }),
      async handler({ action }) {
        const { active } = await host.state();
        const path = active && (await buffers.admittedName(active.path));
        if (!active || !path)
          throw new Refusal("invalid", "The user is in no file that you may read. Use open_file first.");
        if (isCardAction(action)) {
          const card = await annotationsOf(core).step({
            path,
            line: active.cursor.line,
            card: active.card,
            ...CARD_STEPS[action],
          });
          if (!card) throw new Refusal("missing", "There is no such annotation here.");
          await host.reveal({ path: active.path, range: pointAt(card.start), card: card.id });
          return describeEditor(core);
        }
        const { text, locations } = await host.act({ action });
        const found = locations && (await admitted(core, locations.slice(0, MAX_LOCATIONS)));
        const [only] = found?.length === 1 && action.startsWith("go_to_") ? found : [];
        if (only) await host.reveal({ path: buffers.absolute(only.path), range: pointAt(only.line, only.character) });
        const omitted_locations = found && locations.length - found.length;
        return {
          text: text && abridge(text, MAX_TEXT_BYTES),
          locations: found,
          omitted_locations,
          ...(await describeEditor(core)),
        };
      },
    }),
  ];
}

/** It tells nothing about a file that the model may not read, not even its name. */
async function describeEditor(core: Core) {
  const { active, windows, diagnostics } = await core.host.state();
  const shown = { windows: await admitted(core, windows.slice(0, MAX_WINDOWS)) };
  const path = active && (await core.buffers.admittedName(active.path));
  const document = path ? await core.tracker.sync(path) : undefined;
  if (!active || !document) return { file: null, ...shown };
  const cards = (await annotationsOf(core).cards(document.path)).filter(({ kind }) => kind === "comment");
  const current = cards.find(({ id }) => id === active.card);
  return {
    file: { path: document.path, revision: document.revision, unsaved: document.unsaved },
    cursor: active.cursor,
    selection: active.selection ?? null,
    ...shown,
    diagnostics: diagnostics
      .slice(0, MAX_DIAGNOSTICS)
      .map((one) => ({ ...one, message: abridge(one.message, MAX_DIAGNOSTIC_BYTES) })),
    diagnostics_truncated: diagnostics.length > MAX_DIAGNOSTICS,
    annotations: {
      count: cards.length,
      current: current
        ? {
            id: current.id,
            start_line: current.start,
            end_line: current.end,
            message: current.text,
            provenance: current.origin,
            stale: current.outdated,
          }
        : null,
    },
  };
}

async function admitted<Item extends { path: string }>({ buffers }: Core, items: Item[]): Promise<Item[]> {
  const names = await Promise.all(items.map(({ path }) => buffers.admittedName(path)));
  return items.flatMap((item, index) => (names[index] ? [{ ...item, path: names[index] }] : []));
}

function isCardAction(action: string): action is CardAction {
  return action in CARD_STEPS;
}
