import * as z from "zod";
import type { EditorEngine } from "../api.js";
import { rangeField } from "../tools/writing.js";

type Method = (engine: EditorEngine, params: unknown) => Promise<unknown>;

function method<Shape extends z.ZodRawShape>(
  shape: Shape,
  run: (engine: EditorEngine, params: z.infer<z.ZodObject<Shape>>) => Promise<unknown>,
): Method {
  const schema = z.object(shape);
  return (engine, params) => run(engine, schema.parse(params ?? {}));
}

const [text, line, flag] = [z.string(), z.int().min(0), z.boolean()];
const id = text;
const file = { path: text, version: text.optional() };
const target = z.union([
  z.object({ card: id }),
  z.object({ ...file, kind: z.literal("characters"), range: rangeField }),
  z.object({ ...file, kind: z.enum(["lines", "function", "line"]), start: line, end: line }),
]);
const attachment = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("file"),
    path: text,
    start: line.optional(),
    end: line.optional(),
    optional: flag.optional(),
  }),
  z.object({ kind: z.literal("image"), path: text }),
  z.object({ kind: z.literal("text"), title: text, text }),
  z.object({
    kind: z.literal("places"),
    title: text,
    places: z.array(z.object({ path: text.optional(), line, text })),
    total: line,
  }),
  z.object({ kind: z.literal("diff") }),
]);
const view = z.enum(["result", "conversation", "reviewed", "before", "comparison", "changes"]);

/** The engine's methods, as requests under `codex/`. */
export const METHODS: Record<string, Method> = {
  bufferChanged: method({ path: text }, (engine, { path }) => engine.bufferChanged(path)),

  "inline/create": method({ target }, ({ inline }, params) => inline.create(params.target)),
  "inline/draft": method({ id, text }, ({ inline }, params) => inline.draft(params.id, params.text)),
  "inline/ask": method({ id, text }, ({ inline }, params) => inline.ask(params.id, params.text)),
  "inline/cancel": method({ id }, ({ inline }, params) => inline.cancel(params.id)),
  "inline/apply": method({ id }, ({ inline }, params) => inline.apply(params.id)),
  "inline/decline": method({ id }, ({ inline }, params) => inline.decline(params.id)),
  "inline/undo": method({ id }, ({ inline }, params) => inline.undo(params.id)),
  "inline/handOff": method({ id }, ({ inline }, params) => inline.handOff(params.id)),
  "inline/prompts": method({}, ({ inline }) => inline.prompts()),

  "annotations/cards": method({ path: text }, ({ annotations }, { path }) => annotations.cards(path)),
  "annotations/all": method({}, ({ annotations }) => annotations.all()),
  "annotations/find": method({ id }, ({ annotations }, params) => annotations.find(params.id)),
  "annotations/dismiss": method({ ids: z.array(id) }, ({ annotations }, { ids }) => annotations.dismiss(ids)),
  "annotations/step": method(
    {
      path: text,
      line,
      card: id.optional(),
      direction: z.literal([1, -1]),
      overlapping: flag.optional(),
      results: flag.optional(),
    },
    ({ annotations }, from) => annotations.step(from),
  ),

  "history/list": method(
    { path: text.optional(), query: text.optional(), edits: flag.optional() },
    ({ history }, filter) => history.list(filter),
  ),
  "history/view": method({ id, view }, ({ history }, params) => history.view(params.id, params.view)),
  "history/pin": method({ id }, ({ history }, params) => history.pin(params.id)),
  "history/resolve": method({ id, resolved: flag }, ({ history }, params) =>
    history.resolve(params.id, params.resolved),
  ),
  "history/forget": method({ id }, ({ history }, params) => history.forget(params.id)),
  "history/export": method({ path: text }, ({ history }, { path }) => history.export(path)),

  "reviews/open": method({ id: id.optional() }, ({ reviews }, params) => reviews.open(params.id)),
  "reviews/decide": method({ id, accept: flag, path: text.optional(), hunk: line.optional() }, ({ reviews }, params) =>
    reviews.decide(params.id, params),
  ),

  "conversation/open": method({}, ({ conversation }) => conversation.open()),
  "conversation/send": method(
    { text, attachments: z.array(attachment).optional(), steer: flag.optional() },
    ({ conversation }, params) => conversation.send(params.text, params),
  ),
  "conversation/answer": method(
    { id, option: text.optional(), values: z.record(text, text).default({}) },
    ({ conversation }, { id, option, values }) =>
      conversation.answer(id, option === undefined ? { values } : { option }),
  ),
  "conversation/configure": method(
    { shell: flag.optional(), planning: flag.optional() },
    ({ conversation }, settings) => conversation.configure(settings),
  ),
  "conversation/complete": method({ text }, ({ conversation }, params) => conversation.complete(params.text)),
  "conversation/list": method({}, ({ conversation }) => conversation.list()),
  "conversation/switch": method({ id }, ({ conversation }, params) => conversation.switchTo(params.id)),
  "conversation/undo": method({ id: id.optional() }, ({ conversation }, params) => conversation.undo(params.id)),
  "conversation/redo": method({ id: id.optional() }, ({ conversation }, params) => conversation.redo(params.id)),
  "conversation/interrupt": method({}, ({ conversation }) => conversation.interrupt()),
  "conversation/clear": method({}, ({ conversation }) => conversation.clear()),
  "conversation/startNew": method({}, ({ conversation }) => conversation.startNew()),
  "conversation/models": method({}, ({ conversation }) => conversation.models()),
  "conversation/chooseModel": method({ model: text, effort: text.optional() }, ({ conversation }, choice) =>
    conversation.chooseModel(choice),
  ),
  "conversation/prompts": method({}, ({ conversation }) => conversation.prompts()),
};
