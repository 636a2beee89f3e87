import { existsSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import {
  type EntryKind,
  kindOf,
  linkTarget,
  makeDirectories,
  moveFile,
  readBytes,
  removeFile,
  type SafeDisk,
  safeDisk,
} from "./disk.js";
import { IgnoreRules } from "./ignore-rules.js";
import {
  folded,
  isGuardedRoot,
  isInProfile,
  isProtected,
  isUnsafeRoot,
  isWindowsAlias,
  looksSecret,
  relativeName,
} from "./names.js";
import { Refusal } from "./refusal.js";
import { decodeText, MAX_FILE_BYTES } from "./text.js";
import { type Walk, walk } from "./walk.js";

const MAX_FOLLOWED_LINKS = 8;

interface WorkspaceOptions {
  ripgrepPath(): string;
  codexHome: string;
  /** Admits names such as `.env` and `id_rsa`. */
  allowSensitivePaths?: boolean;
  platform?: string;
}

/** A path that the policy admits, relative to the root. */
export interface Entry {
  path: string;
  kind: EntryKind;
}

/** The files beneath one folder that a model may see. */
export class Workspace {
  /** The physical root. */
  readonly root: string;
  readonly #givenRoot: string;
  readonly #codexHome: string;
  readonly #disk: SafeDisk | undefined;
  readonly #ignoreRules: IgnoreRules;

  constructor(
    root: string,
    private readonly options: WorkspaceOptions,
  ) {
    this.#givenRoot = resolve(root);
    this.root = realpathSync(root);
    this.#codexHome = existsSync(options.codexHome) ? realpathSync(options.codexHome) : options.codexHome;
    if (isUnsafeRoot(this.root)) {
      throw new Refusal("unsafeRoot", `${this.root} is too wide to be a workspace. Open a project folder instead.`);
    }
    if (isGuardedRoot(this.root, options.allowSensitivePaths) || isInProfile(this.#codexHome, this.root)) {
      throw new Refusal("unsafeRoot", `${this.root} is in a protected or secret folder, so it cannot be a workspace.`);
    }
    this.#disk = safeDisk(options.platform);
    this.#ignoreRules = new IgnoreRules(this.root);
  }

  get hasSafeDisk(): boolean {
    return this.#disk !== undefined;
  }

  /** Spelled with the root as it was given, which is how an editor knows the file. */
  absolute(path: string): string {
    return join(this.#givenRoot, path);
  }

  /** Only checks that the path stays inside. */
  relative(input: string): string {
    return relativeName([this.#givenRoot, this.root], input);
  }

  /** Applies the whole path policy. A symlink gives its target's entry, if the policy admits both. */
  admit(input: string, access: "read" | "write", expected: "file" | "directory"): Promise<Entry> {
    return this.#admit(input, access, expected, MAX_FOLLOWED_LINKS);
  }

  async #admit(input: string, access: "read" | "write", expected: "file" | "directory", links: number): Promise<Entry> {
    const path = this.relative(input);
    if ((this.options.platform ?? process.platform) === "win32" && isWindowsAlias(path)) {
      throw new Refusal("invalid", `${path} may stand for another name on Windows. Use the file's own name.`);
    }
    const changesProfile = access === "write" && isInProfile(this.#codexHome, join(this.root, path));
    const foldedPath = folded(path);
    if (changesProfile || isProtected(foldedPath, access)) {
      throw new Refusal("protected", `${path} is in a protected folder.`);
    }
    if (this.#hides(foldedPath)) {
      throw new Refusal("sensitive", `${path} looks like it holds secrets, and sensitive paths are not allowed.`);
    }
    const target = linkTarget(this.root, path);
    const kind = target ? "missing" : kindOf(this.root, path);
    if (kind !== "missing" && kind !== expected) {
      throw new Refusal("invalid", `${path || "The workspace root"} is a ${kind}, not a ${expected}.`);
    }
    if (path && (await this.#ignoreRules.ignores(path, expected === "directory"))) {
      throw new Refusal("ignored", `${path} is excluded by the workspace's ignore rules.`);
    }
    if (!target) return { path, kind };
    if (links === 0) throw new Refusal("symlink", `${path} leads through too many symbolic links.`);
    return this.#admit(target, access, expected, links - 1).catch((error) => {
      if (!(error instanceof Refusal) || error.code === "symlink") throw error;
      throw new Refusal("symlink", `${path} leads through a symbolic link to a path that is refused: ${error.message}`);
    });
  }

  /** Reads a path that was admitted or found by a walk. Returns `undefined` when it does not exist. */
  readText(path: string, maxBytes = MAX_FILE_BYTES): string | undefined {
    const bytes = readBytes(this.#safeDisk("Reading a file that is not open"), this.root, path, maxBytes);
    return bytes && decodeText(path, bytes);
  }

  /** Makes an admitted directory, and its parents. */
  makeDirectory(path: string): void {
    if (kindOf(this.root, path) !== "directory") makeDirectories(this.#safeDisk("Making a directory"), this.root, path);
  }

  /** Deletes an admitted file. */
  remove(path: string): void {
    removeFile(this.#safeDisk("Deleting a file"), this.root, path);
  }

  /** Renames an admitted file to an admitted path that is free, and whose folder exists. */
  move(from: string, to: string): void {
    moveFile(this.#safeDisk("Renaming a file"), this.root, from, to);
  }

  list(folder: string): Promise<Walk> {
    return this.#walk(folder, ["--files"]);
  }

  /** The files that hold the text on disk. Their content must still be read through `readText` or the editor. */
  filesContaining(folder: string, text: string, options: { ignoreCase: boolean; maxBytes: number }): Promise<Walk> {
    this.#safeDisk("Searching");
    const matching = ["--fixed-strings", options.ignoreCase ? "--ignore-case" : "--case-sensitive", `--regexp=${text}`];
    return this.#walk(folder, ["--files-with-matches", `--max-filesize=${options.maxBytes}`, ...matching]);
  }

  #walk(folder: string, args: string[]): Promise<Walk> {
    const keep = (path: string) => isWithin(folder, path) && !this.#hides(path);
    return walk(this.options.ripgrepPath(), this.root, args, keep);
  }

  #hides(path: string): boolean {
    return !this.options.allowSensitivePaths && looksSecret(path);
  }

  #safeDisk(action: string): SafeDisk {
    if (this.#disk) return this.#disk;
    throw new Refusal("unsupported", `${action} is unsupported on this system, which lacks symlink-proof file access.`);
  }
}

export function isWithin(folder: string, path: string): boolean {
  return folder === "" || (path.startsWith(folder) && path[folder.length] === "/");
}
