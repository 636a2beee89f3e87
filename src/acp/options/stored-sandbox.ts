import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import type { SandboxPolicy } from "../../codex/generated/protocol.js";
import type { Settings, SettingsChange } from "../../codex/settings.js";
import { ownProfile } from "./rights.js";

const NARROWEST_FIRST = ["readOnly", "workspaceWrite", "externalSandbox", "dangerFullAccess"] as const;

const RIGHTS_KEY = /^(sandbox_mode|sandbox_workspace_write|default_permissions|permissions)(\.|$)/;

const zSandbox = z.object({
  type: z.enum(NARROWEST_FIRST),
  network: z.boolean(),
  slashTmp: z.boolean(),
  tmpdir: z.boolean(),
  /** Writable beside the workspace's own directories, which each load gives anew. */
  roots: z.array(z.string()),
});

/** Without details, as migrated from format 1, those of the configuration apply. */
export const zStoredSandbox = zSandbox.partial().extend({
  type: zSandbox.shape.type,
  /** The client has named or set it, so it does not shrink with the configuration. */
  chosen: z.boolean().optional(),
});

type Sandbox = z.infer<typeof zSandbox>;
type StoredSandbox = z.infer<typeof zStoredSandbox>;

/** Whether a thread that has just been loaded has the sandbox that the configuration gives today. */
export function isLoadedAsConfigured(stored: StoredSandbox | undefined, loaded: Settings): boolean {
  // Codex keeps a profile, full access and read-only by itself, and replaces only a workspace sandbox.
  if (stored) return stored.type === "workspaceWrite" && !stored.chosen;
  return !loaded.activePermissionProfile && loaded.sandboxPolicy.type === "workspaceWrite";
}

/** The sandbox that Codex may forget when it unloads the thread. `configured` is what the configuration gave it. */
export function sandboxToStore(settings: Settings, configured: Settings | undefined): StoredSandbox | undefined {
  const sandbox = sandboxOf(settings);
  if (settings.activePermissionProfile || sandbox.type === "dangerFullAccess") return undefined;
  const isWithin = configured && isDeepStrictEqual(sandbox, commonPart(sandbox, sandboxOf(configured)));
  return { ...sandbox, chosen: sandbox.type !== "workspaceWrite" || !isWithin };
}

/**
 * The change that gives a loaded thread its sandbox back. Only a chosen one gets more than it was loaded with, and only
 * if nobody has asked for less since: not this request's `config`, nor another client whose choice Codex has kept.
 */
export async function changeToRegain(
  stored: StoredSandbox | undefined,
  loaded: Settings,
  request: { config: object | null | undefined; configuredSettings(): Promise<Settings> },
): Promise<SettingsChange> {
  if (!stored) return {};
  const { chosen, ...known } = stored;
  const now = sandboxOf(loaded);
  const usual = { network: false, slashTmp: true, tmpdir: true, roots: [] };
  const earlier = { ...(now.type === known.type ? now : usual), ...known } as Sandbox;
  const limited = changeTo(limitedTo(earlier, loaded), loaded);
  if (!chosen || Object.keys(request.config ?? {}).some((key) => RIGHTS_KEY.test(key))) return limited;
  const whole = changeTo(earlier, loaded);
  if (isDeepStrictEqual(whole, limited)) return whole;
  return hasSameSandbox(loaded, await request.configuredSettings()) ? whole : limited;
}

export function hasSameSandbox(first: Settings, second: Settings): boolean {
  const isSameProfile = first.activePermissionProfile?.id === second.activePermissionProfile?.id;
  return isSameProfile && isDeepStrictEqual(sandboxOf(first), sandboxOf(second));
}

function limitedTo(earlier: Sandbox, loaded: Settings): Sandbox {
  const now = sandboxOf(loaded);
  const common = commonPart(earlier, now);
  // A policy in place of a profile of the user's would open the paths that the profile protects from writes.
  if (!ownProfile(loaded) || isDeepStrictEqual(common, now)) return common;
  return { type: "readOnly", network: common.network, slashTmp: false, tmpdir: false, roots: [] };
}

function changeTo(wanted: Sandbox, loaded: Settings): SettingsChange {
  // A built-in profile is Codex's default, and may not last.
  const lasts = !loaded.activePermissionProfile || ownProfile(loaded);
  return lasts && isDeepStrictEqual(wanted, sandboxOf(loaded)) ? {} : { sandboxPolicy: policyOf(wanted) };
}

function commonPart(first: Sandbox, second: Sandbox): Sandbox {
  const isFirstNarrower = NARROWEST_FIRST.indexOf(first.type) <= NARROWEST_FIRST.indexOf(second.type);
  const [narrow, wide] = isFirstNarrower ? [first, second] : [second, first];
  return {
    type: narrow.type,
    network: narrow.network && wide.network,
    slashTmp: narrow.slashTmp && wide.slashTmp,
    tmpdir: narrow.tmpdir && wide.tmpdir,
    roots: narrow.roots.filter((root) => wide.type !== "workspaceWrite" || wide.roots.includes(root)),
  };
}

function sandboxOf({ sandboxPolicy: policy, environments }: Settings): Sandbox {
  const { type } = policy;
  const network = type === "dangerFullAccess" || policy.networkAccess === true || policy.networkAccess === "enabled";
  if (type !== "workspaceWrite") {
    return { type, network, slashTmp: type !== "readOnly", tmpdir: type !== "readOnly", roots: [] };
  }
  const workspace = environments?.flatMap(({ runtimeWorkspaceRoots }) => runtimeWorkspaceRoots) ?? [];
  const roots = policy.writableRoots.filter((root) => !workspace.includes(root));
  return { type, network, slashTmp: !policy.excludeSlashTmp, tmpdir: !policy.excludeTmpdirEnvVar, roots };
}

function policyOf({ type, network, slashTmp, tmpdir, roots }: Sandbox): SandboxPolicy {
  switch (type) {
    case "readOnly":
      return { type, networkAccess: network };
    case "workspaceWrite":
      return {
        type,
        writableRoots: roots,
        networkAccess: network,
        excludeTmpdirEnvVar: !tmpdir,
        excludeSlashTmp: !slashTmp,
      };
    case "externalSandbox":
      return { type, networkAccess: network ? "enabled" : "restricted" };
    case "dangerFullAccess":
      return { type };
  }
}
