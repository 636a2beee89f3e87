import type { SandboxPolicy, ThreadSettings } from "../generated/protocol.js";

export const SANDBOXES_NARROWEST_FIRST = ["readOnly", "workspaceWrite", "externalSandbox", "dangerFullAccess"] as const;

/** Stands for the common part of two different profiles, which is within either and equals neither. */
const MIXED_PROFILES = ":mixed";

/** What a sandbox allows, in a form that still holds when the workspace has changed. */
export interface Sandbox {
  type: (typeof SANDBOXES_NARROWEST_FIRST)[number];
  network: boolean;
  slashTmp: boolean;
  tmpdir: boolean;
  /** Writable beside the workspace's own directories. */
  roots: string[];
}

/** All that a thread may do without asking its user. */
export interface Rights extends Sandbox {
  /** The directories that have been added to the workspace. */
  directories: string[];
  /** A permission profile of the user's. It can allow and protect paths that the other fields do not show. */
  profile: string | undefined;
  /** Whether it may do what the sandbox allows without asking each time. */
  actsUnasked: boolean;
  /** Whether something other than the user may let it leave the sandbox. */
  leavesUnasked: boolean;
}

type RightsSettings = Pick<
  ThreadSettings,
  "sandboxPolicy" | "activePermissionProfile" | "approvalPolicy" | "approvalsReviewer"
> &
  Partial<Pick<ThreadSettings, "environments">>;

export function rightsOf(settings: RightsSettings, directories: string[] = []): Rights {
  const { sandboxPolicy: policy, activePermissionProfile: profile, approvalPolicy, approvalsReviewer } = settings;
  const { type } = policy;
  const isUnconfined = type === "dangerFullAccess";
  const confined = policy.type === "workspaceWrite" ? policy : undefined;
  // Codex lists the workspace's directories among the writable roots, and adds them to any policy that it is given.
  const workspace = settings.environments?.flatMap(({ runtimeWorkspaceRoots }) => runtimeWorkspaceRoots) ?? [];
  return {
    type,
    network: isUnconfined || policy.networkAccess === true || policy.networkAccess === "enabled",
    slashTmp: type !== "readOnly" && !confined?.excludeSlashTmp,
    tmpdir: type !== "readOnly" && !confined?.excludeTmpdirEnvVar,
    roots: confined?.writableRoots?.filter((root) => !workspace.includes(root)) ?? [],
    directories,
    profile: profile?.id.startsWith(":") ? undefined : profile?.id,
    actsUnasked: approvalPolicy !== "untrusted",
    leavesUnasked: isUnconfined || (approvalsReviewer !== "user" && approvalPolicy !== "never"),
  };
}

/** What both allow. */
export function intersect(first: Rights, second: Rights): Rights {
  const rank = ({ type }: Rights) => SANDBOXES_NARROWEST_FIRST.indexOf(type);
  const [narrow, wide] = rank(first) <= rank(second) ? [first, second] : [second, first];
  const profiles = [first, second].filter(({ type, profile }) => profile || type !== "dangerFullAccess");
  return {
    type: narrow.type,
    network: first.network && second.network,
    slashTmp: first.slashTmp && second.slashTmp,
    tmpdir: first.tmpdir && second.tmpdir,
    roots: narrow.roots.filter((root) => wide.type !== "workspaceWrite" || wide.roots.includes(root)),
    directories: first.directories.filter((directory) => second.directories.includes(directory)),
    profile: new Set(profiles.map(({ profile }) => profile)).size > 1 ? MIXED_PROFILES : profiles[0]?.profile,
    actsUnasked: first.actsUnasked && second.actsUnasked,
    leavesUnasked: first.leavesUnasked && second.leavesUnasked,
  };
}

/** Whether `limit` allows all that `rights` do. In doubt, it does not. */
export function within(rights: Rights, limit: Rights): boolean {
  const common = intersect(rights, limit);
  // A common list is part of the first one, so it is equal if it is as long.
  const size = (value: Rights[keyof Rights]) => (Array.isArray(value) ? value.length : value);
  return (Object.keys(common) as Array<keyof Rights>).every((key) => size(common[key]) === size(rights[key]));
}

/** Whether the two differ at most in their directories and in when they ask. */
export function hasSameSandbox(first: Rights, second: Rights): boolean {
  const alike = { ...first, ...sandboxOf(second), profile: second.profile };
  return within(first, alike) && within(alike, first);
}

export function sandboxOf({ type, network, slashTmp, tmpdir, roots }: Sandbox): Sandbox {
  return { type, network, slashTmp, tmpdir, roots };
}

export function policyOf({ type, network, slashTmp, tmpdir, roots }: Sandbox): SandboxPolicy {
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
