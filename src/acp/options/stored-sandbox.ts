import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { expandDottedKeys } from "../../codex/config.js";
import type { SandboxWorkspaceWrite } from "../../codex/generated/protocol.js";
import type { Settings, SettingsChange } from "../../codex/settings.js";
import type { LoadOptions } from "../../codex/thread/load-requests.js";
import { commonPart, hasSameSandbox, ownProfile, policyOf, type Sandbox, sandboxOf, zSandbox } from "./sandbox.js";

/** Without details, as migrated from format 1, those of the configuration apply. */
export const zStoredSandbox = zSandbox.partial().extend({
  type: zSandbox.shape.type,
  /** The client has named or set it, so it does not shrink with the configuration. */
  chosen: z.boolean().optional(),
});

type StoredSandbox = z.infer<typeof zStoredSandbox>;

/** What a thread's `config` says about its sandbox. */
export function sandboxKeysOf(config: Record<string, unknown> | null | undefined) {
  const { sandbox_mode, default_permissions, sandbox_workspace_write } = expandDottedKeys(config);
  const details = sandbox_workspace_write as Partial<SandboxWorkspaceWrite> | undefined;
  return { mode: sandbox_mode, profile: default_permissions, details };
}

/** Whether a thread's `config` may forbid something that the settings allow. */
export function asksForLess(config: Record<string, unknown>, settings: Settings): boolean {
  const { mode, profile, details } = sandboxKeysOf(config);
  const now = sandboxOf(settings);
  const allowsType =
    now.type === "readOnly" || (mode !== "read-only" && (mode !== "workspace-write" || now.type === "workspaceWrite"));
  const isOtherProfile = profile !== undefined && profile !== settings.activePermissionProfile?.id;
  return !allowsType || isOtherProfile || !isDeepStrictEqual(withinDetails(now, details), now);
}

/** The sandbox that Codex may forget when it unloads the thread. */
export function sandboxToStore(settings: Settings, chosen: boolean): StoredSandbox | undefined {
  const sandbox = sandboxOf(settings);
  return settings.activePermissionProfile || sandbox.type === "dangerFullAccess" ? undefined : { ...sandbox, chosen };
}

/**
 * The change that gives a loaded thread its sandbox back. Only a chosen one gets more than the configuration gives, and
 * only if nobody has asked for less since: not this request's `config`, nor another client whose choice Codex has kept.
 */
export function changeToRegain(
  { chosen, ...known }: StoredSandbox,
  loaded: Settings,
  configured: Settings,
  requestConfig: LoadOptions["config"],
): SettingsChange {
  const now = sandboxOf(loaded);
  const usual = { network: false, slashTmp: true, tmpdir: true, roots: [] };
  const { mode, profile, details } = sandboxKeysOf(requestConfig);
  let wanted = withinDetails({ ...(now.type === known.type ? now : usual), ...known } as Sandbox, details);
  if (!chosen || mode || profile) wanted = limitedTo(wanted, configured);
  const isSameProfile = loaded.activePermissionProfile?.id === configured.activePermissionProfile?.id;
  if (!isSameProfile || !hasSameSandbox(loaded, configured)) wanted = limitedTo(wanted, loaded);
  // A built-in profile is Codex's default, and may not last.
  const lasts = !loaded.activePermissionProfile || ownProfile(loaded);
  return lasts && isDeepStrictEqual(wanted, now) ? {} : { sandboxPolicy: policyOf(wanted) };
}

function withinDetails(sandbox: Sandbox, details: Partial<SandboxWorkspaceWrite> | undefined): Sandbox {
  if (sandbox.type !== "workspaceWrite" || !details) return sandbox;
  return commonPart(sandbox, {
    type: sandbox.type,
    network: details.network_access ?? true,
    slashTmp: !details.exclude_slash_tmp,
    tmpdir: !details.exclude_tmpdir_env_var,
    roots: details.writable_roots ?? sandbox.roots,
  });
}

function limitedTo(sandbox: Sandbox, limit: Settings): Sandbox {
  const allowed = sandboxOf(limit);
  const common = commonPart(sandbox, allowed);
  // A policy in place of a profile of the user's would open the paths that the profile protects from writes.
  if (!ownProfile(limit) || isDeepStrictEqual(common, allowed)) return common;
  return { type: "readOnly", network: common.network, slashTmp: false, tmpdir: false, roots: [] };
}
