import { readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative, sep } from "node:path";
import ignore, { type Ignore } from "ignore";
import { sizeRefusal } from "./disk.js";
import { askGit } from "./git.js";
import { isUnsafeRoot } from "./names.js";
import { Refusal } from "./refusal.js";
import { ancestry, findRepository, type GitRepository } from "./repository.js";

const MAX_RULE_FILE_BYTES = 1024 * 1024;
const MAX_CACHED_RULE_FILES = 1024;
/** Where the file system ignores case, another spelling would reach the same file. */
const MATCHING = { ignorecase: process.platform !== "linux", allowRelativePaths: true };

const RULE_FILE = /(^|\/)\.(git|rg)?ignore$/i;

/** A model may add ignore rules, but never lift one: it could then read what the rule hid. */
export function checkRulesKept(path: string, before: string, after: string): void {
  if (!RULE_FILE.test(path)) return;
  const kept = before.split(/\r?\n/).filter(Boolean);
  let [matched, negates] = [0, false];
  for (const line of after.split(/\r?\n/)) {
    if (line === kept[matched]) matched++;
    else negates ||= line.trimStart().startsWith("!");
  }
  if (matched === kept.length && !negates && Buffer.byteLength(after) <= MAX_RULE_FILE_BYTES / 2) return;
  const advice = 'You may add rules that do not start with "!". Any other change is for the user to make.';
  throw new Refusal("protected", `${path} decides which files you may read. ${advice}`);
}

/** The repository whose rules apply. One that spans the home folder holds dotfiles, and commonly ignores all else. */
export function projectRepository(folder: string): GitRepository | undefined {
  const repository = findRepository(folder);
  return repository && !isUnsafeRoot(repository.root) ? repository : undefined;
}

/** Decides for one path, which need not exist, what ripgrep decides during a walk. */
export class IgnoreRules {
  #excludeFiles: Promise<string[]> | undefined;
  readonly #cache = new Map<string, { stamp: string; rules: Ignore }>();

  constructor(private readonly root: string) {}

  async ignores(path: string, isDirectory: boolean): Promise<boolean> {
    this.#excludeFiles ??= excludeFiles(this.root);
    const excludes = await this.#excludeFiles;
    const parts = path.split("/");
    return parts.some((_, index) => {
      const entry = join(this.root, ...parts.slice(0, index + 1));
      return this.#ignoresEntry(entry, isDirectory || index < parts.length - 1, excludes);
    });
  }

  #ignoresEntry(entry: string, isDirectory: boolean, excludes: string[]): boolean {
    const folders = ancestry(dirname(entry));
    const upTo = (top: string) => folders.slice(0, folders.indexOf(top) + 1);
    const inRepository = projectRepository(this.root) !== undefined;
    const top = (inRepository && findRepository(dirname(entry))?.root) || this.root;
    const named = (name: string, within: string[]) => within.map((base) => ({ base, file: join(base, name) }));
    const sources = [
      ...[".rgignore", ".ignore"].flatMap((name) => named(name, inRepository ? folders : upTo(this.root))),
      ...named(".gitignore", upTo(top)),
      ...excludes.map((file) => ({ base: top, file })),
    ];
    for (const { base, file } of sources) {
      const rules = this.#rulesIn(file);
      if (!rules) continue;
      const parts = relative(base, entry).split(sep);
      // The library would also blame the entry for a parent, but the parents have been let in already.
      const parents = parts.slice(1).map((_, depth) => `!/${"*/".repeat(depth + 1)}`);
      const { ignored, unignored } = ignore(MATCHING)
        .add(rules)
        .add(parents)
        .test(parts.join("/") + (isDirectory ? "/" : ""));
      if (ignored || unignored) return ignored;
    }
    return false;
  }

  #rulesIn(file: string): Ignore | undefined {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile()) return undefined;
    if (stats.size > MAX_RULE_FILE_BYTES) throw sizeRefusal(`The ignore file ${file}`, MAX_RULE_FILE_BYTES);
    const stamp = `${stats.ino}:${stats.ctimeMs}:${stats.size}`;
    if (this.#cache.get(file)?.stamp !== stamp) {
      if (this.#cache.size >= MAX_CACHED_RULE_FILES) this.#cache.clear();
      this.#cache.set(file, { stamp, rules: ignore(MATCHING).add(readFileSync(file, "utf8")) });
    }
    return this.#cache.get(file)?.rules;
  }
}

/** The ignore files that live outside the working tree, strongest first. */
async function excludeFiles(root: string): Promise<string[]> {
  const repository = projectRepository(root);
  const configured = await askGit(root, ["config", "--global", "--path", "core.excludesFile"]).catch(() => undefined);
  const global = configured ?? join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git", "ignore");
  return repository ? [join(repository.commonDir, "info", "exclude"), global] : [global];
}
