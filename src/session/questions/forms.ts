import * as z from "zod";
import type { AsyncUserInputQuestion, ToolRequestUserInputQuestion } from "../../codex/generated/protocol.js";

const label = { title: z.string().nullish(), description: z.string().nullish() };
const zCount = z.int().nonnegative().nullish();
const zTitledOptions = z.array(
  z.strictObject({ const: z.string(), title: z.string(), description: z.string().nullish() }),
);
const numeric = <Type extends string>(type: Type, value: z.ZodNumber) =>
  z.strictObject({
    type: z.literal(type),
    ...label,
    minimum: value.nullish(),
    maximum: value.nullish(),
    default: value.nullish(),
  });

/** The forms that both versions of ACP can carry. Any other keyword would be a constraint that the user never sees. */
const zForm = z.strictObject({
  $schema: z.string().nullish(),
  type: z.literal("object"),
  ...label,
  required: z.array(z.string()).nullish(),
  properties: z.record(
    z.string(),
    z.discriminatedUnion("type", [
      z.strictObject({
        type: z.literal("string"),
        ...label,
        minLength: zCount,
        maxLength: zCount,
        format: z.enum(["email", "uri", "date", "date-time"]).nullish(),
        default: z.string().nullish(),
        enum: z.array(z.string()).nullish(),
        enumNames: z.array(z.string()).nullish(),
        oneOf: zTitledOptions.nullish(),
      }),
      numeric("number", z.number()),
      numeric("integer", z.int()),
      z.strictObject({ type: z.literal("boolean"), ...label, default: z.boolean().nullish() }),
      z.strictObject({
        type: z.literal("array"),
        ...label,
        minItems: zCount,
        maxItems: zCount,
        default: z.array(z.string()).nullish(),
        items: z.union([
          z.strictObject({ type: z.literal("string"), enum: z.array(z.string()) }),
          z.strictObject({ anyOf: zTitledOptions }),
        ]),
      }),
    ]),
  ),
});

export type Form = z.infer<typeof zForm>;
export type FormAnswer = Record<string, string | number | boolean | string[]>;

/** The schema as an ACP form, or `undefined` if it cannot be shown faithfully. */
export function toForm(schema: unknown): Form | undefined {
  const parsed = zForm.safeParse(schema);
  if (!parsed.success) return undefined;
  const { $schema: _, ...form } = parsed.data;
  for (const property of Object.values(form.properties)) {
    if (property.type !== "string" || !property.enumNames) continue;
    // Older MCP servers label their choices in a list of their own.
    property.oneOf = property.enum?.map((value, index) => ({
      const: value,
      title: property.enumNames?.[index] ?? value,
    }));
    property.enum = property.enumNames = undefined;
  }
  return JSON.parse(JSON.stringify(form, (_key, value) => value ?? undefined));
}

/** The schema that an answer must meet: nothing but the form's own fields. */
export function answerSchema(form: Form): Record<string, unknown> {
  return { ...form, additionalProperties: false };
}

type Question = Pick<ToolRequestUserInputQuestion, "id" | "header" | "question" | "isOther" | "options">;

/** A form for the model's questions, and the way back from its answer. */
export function questionForm(questions: Question[]) {
  const otherId = (id: string) => {
    let key = `${id}_other`;
    while (questions.some((question) => question.id === key)) key += "_";
    return key;
  };
  const fields = questions.flatMap(({ id, header, question, isOther, options }) => {
    const choices = options?.map(({ label, description }) => ({
      const: label,
      title: label,
      ...(description && { description }),
    }));
    const field = { type: "string", title: header, description: question, ...(choices?.length && { oneOf: choices }) };
    const other = { type: "string", title: `${header}: your own answer` };
    return choices?.length && isOther
      ? [
          [id, field],
          [otherId(id), other],
        ]
      : [[id, field]];
  });
  const required = questions.filter(({ isOther, options }) => !isOther || !options?.length).map(({ id }) => id);
  return {
    message: questions.map(({ question }) => question).join("\n"),
    form: { type: "object", properties: Object.fromEntries(fields), required } as Form,
    answersTo: (id: string, answer: FormAnswer) =>
      [answer[id], answer[otherId(id)]].filter((text): text is string => typeof text === "string" && text !== ""),
  };
}

export function toQuestions(questions: AsyncUserInputQuestion[]): Question[] {
  return questions.map(({ title, options }, index) => ({
    id: `question_${index + 1}`,
    header: `Question ${index + 1}`,
    question: title,
    isOther: true,
    options: options?.map((label) => ({ label, description: "" })) ?? null,
  }));
}
