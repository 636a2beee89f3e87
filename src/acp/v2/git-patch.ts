import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import type { FileUpdateChange } from "../../codex/generated/protocol.js";
import { hunksOf, movedTo } from "../../session/projection/file-changes.js";

/** Codex does not report modes, and Git needs one to tell a new or deleted file. */
const ASSUMED_MODE = "100644";

export function toDiff(changes: FileUpdateChange[]): acp.Diff {
  return { changes: changes.map(toChange), patch: { format: "git_patch", text: changes.map(toPatch).join("") } };
}

function toChange(change: FileUpdateChange): acp.DiffChange {
  const { path, kind } = change;
  const target = movedTo(change);
  if (target) return { operation: "move", oldPath: path, path: target, fileType: "text" };
  return { operation: kind.type === "update" ? "modify" : kind.type, path, fileType: "text" } as acp.DiffChange;
}

/** ACP wants absolute paths without Git's `a/` and `b/`. */
function toPatch(change: FileUpdateChange): string {
  const from = quotePath(change.path);
  const to = quotePath(movedTo(change) ?? change.path);
  const header = `diff --git ${from} ${to}\n`;
  const body = (before: string, after: string, hunks: string) => hunks && `--- ${before}\n+++ ${after}\n${hunks}`;
  switch (change.kind.type) {
    case "add":
      return `${header}new file mode ${ASSUMED_MODE}\n${body("/dev/null", to, hunksOf(change))}`;
    case "delete":
      return `${header}deleted file mode ${ASSUMED_MODE}\n${body(from, "/dev/null", hunksOf(change))}`;
    case "update":
      return `${header}${from === to ? "" : `rename from ${from}\nrename to ${to}\n`}${body(from, to, hunksOf(change))}`;
  }
}

/** Quoted as Git does, so that a name cannot pass for a line of the patch. */
function quotePath(path: string): string {
  const toOctal = (control: string) =>
    [...Buffer.from(control)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`);
  const escaped = path.replace(/["\\]/g, "\\$&").replace(/\p{Cc}/gu, (control) => toOctal(control).join(""));
  return escaped === path ? path : `"${escaped}"`;
}
