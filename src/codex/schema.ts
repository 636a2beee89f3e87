import { messageOf } from "../base/errors.js";
import { isRecord } from "../base/json.js";
import { CodexError } from "../rpc/errors.js";
import type { JsonValue } from "./generated/protocol.js";

/** The part of Standard Schema that this client needs. Zod 4.2 and later implement it. */
export interface StandardSchema<Output = unknown> {
  readonly "~standard": {
    readonly validate: (value: unknown) => Validation<Output> | Promise<Validation<Output>>;
    readonly jsonSchema: { input(options: { target: "draft-2020-12" }): Record<string, unknown> };
  };
}

type Validation<Output> =
  | { readonly value: Output; readonly issues?: undefined }
  | { readonly issues: ReadonlyArray<{ message: string; path?: ReadonlyArray<unknown> | undefined }> };

export type JsonSchema = { readonly [keyword: string]: unknown; readonly "~standard"?: never };
export type Schema<Output = unknown> = StandardSchema<Output> | JsonSchema;

/** The JSON Schema of what the model must write, which is the input of any transform. */
export function toJsonSchema(schema: Schema): JsonValue {
  const refuse = (why: string) => new CodexError("invalidOption", `The schema cannot be given to the model. ${why}`);
  const standard = schema?.["~standard"];
  if (standard ? !standard.jsonSchema : !isRecord(schema)) {
    throw refuse("Use zod 4.2 or newer (not zod/mini), another Standard JSON Schema, or a plain JSON Schema.");
  }
  try {
    const { $schema: _, ...json } = standard?.jsonSchema.input({ target: "draft-2020-12" }) ?? (schema as JsonSchema);
    return json as JsonValue;
  } catch (error) {
    throw refuse(messageOf(error));
  }
}

/** Returns the parsed value, or throws an error that lists what is wrong with `subject`. */
export async function validate<Output>(schema: Schema<Output>, value: unknown, subject: string): Promise<Output> {
  const standard = schema["~standard"];
  const result = standard ? await standard.validate(value) : await validateJson<Output>(schema as JsonSchema, value);
  if (!result.issues) return result.value;
  const problems = result.issues.map(({ path = [], message }) => {
    const keys = path.map((segment) => String(isRecord(segment) ? segment.key : segment));
    return keys.length > 0 ? `${keys.join(".")}: ${message}` : message;
  });
  throw new CodexError("invalidOutput", `${subject} does not match the schema. ${problems.join("; ")}`);
}

async function validateJson<Output>(schema: JsonSchema, value: unknown): Promise<Validation<Output>> {
  const { Validator } = await import("@cfworker/json-schema");
  // The validator marks up the schema that it is given.
  const { valid, errors } = new Validator(structuredClone(schema), "2020-12").validate(value);
  return valid ? { value: value as Output } : { issues: errors.map(({ error }) => ({ message: error })) };
}
