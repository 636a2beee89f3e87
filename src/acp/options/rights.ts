import type { Settings } from "../../codex/settings.js";
import { ownProfile } from "./sandbox.js";

export const SANDBOX_PROFILES = new Map([
  ["read-only", ":read-only"],
  ["workspace-write", ":workspace"],
  ["danger-full-access", ":danger-full-access"],
]);

/** Whether a turn that began with `before` may do something that `after` forbids. In doubt, it may. */
export function narrows(before: Settings, after: Settings): boolean {
  if (after.approvalPolicy === "untrusted" && before.approvalPolicy !== "untrusted") return true;
  if (after.sandboxPolicy.type === "dangerFullAccess") return false;
  // A profile of the user's can protect paths that the policy does not show.
  if (ownProfile(before) !== ownProfile(after)) return true;
  const kept = rightsOf(after);
  return rightsOf(before).some((right) => !kept.includes(right));
}

function rightsOf({ sandboxPolicy: policy, approvalPolicy, approvalsReviewer }: Settings): string[] {
  const rights = approvalsReviewer !== "user" && approvalPolicy !== "never" ? ["automatic approval"] : [];
  if (policy.type !== "readOnly") rights.push(policy.type);
  if ("networkAccess" in policy && [true, "enabled"].includes(policy.networkAccess)) rights.push("network");
  if (policy.type !== "workspaceWrite") return rights;
  if (!policy.excludeSlashTmp) rights.push("/tmp");
  if (!policy.excludeTmpdirEnvVar) rights.push("$TMPDIR");
  return [...rights, ...policy.writableRoots];
}
