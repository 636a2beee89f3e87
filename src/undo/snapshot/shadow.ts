import { chmodSync, copyFileSync, mkdirSync, readdirSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import type { HashAlgorithm } from "../tree/entry.js";
import { type Name, namesIn, nulSeparated } from "../tree/names.js";
import { forEachPaced } from "../tree/paced.js";
import type { Git, WorkTree } from "./work-tree.js";

const SUBMODULE_MODE = "160000";
/** With these off, Git compares the bytes on disk, and runs no filter. */
const RAW_ATTRIBUTES = "* -text -eol -filter -ident -working-tree-encoding\n";

/**
 * A Git folder of our own, with a copy of the user's index and none of their settings. Git is quick at finding the
 * files whose time stamps differ from an index, and here it can do so without touching the user's repository.
 */
export class Shadow {
  private readonly git: Git;
  /** Only for reading objects. A command that reads a sparse index also writes trees, wherever it finds objects. */
  readonly gitWithObjects: Git;

  constructor(
    private readonly folder: string,
    private readonly workTree: WorkTree,
  ) {
    const env = {
      GIT_DIR: folder,
      GIT_WORK_TREE: workTree.repository.root,
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_CONFIG_GLOBAL: devNull,
      GIT_CONFIG_COUNT: "0",
    };
    this.git = workTree.git(env);
    this.gitWithObjects = workTree.git({
      ...env,
      GIT_OBJECT_DIRECTORY: join(workTree.repository.commonDir, "objects"),
    });
  }

  /** Holds none of the user's objects. */
  get objectFolder(): string {
    return join(this.folder, "objects");
  }

  get indexFile(): string {
    return join(this.folder, "index");
  }

  /** Returns whether the user's index is split. */
  async create(algorithm: HashAlgorithm): Promise<boolean> {
    this.#writeSettings(algorithm);
    const isSplit = this.#copyIndex();
    if (isSplit) await this.git(["update-index", "--no-split-index"]);
    return isSplit;
  }

  /** The files that Git will watch with the blob of each, in order, and the tracked names that it would overlook. */
  async list(): Promise<{ names: Name[]; blobs: string[]; unwatched: Name[] }> {
    const listing = { names: [] as Name[], blobs: [] as string[], unwatched: [] as Name[] };
    await forEachPaced(namesIn(await this.git(["ls-files", "-z", "--stage", "-v"])), (line) => {
      // A line is "TAG MODE BLOB STAGE\tNAME". Tags other than H mark conflicts, assume-unchanged and skip-worktree.
      const tab = line.indexOf("\t");
      if (line.startsWith("H") && !line.startsWith(SUBMODULE_MODE, 2)) {
        listing.names.push(line.slice(tab + 1));
        listing.blobs.push(line.slice("H 100644 ".length, tab - " 0".length));
      } else listing.unwatched.push(line.slice(tab + 1));
    });
    return listing;
  }

  /** Drops these names, and takes the time stamps of files that were touched but still match their blobs. */
  async prepare(unwatched: Name[]): Promise<void> {
    const refresh = ["-q", "--unmerged", "--ignore-submodules", "--refresh"];
    await this.git(
      ["update-index", "--index-version=4", ...refresh, "--force-remove", "-z", "--stdin"],
      nulSeparated(unwatched),
    );
  }

  /** The indexed files that were touched in any way, or deleted. */
  async touched(): Promise<Name[]> {
    return namesIn(await this.git(["diff-files", "-z", "--name-only", "--no-ext-diff"]));
  }

  /** Whatever is not indexed, ignored or not. A folder with nothing indexed in it is listed alone. */
  async others(): Promise<Name[]> {
    const names = namesIn(await this.git(["ls-files", "-z", "--others", "--directory"]));
    return names.map((name) => name.replace(/\/$/, ""));
  }

  #writeSettings(algorithm: HashAlgorithm): void {
    for (const folder of ["objects", "refs", "info"]) {
      mkdirSync(join(this.folder, folder), { recursive: true, mode: 0o700 });
    }
    // Modes are read from the disk. To Git, a change of mode is still a change of ctime.
    const settings = "[core]\nrepositoryFormatVersion = 1\nfileMode = false\nsymlinks = false\n";
    const files = {
      HEAD: "ref: refs/heads/none\n",
      config: `${settings}[extensions]\nobjectFormat = ${algorithm}\n`,
      "info/attributes": RAW_ATTRIBUTES,
    };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(this.folder, name), text, { mode: 0o600 });
  }

  #copyIndex(): boolean {
    const { indexFile, repository } = this.workTree;
    const stats = statSync(indexFile, { throwIfNoEntry: false });
    if (!stats) return false;
    copyFileSync(indexFile, this.indexFile);
    chmodSync(this.indexFile, 0o600);
    // Git distrusts the entries that are as new as the index, so the copy must not look newer.
    utimesSync(this.indexFile, stats.atime, Math.floor(stats.mtimeMs / 1000));
    const shared = readdirSync(repository.gitDir).filter((file) => file.startsWith("sharedindex."));
    for (const file of shared) copyFileSync(join(repository.gitDir, file), join(this.folder, file));
    return shared.length > 0;
  }
}
