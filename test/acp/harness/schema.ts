import { createRequire } from "node:module";
import Ajv from "ajv/dist/2020.js";

const require = createRequire(import.meta.url);
const validators = new Map();

function schemaOf(version) {
  const schema = require(`@agentclientprotocol/sdk/schema/v${version}/schema.unstable.json`);
  const ajv = new Ajv({ strict: false, validateFormats: false, inlineRefs: false, code: { optimize: false } });
  ajv.addSchema({ $id: "acp", $defs: schema.$defs });
  return { ajv, definitions: Object.entries(schema.$defs) };
}

function definitionFor(definitions, kind, method) {
  const side = kind === "Response" ? "agent" : "client";
  const matches = ([name, definition]) =>
    name.endsWith(kind) &&
    definition["x-method"] === method &&
    definition["x-side"] !== (side === "agent" ? "client" : "agent");
  return definitions.find(matches)?.[0];
}

/** What is wrong with a frame from the agent, by the SDK's schema. `method` is that of the request, for a response. */
export function schemaProblem(version, frame, method) {
  if (!validators.has(version)) validators.set(version, schemaOf(version));
  const { ajv, definitions } = validators.get(version);
  if (frame.jsonrpc !== "2.0") return "jsonrpc is not 2.0";
  if (frame.error && /\p{Cc}/u.test(frame.error.message)) return "an error message is not one plain line";
  if (!frame.error && (method.startsWith("_") || method === "session/set_model")) return undefined;

  const kind = frame.method ? ("id" in frame ? "Request" : "Notification") : "Response";
  const name = frame.error ? "Error" : definitionFor(definitions, kind, method);
  if (!name) return `the schema has no ${kind} for ${method}`;
  const validate = ajv.getSchema(`acp#/$defs/${name}`);
  if (validate(frame.error ?? frame.params ?? frame.result)) return undefined;
  return `not a valid ${name}: ${ajv.errorsText(validate.errors).slice(0, 500)}`;
}
