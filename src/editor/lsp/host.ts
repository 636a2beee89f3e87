import type { Connection } from "vscode-languageserver";
import type { EditorHost, Snapshot } from "../host.js";

/** The editor is spared sending these again while they are current. */
const MAX_RECENT_SNAPSHOTS = 16;

/** Each method is a request of our own. `workspace/applyEdit` would not do: Neovim reports stale edits as applied. */
export function remoteHost(connection: Connection): EditorHost {
  const recent = new Map<string, Snapshot>();
  const ask =
    (name: keyof EditorHost) =>
    async <Result>(params: object = {}): Promise<Result> =>
      ((await connection.sendRequest<Result | null>(`codex/${name}`, params)) ?? undefined) as Result;
  return {
    async snapshot(request) {
      const known = recent.get(request.path);
      const reply = await ask("snapshot")<(Omit<Snapshot, "text"> & { text?: string }) | undefined>({
        ...request,
        known: known?.version,
      });
      recent.delete(request.path);
      if (!reply) return undefined;
      const snapshot = { ...reply, text: reply.text ?? known?.text ?? "" };
      recent.set(request.path, snapshot);
      for (const oldest of recent.keys()) if (recent.size > MAX_RECENT_SNAPSHOTS) recent.delete(oldest);
      return snapshot;
    },
    unsavedPaths: ask("unsavedPaths"),
    edit: ask("edit"),
    undo: ask("undo"),
    moved: ask("moved"),
    reload: ask("reload"),
    state: ask("state"),
    reveal: ask("reveal"),
    act: ask("act"),
  };
}
