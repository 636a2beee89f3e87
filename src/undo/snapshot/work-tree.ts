import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { GitError, gitBytes } from "../../workspace/git.js";
import type { GitRepository } from "../../workspace/repository.js";
import { stampOf } from "../tree/entry.js";
import { type Name, nameOf, namesIn, nulSeparated } from "../tree/names.js";

export type Git = (args: string[], input?: string | Buffer) => Promise<Buffer>;

const PLAIN_PATHSPECS = Object.fromEntries(
  ["LITERAL", "GLOB", "NOGLOB", "ICASE"].map((kind) => [`GIT_${kind}_PATHSPECS`, "0"]),
);

/** The questions that are put to the user's own repository. None reads a file's content, and none writes. */
export class WorkTree {
  readonly #path: string;
  #head: { stamp: string; value: string } | undefined;
  #trackedIgnored: { stamp: string; value: Name[] } | undefined;

  constructor(readonly repository: GitRepository) {
    // Git runs outside the sandbox here, and a turn can put a program in any folder of the work tree.
    const folders = (process.env.PATH ?? "").split(delimiter);
    this.#path = folders.filter((folder) => !leadsInto(repository.root, folder)).join(delimiter);
  }

  get indexFile(): string {
    return join(this.repository.gitDir, "index");
  }

  indexStamp(): string {
    return stampOfFile(this.indexFile);
  }

  /** No filter needs turning off: with this repository's settings, no command that runs one is used. */
  git(env: NodeJS.ProcessEnv = {}): Git {
    const options = { env: { PATH: this.#path, ...PLAIN_PATHSPECS, ...env }, runsFilters: true };
    return (args, input) => gitBytes(this.repository.root, args, { ...options, input });
  }

  async ignoredAmong(names: Name[]): Promise<Set<Name>> {
    if (names.length === 0) return new Set();
    // Without "./", a leading colon would make a name a pattern.
    const input = nulSeparated(names.map((name) => `./${name}`));
    const output = await this.git()(["check-ignore", "--no-index", "--stdin", "-z"], input).catch(noAnswer);
    return new Set(namesIn(output).map((name) => name.slice(2)));
  }

  /** The files that are tracked although a rule ignores them. Any tree that Git writes meanwhile goes to `objectFolder`. */
  async trackedIgnored(objectFolder: string): Promise<Name[]> {
    const stamp = this.indexStamp();
    if (this.#trackedIgnored?.stamp !== stamp) {
      const output = await this.git({ GIT_OBJECT_DIRECTORY: objectFolder })([
        "ls-files",
        "-z",
        "--cached",
        "--ignored",
        "--exclude-standard",
      ]);
      this.#trackedIgnored = { stamp, value: namesIn(output) };
    }
    return this.#trackedIgnored.value;
  }

  /** The commit and branch that HEAD is at, for comparing. Git is asked only if a file that holds them has changed. */
  async head(): Promise<string> {
    const { gitDir, commonDir } = this.repository;
    if (!existsSync(join(gitDir, "HEAD"))) throw new Error(`The repository ${gitDir} has been removed or damaged.`);
    const pointer = readFileSync(join(gitDir, "HEAD"), "utf8").trim();
    const files = [pointer.replace(/^ref: /, ""), "packed-refs", "reftable/tables.list"];
    const stamps = [gitDir, commonDir].flatMap((folder) => files.map((file) => stampOfFile(join(folder, file))));
    const stamp = [pointer, ...stamps].join();
    if (this.#head?.stamp !== stamp) {
      const commit = await this.git()(["rev-parse", "--verify", "--quiet", "HEAD"]).catch(noAnswer);
      this.#head = { stamp, value: `${commit.toString().trim()} ${pointer}` };
    }
    return this.#head.value;
  }
}

function noAnswer(error: unknown): Buffer {
  if (error instanceof GitError && error.exitCode === 1) return Buffer.alloc(0);
  throw error;
}

function stampOfFile(path: string): string {
  try {
    return stampOf(statSync(path));
  } catch {
    return "";
  }
}

function leadsInto(root: string, folder: string): boolean {
  if (nameOf(root, folder) !== undefined) return true;
  try {
    return nameOf(root, realpathSync.native(folder)) !== undefined;
  } catch {
    return true;
  }
}
