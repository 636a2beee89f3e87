import { isRecord } from "../base/json.js";
import type { RequestBody } from "./request.js";

// The rules and limits are those of OpenAI's guide to structured outputs, and of the errors that users have reported.
const FORBIDDEN_KEYWORDS = [
  ...["allOf", "oneOf", "not", "if", "then", "else", "dependentRequired", "dependentSchemas"],
  ...["propertyNames", "unevaluatedProperties", "minProperties", "maxProperties"],
  ...["uniqueItems", "contains", "minContains", "maxContains", "unevaluatedItems"],
];
const FORMATS = ["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"];
const MAX_OBJECT_DEPTH = 10;
const MAX_PROPERTIES = 5000;
const MAX_ENUM_VALUES = 1000;
const MAX_NAME_CHARACTERS = 120_000;

type Schema = Record<string, unknown>;

interface Part {
  schema: Schema;
  path: string[];
  /** How many objects enclose it, itself included. */
  depth: number;
}

/** The body of the 400 with which OpenAI refuses this request's output schema, if it does. */
export function schemaRefusal({ text }: RequestBody): Record<string, unknown> | undefined {
  const problem = text?.format?.strict && problemOf(text.format.schema);
  if (!problem) return undefined;
  return {
    type: "invalid_request_error",
    code: "invalid_json_schema",
    param: "text.format.schema",
    message: `Invalid schema for response_format '${text.format?.name}': ${problem}.`,
  };
}

function problemOf(root: Schema): string | undefined {
  if (root.type !== "object" || "anyOf" in root) return `schema must be a JSON Schema of 'type: "object"'`;
  const parts = [...partsOf(root, [], 0)];
  for (const part of parts) {
    const problem = problemOfPart(part);
    if (problem) return `In context=(${part.path.map((key) => `'${key}'`).join(", ")}), ${problem}`;
  }
  const properties = parts.flatMap(({ schema }) => keysOf(schema.properties));
  const values = parts.flatMap(({ schema }) => (Array.isArray(schema.enum) ? schema.enum : []));
  if (properties.length > MAX_PROPERTIES) return `more than ${MAX_PROPERTIES} properties`;
  if (values.length > MAX_ENUM_VALUES) return `more than ${MAX_ENUM_VALUES} enum values`;
  const characters = [...properties, ...values].join("").length;
  return characters > MAX_NAME_CHARACTERS ? `more than ${MAX_NAME_CHARACTERS} characters of names` : undefined;
}

function problemOfPart({ schema, depth }: Part): string | undefined {
  const forbidden = FORBIDDEN_KEYWORDS.find((keyword) => keyword in schema);
  if (forbidden) return `'${forbidden}' is not permitted`;
  if ("$ref" in schema) {
    const others = Object.keys(schema).filter((keyword) => keyword !== "$ref");
    if (others.length > 0) return `$ref cannot have keywords {'${others.join("', '")}'}`;
    const isLocal = /^#(\/(\$defs|definitions)\/[^/]+)?$/.test(String(schema.$ref));
    return isLocal ? undefined : "reference can only point to definitions defined at the top level of the schema";
  }
  if (!("type" in schema || "anyOf" in schema)) return "schema must have a 'type' key";
  if ("format" in schema && !FORMATS.includes(String(schema.format))) return `'${schema.format}' is not a valid format`;
  if (hasType(schema, "array") && !isRecord(schema.items)) return "array schema missing items";
  if (!hasType(schema, "object")) return undefined;
  if (depth > MAX_OBJECT_DEPTH) return `more than ${MAX_OBJECT_DEPTH} levels of nesting`;
  if (schema.additionalProperties !== false) return "'additionalProperties' is required to be supplied and to be false";
  if (!isRecord(schema.properties)) return "object schema missing properties";
  const [names, required] = [keysOf(schema.properties), Array.isArray(schema.required) ? schema.required : []];
  const rule = "'required' is required to be supplied and to be an array including every key in properties";
  const missing = names.find((name) => !required.includes(name));
  if (missing !== undefined) return `${rule}. Missing '${missing}'`;
  const extra = required.find((name) => !names.includes(name));
  return extra === undefined ? undefined : `${rule}. Extra required key '${extra}' supplied`;
}

function* partsOf(value: unknown, path: string[], outerDepth: number): Generator<Part> {
  const schema = isRecord(value) ? value : {};
  const depth = outerDepth + (hasType(schema, "object") ? 1 : 0);
  yield { schema, path, depth };
  if (isRecord(schema.items)) yield* partsOf(schema.items, [...path, "items"], depth);
  for (const keyword of ["properties", "anyOf", "$defs", "definitions"]) {
    for (const [key, part] of Object.entries(schema[keyword] ?? {})) {
      yield* partsOf(part, [...path, keyword, key], depth);
    }
  }
}

const hasType = (schema: Schema, type: string) => [schema.type].flat().includes(type);
const keysOf = (value: unknown) => (isRecord(value) ? Object.keys(value) : []);
