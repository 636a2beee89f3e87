import { isDeepStrictEqual } from "node:util";
import { expandDottedKeys, mergeConfig } from "../../codex/config.js";
import type { ThreadStartParams } from "../../codex/generated/protocol.js";
import { rightsOf, within } from "../../codex/rights/rights.js";
import type { SettingsChange } from "../../codex/settings.js";
import { type LoadOptions, loadOptionsOf } from "../../codex/thread/load-requests.js";
import { invalidParams, quote } from "../errors.js";
import type { SessionRecord } from "../records.js";
import { normalized } from "./directories.js";
import { allowedBy, sandboxKeysOf } from "./stored-sandbox.js";
import type { Load, SessionServers, SetupChange, Wanted } from "./wanted.js";

const SANDBOX_PROFILES = new Map([
  ["read-only", ":read-only"],
  ["workspace-write", ":workspace"],
  ["danger-full-access", ":danger-full-access"],
]);

export type ThreadFields = LoadOptions &
  Pick<
    ThreadStartParams,
    "sandbox" | "permissions" | "approvalPolicy" | "approvalsReviewer" | "model" | "serviceTier" | "personality"
  >;

/** What a session is to be opened, resumed or forked with. */
export interface SetupRequest {
  cwd: string;
  /** Replaces the whole list. */
  additionalDirectories?: string[] | undefined;
  /** Without one, the session keeps the one that it has. */
  systemPrompt?: SessionRecord["systemPrompt"];
  /** Replaces the whole set. */
  servers?: SessionServers | undefined;
  /** Applied in order. One that does not apply is skipped. */
  options?: Array<{ id: string; value: unknown }> | undefined;
  /** Codex's own fields. */
  thread?: ThreadFields | undefined;
}

export function loadFor(request: SetupRequest, before: Partial<Load> = {}): Load {
  const directories = [...new Set(request.additionalDirectories?.map(normalized))];
  const { baseInstructions: _, developerInstructions: __, ...withoutInstructions } = before.overrides ?? {};
  return {
    additionalDirectories: directories.length > 0 ? directories : undefined,
    systemPrompt: request.systemPrompt ?? before.systemPrompt,
    servers: request.servers,
    overrides: mergeConfig(
      request.systemPrompt ? withoutInstructions : before.overrides,
      givenOf(loadOptionsOf(request.thread ?? {})),
    ),
    generation: before.generation ?? 0,
  };
}

/** What resuming a session that is open changes. */
export function resumeChange(request: SetupRequest, wanted: Wanted): SetupChange {
  checkSandboxConfig(request.thread, wanted);
  return { settings: givenOf(settingsChangeOf(request.thread ?? {})), load: loadFor(request, wanted.load) };
}

/** An open session hands its sandbox on as it is, so a `config` that newly asks for less would have no effect. */
export function checkSandboxConfig(given: ThreadFields | undefined, { settings, load }: Wanted): void {
  if (given?.sandbox ?? given?.permissions) return;
  const loaded = expandDottedKeys(load.overrides.config);
  const asked = sandboxKeysOf(mergeConfig(loaded, expandDottedKeys(given?.config)));
  if (isDeepStrictEqual(sandboxKeysOf(loaded), asked)) return;
  const rights = rightsOf(settings);
  const keepsProfile = asked.profile === undefined || asked.profile === settings.activePermissionProfile?.id;
  if (keepsProfile && within(rights, allowedBy(asked, rights))) return;
  throw invalidParams(
    "config cannot change the sandbox of an open session. Close it first, or send sandbox or permissions.",
  );
}

function givenOf<Fields extends object>(fields: Fields): Fields | undefined {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  return given.length > 0 ? (Object.fromEntries(given) as Fields) : undefined;
}

/** A reload brings the old settings back, so those in the request are applied as a change. */
export function settingsChangeOf(fields: ThreadFields): SettingsChange {
  const { model, serviceTier, approvalPolicy, approvalsReviewer, personality, permissions, sandbox } = fields;
  if (sandbox && (permissions || !SANDBOX_PROFILES.has(sandbox))) {
    throw invalidParams(`The sandbox ${quote(sandbox)} must be a known one, and cannot be combined with permissions.`);
  }
  const profile = sandbox ? SANDBOX_PROFILES.get(sandbox) : permissions;
  return { model, serviceTier, approvalPolicy, approvalsReviewer, personality, permissions: profile };
}
