import { randomUUID } from "node:crypto";
import { dirname, join } from "node:path";
import type { CodexClient } from "../codex-client.js";

const SKILL_FOLDERS = [".agents/skills", ".codex/skills"];
/** For each session. A change in a folder beyond these is found when a prompt names a skill, or by `/skills`. */
const MAX_WATCHED_FOLDERS = 256;

/** Has Codex watch the folders that hold skills, or may come to. By itself it misses those that are made later. */
export class SkillFolderWatch {
  readonly #idsByPath = new Map<string, string>();
  /** These are watched too: the watch of a missing folder can miss it when its parents are made along with it. */
  #projects: string[] = [];

  constructor(private readonly codex: CodexClient) {}

  mayChangeSkills({ watchId, changedPaths }: { watchId: string; changedPaths: string[] }): boolean {
    const [path] = [...this.#idsByPath].find(([, id]) => id === watchId) ?? [];
    if (path === undefined || !this.#projects.includes(path)) return path !== undefined;
    return SKILL_FOLDERS.some((name) => changedPaths.includes(join(path, dirname(name))));
  }

  /** Watches the skills of these folders, and no others. A watch covers one level, so each skill has its own. */
  async follow(folders: string[]): Promise<void> {
    const roots = folders.flatMap((folder) => SKILL_FOLDERS.map((name) => join(folder, name)));
    this.#projects = folders;
    await this.#add([...roots, ...folders]);
    const paths = [...roots, ...folders, ...(await Promise.all(roots.map((root) => this.#foldersIn(root)))).flat()];
    for (const [path, watchId] of this.#idsByPath) {
      if (paths.includes(path)) continue;
      this.#idsByPath.delete(path);
      this.codex.request("fs/unwatch", { watchId }).catch(() => {});
    }
    await this.#add(paths);
  }

  /** Watches end with the connection. */
  forget(): void {
    this.#idsByPath.clear();
  }

  async #add(paths: string[]): Promise<void> {
    const added = paths.filter((path) => !this.#idsByPath.has(path));
    const requests = added.slice(0, MAX_WATCHED_FOLDERS - this.#idsByPath.size).map((path) => {
      const watchId = randomUUID();
      this.#idsByPath.set(path, watchId);
      return this.codex.request("fs/watch", { watchId, path });
    });
    await Promise.allSettled(requests);
  }

  async #foldersIn(path: string): Promise<string[]> {
    const { entries = [] } = (await this.codex.request("fs/readDirectory", { path }).catch(() => undefined)) ?? {};
    return entries.filter(({ isDirectory }) => isDirectory).map(({ fileName }) => join(path, fileName));
  }
}
