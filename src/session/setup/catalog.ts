import type { ConfigRequirements, Model, PermissionProfileSummary } from "../../codex/generated/protocol.js";
import { collect } from "../../codex/paging.js";
import type { CodexClient } from "../codex-client.js";

/** What there is to choose from. */
export interface Catalog {
  models: Model[];
  profiles: PermissionProfileSummary[];
  /** What an administrator allows. */
  requirements: ConfigRequirements | null;
}

export async function loadCatalog(codex: CodexClient, cwd: string): Promise<Catalog> {
  const [models, profiles, { requirements }] = await Promise.all([
    collect(codex.list("model/list", { includeHidden: true })),
    collect(codex.list("permissionProfile/list", { cwd })),
    codex.request("configRequirements/read"),
  ]);
  return { models, profiles, requirements };
}

/** Without a list, requirements allow every value. */
export function isAllowed(value: unknown, allowed: unknown[] | null | undefined): boolean {
  return allowed?.includes(value) ?? true;
}
