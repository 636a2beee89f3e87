// ACP has no word for "I am waiting to try again", so each agent says it in a way of its own.
import * as z from "zod";

export interface Retry {
  attempt: number;
  maxAttempts: number;
  /** The HTTP status, if there was a response. */
  status?: number | null | undefined;
  cause?: string | undefined;
}

/** In a session's `_meta`, this has Claude pass on its retries, and which of its messages were streamed to their end. */
export const CLAUDE_SESSION_META = {
  claudeCode: { emitRawSDKMessages: [{ type: "system", subtype: "api_retry" }, { type: "assistant" }] },
};

const ClaudeRetry = z.object({
  message: z.object({
    subtype: z.literal("api_retry"),
    attempt: z.number(),
    max_retries: z.number(),
    error_status: z.number().nullish(),
    error: z.string().optional().catch(undefined),
  }),
});

export function claudeRetry(method: string, params: unknown): Retry | undefined {
  const told = method === "_claude/sdkMessage" ? ClaudeRetry.safeParse(params).data?.message : undefined;
  return told && { attempt: told.attempt, maxAttempts: told.max_retries, status: told.error_status, cause: told.error };
}

const ClaudeMessage = z.object({
  message: z.object({
    type: z.literal("assistant"),
    message: z.object({ id: z.string(), content: z.array(z.object({ type: z.string() })) }),
  }),
});

/** The id of a message whose text Claude has received whole. It reports a message's thinking separately. */
export function claudeWholeMessage(method: string, params: unknown): string | undefined {
  const told = method === "_claude/sdkMessage" ? ClaudeMessage.safeParse(params).data?.message.message : undefined;
  return told?.content.some(({ type }) => type === "text") ? told.id : undefined;
}

/** Gemini tells of a retry in a thought. */
export function geminiRetry(thought: string): Retry | undefined {
  const [, attempt, maxAttempts, cause] = /^\[Retry (\d+)\/(\d+)\] (.*)\. Retrying in \d+s/s.exec(thought) ?? [];
  return cause === undefined ? undefined : { attempt: Number(attempt), maxAttempts: Number(maxAttempts), cause };
}

/** Codex and others tell of one in a notice. */
export function isRetryNotice(title: string): boolean {
  return /\b(retry|retrying|reconnecting)\b/i.test(title);
}

/** Completes "Waiting for". */
export function describeRetry({ attempt, maxAttempts, status, cause }: Retry): string {
  const words = cause?.replace(/^\w+$/, (name) => name.replaceAll("_", " ").toLowerCase());
  const reason = [status && `HTTP ${status}`, words].filter(Boolean).join(", ") || "no response";
  return `its model provider: retry ${attempt} of ${maxAttempts} (${reason})`;
}
