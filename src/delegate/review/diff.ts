import { accessSync, constants } from "node:fs";
import { dirname, join } from "node:path";
import { commitOf, fields, type GitOptions, git } from "../../workspace/git.js";

/**
 * For the inspector alone, which is in a sandbox. Without its filters, a file that the repository stores in another
 * form would always look changed. Git LFS writes while it filters, which fails there, so its files are compared as
 * they are.
 */
const WITH_FILTERS: GitOptions = {
  runsFilters: true,
  settings: ["diff.autoRefreshIndex=true", "filter.lfs.required=false"],
};

const DIFF = ["diff", "--no-ext-diff", "--no-textconv", "--no-color", "--submodule=short"];
const NAMES = ["--name-only", "--no-renames", "-z"];

/** One comparison, without the files that may not be read: Git would fail on them, or print their stored copies. */
export interface Diff {
  /** As `git diff` takes them. */
  revisions: string[];
  pathspecs: string[];
  files: string[];
}

/** A single revision is compared with the working tree. */
export async function compare(root: string, ...revisions: string[]): Promise<Diff> {
  // Unlike `diff`, `diff-index` lists a file without opening it.
  const suspects = await git(
    root,
    [...(revisions.length > 1 ? DIFF : ["diff-index"]), ...NAMES, ...revisions, "--"],
    WITH_FILTERS,
  );
  const denied = new Set(fields(suspects).flatMap((path) => deniedPart(root, path) ?? []));
  const pathspecs = [...denied].map((path) => `:(exclude,literal)${path}`);
  const files = fields(await git(root, [...DIFF, ...NAMES, ...revisions, "--", ...pathspecs], WITH_FILTERS));
  return { revisions, pathspecs, files };
}

export async function headOrEmptyTree(root: string): Promise<string> {
  return (await commitOf(root, "HEAD")) ?? (await git(root, ["hash-object", "-t", "tree", "--stdin"])).trim();
}

export function narrowed(diff: Diff, files: string[]): Diff {
  return { ...diff, files, pathspecs: [...diff.pathspecs, ...files.map((path) => `:(literal)${path}`)] };
}

export function patchOf(root: string, { revisions, pathspecs }: Diff, maxBytes: number): Promise<string> {
  return git(root, [...DIFF, ...revisions, "--", ...pathspecs], { ...WITH_FILTERS, maxOutputBytes: maxBytes });
}

export async function untrackedFiles(root: string): Promise<string[]> {
  const paths = fields(await git(root, ["ls-files", "--others", "--exclude-standard", "-z"]));
  return paths.filter((path) => deniedPart(root, path) === undefined);
}

/** The path, or the outermost folder above it, that may not be read. */
function deniedPart(root: string, path: string, mode = constants.R_OK): string | undefined {
  try {
    accessSync(join(root, path), mode);
  } catch (error) {
    const isDenied = ["EACCES", "EPERM"].includes((error as NodeJS.ErrnoException).code ?? "");
    if (isDenied && path !== ".") return deniedPart(root, dirname(path), constants.X_OK) ?? path;
  }
  return undefined;
}
