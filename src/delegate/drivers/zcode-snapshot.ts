import * as z from "zod";
import { Answer } from "./answer.js";

const ModelRef = z.looseObject({ providerId: z.string(), modelId: z.string() });
const Level = z.union([z.string(), z.object({ value: z.string() }).transform(({ value }) => value)]);

const Model = z.object({
  ref: ModelRef,
  reasoning: z.object({ levels: z.array(Level), defaultLevel: z.string().optional() }).nullish(),
});
const ApiRetry = z.object({
  attempt: z.number(),
  maxRetries: z.number(),
  errorStatus: z.number().nullish(),
  error: z.string(),
});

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
    model: z.object({ current: ModelRef.nullish(), available: z.array(Model) }),
    thoughtLevel: z.object({ current: z.string().nullish(), available: z.array(Level).default([]) }).nullish(),
  }),
  projection: z.object({
    status: z.string(),
    lastError: z.object({ type: z.string().optional(), message: z.string() }).nullish(),
  }),
  runtime: z.object({ stateRevision: z.number(), apiRetry: ApiRetry.nullish().catch(undefined) }),
  messages: z.array(Message),
});
export type Snapshot = z.infer<typeof Snapshot>;

export function modelName({ providerId, modelId }: z.infer<typeof ModelRef>): string {
  return `${providerId}/${modelId}`;
}

/** A model that has reasoning levels cannot be chosen without one. The session keeps its own, where that fits. */
export function modelSelection({ settings }: Snapshot, name: string): object | undefined {
  const { ref, reasoning } = settings.model.available.find((model) => modelName(model.ref) === name) ?? {};
  const reasoningLevel = [settings.thoughtLevel?.current, reasoning?.defaultLevel, reasoning?.levels[0]].find(
    (level) => level && reasoning?.levels.includes(level),
  );
  return reasoningLevel ? { ...ref, options: { reasoningLevel } } : ref;
}

/** The visible replies to our input, among the messages that are new since it was sent. */
export function answerIn(messages: Message[], earlier: Set<string>, inputId: string): string | undefined {
  const fresh = messages.filter(
    ({ info }) => !earlier.has(info.messageId) && !["hidden", "debug"].includes(info.semantics?.uiVisibility ?? ""),
  );
  const repliesTo = (id: string | undefined) =>
    fresh.filter(({ info }) => info.role === "assistant" && id !== undefined && info.parentMessageId === id);
  // Some builds give the input an id of their own.
  const inputs = fresh.filter(
    ({ info }) => info.role === "user" && (info.semantics?.origin ?? "real_user") === "real_user",
  );
  const replies = [inputId, inputs.length === 1 ? inputs[0]?.info.messageId : undefined]
    .map(repliesTo)
    .find((found) => found.length > 0);
  if (!replies) return undefined;
  const answer = new Answer();
  for (const { info, parts } of replies) {
    const texts = parts.flatMap(({ type, text, ignored }) => (type === "text" && !ignored ? (text ?? []) : []));
    answer.add(info.messageId, texts.join("\n"));
    if (parts.some(({ type }) => type === "tool")) answer.toolCalled({ isWork: true });
  }
  return answer.text;
}
