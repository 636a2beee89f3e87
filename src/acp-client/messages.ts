// The parts of an agent's messages that the client reads, in ACP v1 and v2 alike.
import * as z from "zod";

const Info = z.object({ version: z.string().optional() }).nullish();
export const Initialized = z.object({
  protocolVersion: z.number(),
  agentInfo: Info,
  info: Info,
  agentCapabilities: z
    .object({
      loadSession: z.boolean().nullish(),
      sessionCapabilities: z.object({ resume: z.unknown().optional() }).nullish(),
    })
    .nullish(),
});

const Value = z.object({ value: z.string() });
const SessionOption = z.object({
  id: z.string().optional(),
  configId: z.string().optional(),
  category: z.string().nullish(),
  currentValue: z.unknown().optional(),
  options: z.array(z.union([Value, z.object({ options: z.array(Value) })])).default([]),
});
export const Session = z.object({
  sessionId: z.string().optional(),
  configOptions: z.array(SessionOption).nullish(),
  /** What agents offered before session options existed. */
  models: z
    .object({ currentModelId: z.string(), availableModels: z.array(z.object({ modelId: z.string() })) })
    .nullish(),
});
export type Session = z.infer<typeof Session>;
export type SessionOption = z.infer<typeof SessionOption>;

const ListedSession = z.object({ sessionId: z.string(), additionalDirectories: z.array(z.string()).nullish() });
export type ListedSession = z.infer<typeof ListedSession>;
export const SessionList = z.object({ sessions: z.array(ListedSession), nextCursor: z.string().nullish() });

export const UpdateMessage = z.object({
  method: z.literal("session/update"),
  params: z.object({ sessionId: z.string(), update: z.looseObject({ sessionUpdate: z.string() }) }),
});
export type SessionUpdate = z.infer<typeof UpdateMessage>["params"]["update"];

export const TurnEnd = z.object({
  stopReason: z.string().optional().catch(undefined),
  error: z.object({ code: z.number().optional(), message: z.string() }).optional().catch(undefined),
});
export type TurnEnd = z.infer<typeof TurnEnd>;
