import { messageOf } from "../base/errors.js";
import { CodexError } from "../rpc/errors.js";
import type { JsonValue } from "./generated/protocol.js";
import { type Schema, toJsonSchema, validate } from "./schema.js";
import { fromStrict, toStrict } from "./strict-schema.js";

/** What to ask the model for, and how to read what it writes. */
export interface AnswerFormat<Output = unknown> {
  outputSchema: JsonValue;
  /** Takes the messages of the answer. Throws an `invalidOutput` error with this `cause`. */
  parse(parts: string[], cause?: unknown): Promise<Output>;
}

export function answerFormat<Output>(schema: Schema<Output>): AnswerFormat<Output> {
  const json = toJsonSchema(schema) as Record<string, unknown>;
  return {
    outputSchema: toStrict(json) as JsonValue,
    async parse(parts, cause) {
      try {
        return await validate(schema, fromStrict(json, parseAnswer(parts)), "The model's answer");
      } catch (error) {
        throw new CodexError("invalidOutput", messageOf(error), { cause });
      }
    },
  };
}

/** The messages are either pieces of one value, or else the last is the value. */
function parseAnswer(parts: string[]): unknown {
  for (const text of [parts.join(""), parts.at(-1) ?? ""]) {
    try {
      return JSON.parse(text);
    } catch {}
  }
  throw new Error("The model's answer is not JSON.");
}
