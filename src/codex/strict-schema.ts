// Codex sends an output schema in OpenAI's strict mode, which takes only a part of JSON Schema.
import { isRecord } from "../base/json.js";
import { CodexError } from "../rpc/errors.js";

type Part = Record<string, unknown>;

/** The property that holds an answer which is no object. */
const WRAPPER = "value";
const KEPT = new Set([
  ...["type", "enum", "const", "title", "description", "default", "pattern", "minLength", "maxLength"],
  ...["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minItems", "maxItems"],
]);
const FORMATS: unknown[] = ["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"];
/** OpenAI cannot enforce these. The model is told of them in words, and its answer is checked against them. */
const DESCRIBED = new Set([
  ...["format", "allOf", "not", "if", "then", "else", "dependentRequired", "dependentSchemas", "examples"],
  ...["minProperties", "maxProperties", "uniqueItems", "contains", "minContains", "maxContains"],
]);
const MAX_OBJECT_DEPTH = 10;
const LIMITS = { properties: 5_000, "enum values": 1_000, "characters in names and enum values": 120_000 };

/** The same schema in the form that OpenAI accepts. It throws, and names the part, if there is none. */
export function toStrict(root: Part): Part {
  const counts = { properties: 0, "enum values": 0, "characters in names and enum values": 0 };
  const definitions = new Map<string, Part>();
  const definitionNames = new Map<string, string>();
  const count = (what: "properties" | "enum values", names: unknown[]) => {
    counts[what] += names.length;
    counts["characters in names and enum values"] += names.join("").length;
  };

  const reference = (pointer: string, path: string): Part => {
    if (pointer === "#" && isPlainObject(root)) return { $ref: "#" };
    let name = definitionNames.get(pointer);
    if (name === undefined) {
      const target = follow(root, pointer);
      if (target === undefined) throw refusal(path, `refers to ${pointer}, which is not in the schema`);
      const wanted = /[\w-]+$/.exec(pointer)?.[0] ?? "answer";
      name = [...definitionNames.values()].includes(wanted) ? `${wanted}_${definitionNames.size}` : wanted;
      definitionNames.set(pointer, name);
      definitions.set(name, convert(target, path, 0));
    }
    return { $ref: `#/$defs/${name}` };
  };

  const closedObject = (part: Part, path: string, depth: number): Part => {
    if (depth > MAX_OBJECT_DEPTH) throw refusal(path, `is nested in more than ${MAX_OBJECT_DEPTH} objects`);
    const listed = Object.entries(isRecord(part.properties) ? part.properties : {});
    const isOpen = part.additionalProperties !== false && (!part.properties || "additionalProperties" in part);
    if (listed.length === 0 && (isOpen || part.patternProperties)) {
      throw refusal(path, "is a record, whose keys are not listed. Use an object, or an array of { key, value }");
    }
    const names = listed.map(([name]) => name);
    const unlisted = requiredOf(part).find((name) => !names.includes(name));
    if (unlisted !== undefined) throw refusal(`${path}.${unlisted}`, "is required, but has no schema");
    count("properties", names);
    const properties = listed.map(([name, property]) => {
      const strict = convert(property, `${path}.${name}`, depth);
      return [name, nullMeansAbsent(root, part, name) ? { anyOf: [strict, { type: "null" }] } : strict];
    });
    return { properties: Object.fromEntries(properties), required: names, additionalProperties: false };
  };

  const convert = (part: unknown, path: string, depth: number): Part => {
    if (!isRecord(part)) throw refusal(path, "has no type. Say what it holds");
    const strict = keptKeywords(part);
    if (typeof part.$ref === "string") {
      const { description } = strict;
      // A reference may have no other keyword beside it.
      return description ? { description, anyOf: [reference(part.$ref, path)] } : reference(part.$ref, path);
    }
    const branches = branchesOf(part);
    if (branches && !part.properties && !part.items) {
      const { type, ...rest } = strict;
      const typed = (branch: unknown) => (type && isRecord(branch) ? { type, ...branch } : branch);
      return { ...rest, anyOf: branches.map((branch) => convert(typed(branch), path, depth)) };
    }
    const types = typesOf(part);
    if (Array.isArray(part.allOf) && (types.length === 0 || types.includes("object"))) {
      throw refusal(path, "is an intersection (allOf). Write it as one object");
    }
    if (branches) throw refusal(path, "has both parts of its own and alternatives. Put the parts in each alternative");
    if (types.length === 0) throw refusal(path, "has no type. Say what it holds");
    strict.type ??= types.length === 1 ? types[0] : types;
    if (Array.isArray(part.enum)) count("enum values", part.enum);
    if (types.includes("array")) {
      if (part.prefixItems || Array.isArray(part.items)) throw refusal(path, "is a tuple. Use an object");
      strict.items = convert(part.items, `${path}[]`, depth);
    }
    return types.includes("object") ? { ...strict, ...closedObject(part, path, depth + 1) } : strict;
  };

  const wrapper = { type: "object", required: [WRAPPER], additionalProperties: false };
  const strict = isPlainObject(root)
    ? convert(root, "", 0)
    : { ...wrapper, properties: { [WRAPPER]: convert(root, "", 1) } };
  for (const [what, limit] of Object.entries(LIMITS)) {
    if (counts[what as keyof typeof LIMITS] > limit) throw refusal("", `has more than ${limit} ${what}`);
  }
  return definitions.size > 0 ? { ...strict, $defs: Object.fromEntries(definitions) } : strict;
}

