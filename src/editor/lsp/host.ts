import type { Connection } from "vscode-languageserver";
import type { EditorHost } from "../host.js";

/** Each method is a request of our own. `workspace/applyEdit` would not do: Neovim reports stale edits as applied. */
export function remoteHost(connection: Connection): EditorHost {
  const ask =
    (name: keyof EditorHost) =>
    async <Result>(params: object = {}): Promise<Result> =>
      ((await connection.sendRequest<Result | null>(`codex/${name}`, params)) ?? undefined) as Result;
  return {
    snapshot: ask("snapshot"),
    unsavedPaths: ask("unsavedPaths"),
    edit: ask("edit"),
    undo: ask("undo"),
    state: ask("state"),
    reveal: ask("reveal"),
    act: ask("act"),
  };
}
