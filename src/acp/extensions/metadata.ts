import { isRecord } from "../../base/json.js";
import type { ThreadForkParams, ThreadResumeParams, ThreadStartParams } from "../../codex/generated/protocol.js";
import type { TurnOptions } from "../../codex/thread/thread.js";
import { invalidParams, quote } from "../../session/errors.js";
import type { ThreadFields } from "../../session/setup/request.js";
import type { Client } from "../client.js";

const SHARED_FIELDS = [
  "model",
  "modelProvider",
  "serviceTier",
  "approvalPolicy",
  "approvalsReviewer",
  "sandbox",
  "permissions",
  "config",
  "baseInstructions",
  "developerInstructions",
] as const;

/** The thread's id, directories and history are missing on purpose: the ACP request itself owns them. */
export const THREAD_FIELDS = {
  new: [
    ...SHARED_FIELDS,
    "personality",
    "ephemeral",
    "dynamicTools",
    "environments",
    "selectedCapabilityRoots",
    "serviceName",
    "allowProviderModelFallback",
    "experimentalRawEvents",
  ] satisfies Array<keyof ThreadStartParams>,
  resume: [...SHARED_FIELDS, "personality"] satisfies Array<keyof ThreadResumeParams>,
  fork: [...SHARED_FIELDS, "ephemeral", "lastTurnId"] satisfies Array<keyof ThreadForkParams>,
};

/** These apply to one turn. Codex's other overrides would stay, behind the back of the session's options. */
export const TURN_FIELDS = [
  "outputSchema",
  "serviceTierForTurn",
  "additionalContext",
  "turnTrigger",
  "cyberAccessProgram",
] satisfies Array<keyof TurnOptions>;

type Meta = Record<string, unknown> | null | undefined;

export function threadMetadata(client: Client, how: keyof typeof THREAD_FIELDS, meta: Meta): ThreadFields | undefined {
  return fieldsOf(client, meta, "thread", THREAD_FIELDS[how]);
}

export function turnMetadata(client: Client, meta: Meta): TurnOptions | undefined {
  return fieldsOf(client, meta, "turn", TURN_FIELDS);
}

/** Checks the names. Codex checks the values. */
function fieldsOf(client: Client, meta: Meta, key: string, accepted: string[]): object | undefined {
  const codex = meta?.codex;
  if (codex === undefined || codex === null) return undefined;
  if (!client.features.codex) throw invalidParams("_meta.codex needs the Codex extension. Negotiate it in initialize.");
  if (!isRecord(codex)) throw invalidParams("_meta.codex must be an object.");
  const fields = codex[key] ?? {};
  if (!isRecord(fields)) throw invalidParams(`_meta.codex.${key} must be an object.`);
  const stray = Object.keys(codex).find((name) => name !== key && name !== "version");
  const unsupported = stray ?? Object.keys(fields).find((name) => !accepted.includes(name));
  if (unsupported !== undefined) {
    throw invalidParams(
      `${quote(unsupported)} is not supported here. _meta.codex.${key} takes: ${accepted.join(", ")}.`,
    );
  }
  return Object.keys(fields).length > 0 ? fields : undefined;
}