/** Turns an answer to `toStrict(root)` into one to `root`. */
export function fromStrict(root: Part, answer: unknown): unknown {
  const restore = (value: unknown, schemas: unknown[]): unknown => {
    if (typeof value !== "object" || value === null) return value;
    const candidates = schemas.flatMap((schema) => alternativesOf(root, schema));
    if (Array.isArray(value)) {
      const itemSchemas = candidates.map(({ items }) => items);
      return value.map((item) => restore(item, itemSchemas));
    }
    const fitting = candidates.filter((candidate) => fits(value as Part, candidate));
    const entries = Object.entries(value).flatMap(([name, property]) => {
      const isAbsent =
        property === null && fitting.length > 0 && fitting.every((part) => nullMeansAbsent(root, part, name));
      const propertySchemas = fitting.map((part) => propertyOf(part, name));
      return isAbsent ? [] : [[name, restore(property, propertySchemas)]];
    });
    return Object.fromEntries(entries);
  };
  const isWrapped = !isPlainObject(root) && isRecord(answer) && Object.keys(answer).join() === WRAPPER;
  return restore(isWrapped ? answer[WRAPPER] : answer, [root]);
}

function keptKeywords(part: Part): Part {
  const isKept = ([keyword, value]: [string, unknown]) =>
    KEPT.has(keyword) || (keyword === "format" && FORMATS.includes(value));
  const kept = Object.fromEntries(Object.entries(part).filter(isKept));
  const described = Object.entries(part).filter((entry) => DESCRIBED.has(entry[0]) && !isKept(entry));
  if (described.length === 0) return kept;
  const rules = `In JSON Schema: ${JSON.stringify(Object.fromEntries(described))}`;
  return { ...kept, description: part.description ? `${part.description}\n${rules}` : rules };
}

/** The model must write every property, so it writes `null` for an optional one that it would leave out. */
function nullMeansAbsent(root: Part, object: Part, name: string): boolean {
  const property = propertyOf(object, name);
  if (requiredOf(object).includes(name) || !isRecord(property) || "default" in property) return false;
  return !alternativesOf(root, property).some((part) => typesOf(part).includes("null"));
}

/** Whether the object could have been written for this one of a union's alternatives. */
function fits(value: Part, { properties }: Part): boolean {
  if (!isRecord(properties) || Object.keys(properties).length < Object.keys(value).length) return false;
  return Object.entries(value).every(([name, given]) => {
    const property = propertyOf({ properties }, name);
    return isRecord(property) && (given === null || (valuesOf(property)?.includes(given) ?? true));
  });
}

/** The schemas that a value may match, with references followed and unions spread. */
function alternativesOf(root: Part, part: unknown, seen = new Set<unknown>()): Part[] {
  if (!isRecord(part) || seen.has(part)) return [];
  seen.add(part);
  const inner = typeof part.$ref === "string" ? [follow(root, part.$ref)] : branchesOf(part);
  return inner ? inner.flatMap((branch) => alternativesOf(root, branch, seen)) : [part];
}

function follow(root: Part, pointer: string): unknown {
  if (!/^#(\/|$)/.test(pointer)) return undefined;
  const keys = decodeURIComponent(pointer).split("/").slice(1);
  return keys.reduce<unknown>((part, key) => (part as Part)?.[key.replaceAll("~1", "/").replaceAll("~0", "~")], root);
}

function typesOf(part: Part): unknown[] {
  if (part.type) return [part.type].flat();
  if (part.properties) return ["object"];
  if (part.items) return ["array"];
  const scalars = valuesOf(part)?.map((value) => (value === null ? "null" : typeof value)) ?? [];
  return scalars.includes("object") ? [] : [...new Set(scalars)];
}

const isPlainObject = (part: Part) => typesOf(part).join() === "object" && !branchesOf(part) && !part.$ref;
const branchesOf = ({ anyOf, oneOf }: Part) => [anyOf, oneOf].find(Array.isArray);
const valuesOf = (part: Part) => ("const" in part ? [part.const] : [part.enum].find(Array.isArray));
const requiredOf = ({ required }: Part): string[] => (Array.isArray(required) ? required : []);
const propertyOf = ({ properties }: Part, name: string) =>
  isRecord(properties) && Object.hasOwn(properties, name) ? properties[name] : undefined;

function refusal(path: string, problem: string): CodexError {
  const place = path ? `\`${path.replace(/^\./, "")}\`` : "The answer";
  return new CodexError("invalidOption", `OpenAI's structured output cannot take the schema. ${place} ${problem}.`);
}
