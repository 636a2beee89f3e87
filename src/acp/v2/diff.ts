import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import type { FileUpdateChange } from "../../codex/generated/protocol.js";
import { gitPatch, movedTo } from "../../codex/items/patches.js";

export function toDiff(changes: FileUpdateChange[]): acp.Diff {
  // ACP wants absolute paths without Git's `a/` and `b/`.
  const text = changes.map((change) => gitPatch(change, (path) => path)).join("");
  return { changes: changes.map(toChange), patch: { format: "git_patch", text } };
}

function toChange(change: FileUpdateChange): acp.DiffChange {
  const { path, kind } = change;
  const target = movedTo(change);
  if (target) return { operation: "move", oldPath: path, path: target, fileType: "text" };
  return { operation: kind.type === "update" ? "modify" : kind.type, path, fileType: "text" } as acp.DiffChange;
}
