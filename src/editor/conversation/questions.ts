import { isRecord } from "../../base/json.js";
import type { Form } from "../../session/questions/forms.js";
import type { Answer, Question as Asked } from "../../session/questions/question.js";
import type { ToolCall } from "../../session/updates.js";
import type { Question, Reply } from "../api.js";

type Property = Form["properties"][string];
type Field = NonNullable<Question["fields"]>[number];

const DECLINE = { id: "decline", label: "Do not answer" };
const OPENED = { id: "accept", label: "I have opened it" };

/** A session's question as the editor shows it. `undefined` for one that cannot be shown. */
export function questionFor(asked: Asked): Question | undefined {
  const { id } = asked;
  switch (asked.type) {
    case "approval": {
      const detail = [subjectOf(asked.toolCall), asked.description !== asked.title && asked.description];
      const options = asked.options.map(({ optionId, name }) => ({ id: optionId, label: name }));
      return { id, title: asked.title, detail: detail.filter(Boolean).join("\n").replaceAll("\n\n", "\n"), options };
    }
    case "link":
      return { id, title: asked.message, detail: asked.url, options: [OPENED, DECLINE] };
    case "form": {
      const fields = fieldsOf(asked.form);
      return {
        id,
        title: asked.message,
        detail: "",
        fields,
        options: fields.length > 0 ? [DECLINE] : [{ ...OPENED, label: "Accept" }, DECLINE],
      };
    }
    case "raw":
      return undefined;
  }
}

/** The session checks it: an option that was not offered, or values that do not fit, grant nothing. */
export function answerFor(asked: Asked, reply: Reply): Answer {
  if (asked.type === "approval") return { type: "option", optionId: "option" in reply ? reply.option : undefined };
  if ("option" in reply) return reply.option === OPENED.id ? { type: "accept", content: {} } : { type: "decline" };
  if (asked.type !== "form") return { type: "decline" };
  const { properties } = asked.form;
  const entries = Object.entries(reply.values).map(([name, text]) => {
    const isOwnAnswer =
      ownAnswerOf(asked.form, name) && !choicesOf(properties[name]).some(({ value }) => value === text);
    return isOwnAnswer ? [ownAnswerOf(asked.form, name), text] : [name, typed(properties[name], text)];
  });
  return { type: "accept", content: Object.fromEntries(entries) };
}

function subjectOf({ kind, title, rawInput, content = [] }: ToolCall): string {
  if (kind === "execute") return `$ ${title}`;
  const changes = content.flatMap((one) => (one.type === "changes" ? one.changes : []));
  if (changes.length > 0) return changes.map(({ path, diff }) => `${path}\n${diff.trimEnd()}`).join("\n");
  return isRecord(rawInput) && rawInput.arguments ? `${title} ${JSON.stringify(rawInput.arguments)}` : "";
}

/** A model's question comes as two fields, its choices and a text beside them. They are asked as one. */
function ownAnswerOf({ properties, required }: Form, name: string): string | undefined {
  const other = `${name}_other`;
  return properties[other]?.type === "string" && !required?.includes(name) && choicesOf(properties[name]).length > 0
    ? other
    : undefined;
}

function fieldsOf(form: Form): Field[] {
  const merged = Object.keys(form.properties).map((name) => ownAnswerOf(form, name));
  return Object.entries(form.properties)
    .filter(([name]) => !merged.includes(name))
    .map(([name, property]) => {
      const [choices, hasOwnAnswer] = [choicesOf(property), ownAnswerOf(form, name) !== undefined];
      const takesSeveral = property.type === "array";
      return {
        name,
        title:
          (property.description ?? property.title ?? name) +
          (takesSeveral ? " (to give several, write them with commas)" : ""),
        choices,
        takesText: choices.length === 0 || hasOwnAnswer || takesSeveral,
        isOptional: !form.required?.includes(name) && !hasOwnAnswer,
      };
    });
}

function choicesOf(property: Property | undefined): Field["choices"] {
  if (property?.type === "boolean") {
    return [
      { value: "true", label: "Yes" },
      { value: "false", label: "No" },
    ];
  }
  const {
    enum: plain,
    oneOf,
    anyOf,
  }: Pick<Extract<Property, { type: "string" }>, "enum" | "oneOf"> & {
    anyOf?: Extract<Property, { type: "string" }>["oneOf"];
  } = property?.type === "array" ? property.items : property?.type === "string" ? property : {};
  const titled = (oneOf ?? anyOf)?.map((one) => ({
    value: one.const,
    label: one.title,
    description: one.description ?? undefined,
  }));
  return titled ?? plain?.map((value) => ({ value, label: value })) ?? [];
}

function typed(property: Property | undefined, text: string): unknown {
  if (property?.type === "boolean") return text === "true";
  if (property?.type === "number" || property?.type === "integer") return Number(text);
  if (property?.type !== "array") return text;
  const choices = choicesOf(property);
  const words = choices.some(({ value }) => value === text) ? [text] : text.split(",").map((word) => word.trim());
  return words.map((word) => choices.find(({ label }) => label === word)?.value ?? word);
}
