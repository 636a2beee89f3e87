import type { Model, PermissionProfileSummary } from "../../codex/generated/protocol.js";
import { collect } from "../../codex/paging.js";
import type { CodexClient } from "../codex-client.js";

/** What there is to choose from. */
export interface Catalog {
  models: Model[];
  profiles: PermissionProfileSummary[];
}

export async function loadCatalog(codex: CodexClient, cwd: string): Promise<Catalog> {
  const [models, profiles] = await Promise.all([
    collect(codex.list("model/list", { includeHidden: true })),
    collect(codex.list("permissionProfile/list", { cwd })),
  ]);
  return { models, profiles };
}
