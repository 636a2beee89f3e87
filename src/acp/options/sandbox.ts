import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import type { SandboxPolicy } from "../../codex/generated/protocol.js";
import type { Settings } from "../../codex/settings.js";

const NARROWEST_FIRST = ["readOnly", "workspaceWrite", "externalSandbox", "dangerFullAccess"] as const;

export const zSandbox = z.object({
  type: z.enum(NARROWEST_FIRST),
  network: z.boolean(),
  slashTmp: z.boolean(),
  tmpdir: z.boolean(),
  /** Writable beside the workspace's own directories, which each load gives anew. */
  roots: z.array(z.string()),
});

/** What a sandbox allows, in a form that can be compared, and that still holds when the workspace has changed. */
export type Sandbox = z.infer<typeof zSandbox>;

export function ownProfile({ activePermissionProfile: profile }: Settings): string | undefined {
  return profile?.id.startsWith(":") ? undefined : profile?.id;
}

export function hasSameSandbox(first: Settings, second: Settings): boolean {
  return ownProfile(first) === ownProfile(second) && isDeepStrictEqual(sandboxOf(first), sandboxOf(second));
}

export function commonPart(first: Sandbox, second: Sandbox): Sandbox {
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

export function sandboxOf({ sandboxPolicy: policy, environments }: Settings): Sandbox {
  const { type } = policy;
  const network = type === "dangerFullAccess" || policy.networkAccess === true || policy.networkAccess === "enabled";
  if (type !== "workspaceWrite") {
    return { type, network, slashTmp: type !== "readOnly", tmpdir: type !== "readOnly", roots: [] };
  }
  const workspace = environments?.flatMap(({ runtimeWorkspaceRoots }) => runtimeWorkspaceRoots) ?? [];
  const roots = policy.writableRoots.filter((root) => !workspace.includes(root));
  return { type, network, slashTmp: !policy.excludeSlashTmp, tmpdir: !policy.excludeTmpdirEnvVar, roots };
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
