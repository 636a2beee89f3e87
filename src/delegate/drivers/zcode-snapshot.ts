import * as z from "zod";

const ModelRef = z.looseObject({ providerId: z.string(), modelId: z.string() });
const Level = z.union([z.string(), z.object({ value: z.string() }).transform(({ value }) => value)]);

const Message = z.object({
  info: z.object({
    messageId: z.string(),
    role: z.string(),
    parentMessageId: z.string().nullish(),
    semantics: z.object({ origin: z.string().optional(), uiVisibility: z.string().optional() }).nullish(),
  }),
  parts: z.array(z.object({ type: z.string(), text: z.string().optional(), ignored: z.boolean().optional() })),
});
type Message = z.infer<typeof Message>;

/** The parts of ZCode's session snapshot that matter here. Its builds differ, so unknown keys are let through. */
export const Snapshot = z.object({
  session: z.object({ sessionId: z.string() }),
  settings: z.object({
    model: z.object({ current: ModelRef.nullish(), available: z.array(z.object({ ref: ModelRef })) }),
    thoughtLevel: z.object({ current: z.string().nullish(), available: z.array(Level).default([]) }).nullish(),
  }),
  projection: z.object({
    status: z.string(),
    lastError: z.object({ type: z.string().optional(), message: z.string() }).nullish(),
  }),
  runtime: z.object({ stateRevision: z.number() }),
  messages: z.array(Message),
});
export type Snapshot = z.infer<typeof Snapshot>;

export function modelName({ providerId, modelId }: z.infer<typeof ModelRef>): string {
  return `${providerId}/${modelId}`;
}

/** The last visible reply to our input, among the messages that are new since it was sent. */
export function answerIn(messages: Message[], earlier: Set<string>, inputId: string): string | undefined {
  const fresh = messages.filter(
    ({ info }) => !earlier.has(info.messageId) && !["hidden", "debug"].includes(info.semantics?.uiVisibility ?? ""),
  );
  const replyTo = (id: string | undefined) =>
    fresh.findLast(({ info }) => info.role === "assistant" && id !== undefined && info.parentMessageId === id);
  // Some builds give the input an id of their own.
  const inputs = fresh.filter(
    ({ info }) => info.role === "user" && (info.semantics?.origin ?? "real_user") === "real_user",
  );
  const reply = replyTo(inputId) ?? replyTo(inputs.length === 1 ? inputs[0]?.info.messageId : undefined);
  return reply?.parts
    .flatMap(({ type, text, ignored }) => (type === "text" && !ignored ? (text ?? []) : []))
    .join("\n");
}
