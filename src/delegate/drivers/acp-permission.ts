import * as z from "zod";
import { isRecord } from "../../base/json.js";
import type { PermissionRequest } from "./driver.js";

const LOOKING_KINDS = ["read", "search", "execute", "fetch", "think"];
const FILE_CHANGING_KINDS = ["edit", "delete", "move"];

const ToolCall = z
  .object({
    toolCallId: z.string(),
    kind: z.string().nullish(),
    title: z.string().nullish(),
    rawInput: z.unknown().optional(),
    locations: z.array(z.object({ path: z.string() })).nullish(),
  })
  .optional();
const Received = z.object({
  title: z.string().nullish(),
  toolCall: ToolCall,
  subject: z.looseObject({ type: z.string(), toolCall: ToolCall }).nullish(),
  options: z.array(z.object({ optionId: z.string(), kind: z.string() })),
});

/** A request in ACP v1 or v2, and the ids of the two answers that leave no standing rule. */
export function readPermissionRequest(received: unknown, kindOf: (toolCallId: string) => string | undefined) {
  const { title, subject, toolCall = subject?.toolCall, options } = Received.parse(received);
  const kind = toolCall?.kind ?? kindOf(toolCall?.toolCallId ?? "") ?? "";
  const input = subject?.type === "command" ? subject : toolCall?.rawInput;
  // An edit's input is a whole file, and the job's result lists it anyway.
  const details = FILE_CHANGING_KINDS.includes(kind) ? toolCall?.locations?.map(({ path }) => path) : [shown(input)];
  const request: PermissionRequest = {
    onlyLooks: subject?.type === "command" || LOOKING_KINDS.includes(kind),
    description: [...new Set([title, toolCall?.title, ...(details ?? [])])].filter(Boolean).join("\n"),
  };
  const offered = (wanted: string) => options.find((option) => option.kind === wanted)?.optionId;
  return { request, allowOnce: offered("allow_once"), rejectOnce: offered("reject_once") };
}

function shown(input: unknown): string | undefined {
  return isRecord(input) && typeof input.command === "string" ? input.command : JSON.stringify(input ?? undefined);
}
