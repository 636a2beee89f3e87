import { expandDottedKeys } from "../../codex/config.js";
import type { SandboxWorkspaceWrite } from "../../codex/generated/protocol.js";
import { hasSameSandbox, intersect, policyOf, type Rights, rightsOf, sandboxOf } from "../../codex/rights/rights.js";
import type { Settings, SettingsChange } from "../../codex/settings.js";
import type { LoadOptions } from "../../codex/thread/load-requests.js";
import type { StoredSandbox } from "../records.js";

const SANDBOX_MODES = new Map<unknown, Rights["type"]>([
  ["read-only", "readOnly"],
  ["workspace-write", "workspaceWrite"],
]);

/** What a thread's `config` says about its sandbox. */
export function sandboxKeysOf(config: Record<string, unknown> | null | undefined) {
  const { sandbox_mode, default_permissions, sandbox_workspace_write } = expandDottedKeys(config);
  const details = sandbox_workspace_write as Partial<SandboxWorkspaceWrite> | undefined;
  return { mode: sandbox_mode, profile: default_permissions, details };
}

/** The most that these keys allow. What they do not mention is as in `rights`. */
export function allowedBy({ mode, details }: Partial<ReturnType<typeof sandboxKeysOf>>, rights: Rights): Rights {
  const type = SANDBOX_MODES.get(mode) ?? rights.type;
  if (rights.type !== "workspaceWrite" || !details) return { ...rights, type };
  return {
    ...rights,
    type,
    network: details.network_access ?? true,
    slashTmp: !details.exclude_slash_tmp,
    tmpdir: !details.exclude_tmpdir_env_var,
    roots: details.writable_roots ?? rights.roots,
  };
}

/**
 * Gives the way to store the sandbox, which Codex may forget when it unloads the thread. `opened` is what the session
 * began with, and `wasChosen` tells whether the client had chosen that.
 */
export function sandboxStorer(opened: Settings, wasChosen: boolean, configured: Settings) {
  return (settings: Settings): StoredSandbox | undefined => {
    const rights = rightsOf(settings);
    if (settings.activePermissionProfile || rights.type === "dangerFullAccess") return undefined;
    const isAsOpened = !opened.activePermissionProfile && hasSameSandbox(rights, rightsOf(opened));
    return { ...sandboxOf(rights), chosen: isAsOpened ? wasChosen : !hasSameSandbox(rights, rightsOf(configured)) };
  };
}

/**
 * The change that gives a loaded thread its sandbox back. Only a chosen one gets more than the configuration gives, and
 * only if nobody has asked for less since: not this request's `config`, nor another client whose choice Codex has kept.
 */
export function restoreSandboxChange(
  { chosen, ...stored }: StoredSandbox,
  loaded: Settings,
  configured: Settings,
  requestConfig: LoadOptions["config"],
): SettingsChange {
  const [now, usual] = [rightsOf(loaded), rightsOf(configured)];
  const defaults = now.type !== stored.type && { network: false, slashTmp: true, tmpdir: true, roots: [] };
  const { mode, profile, details } = sandboxKeysOf(requestConfig);
  let wanted = { ...now, ...defaults, ...stored, profile: undefined } as Rights;
  wanted = intersect(wanted, allowedBy({ details }, wanted));
  if (!chosen || mode || profile) wanted = policyWithin(wanted, usual);
  const isSameProfile = loaded.activePermissionProfile?.id === configured.activePermissionProfile?.id;
  if (!isSameProfile || !hasSameSandbox(now, usual)) wanted = policyWithin(wanted, now);
  // A built-in profile is Codex's default, and may not last.
  const lasts = !loaded.activePermissionProfile || now.profile;
  return lasts && hasSameSandbox({ ...wanted, profile: now.profile }, now) ? {} : { sandboxPolicy: policyOf(wanted) };
}

function policyWithin(rights: Rights, limit: Rights): Rights {
  const common = { ...intersect(rights, limit), profile: undefined };
  // A policy in place of a profile of the user's would open the paths that the profile protects from writes.
  if (!limit.profile || hasSameSandbox({ ...common, profile: limit.profile }, limit)) return common;
  return { ...common, type: "readOnly", slashTmp: false, tmpdir: false, roots: [] };
}
