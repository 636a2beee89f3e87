import { type Entry, hasContent, stampOf, type Uncovered } from "../tree/entry.js";
import { childOf, foldersAbove, isSafeName, lastPartOf, type Name } from "../tree/names.js";
import { forEachPaced } from "../tree/paced.js";
import { TreeReader } from "../tree/reader.js";
import type { Baseline } from "./baseline.js";
import { capture } from "./capture.js";
import type { Contents } from "./contents.js";
import type { WorkTree } from "./work-tree.js";

const MAX_UNTRACKED_ENTRIES = 100_000;
/** While a command runs, Codex's sandbox guards these names with empty folders. Removing one would lift the guard. */
const SANDBOX_MOUNT_POINTS = new Set([".git", ".codex", ".agents", ".aws"]);

export interface Snapshot {
  /** In milliseconds since 1970, when the look began. */
  takenAt: number;
  head: string;
  /** Whatever may differ from the baseline. */
  entries: Map<Name, Entry>;
}

export interface ScanOptions {
  workTree: WorkTree;
  baseline: Baseline;
  contents: Contents;
  /** Folders of the work tree whose untracked entries count as ignored, whatever Git says. */
  excluded: Name[];
  known(name: Name): Entry | undefined;
  /** Git is asked about these while it lists the tree, which usually leaves nothing to ask afterwards. */
  likelyIgnored: Name[];
  /** The turn's first snapshot. What it covered stays covered, and what it ignored stays ignored. */
  first?: Snapshot;
}

export async function scan(options: ScanOptions): Promise<Snapshot> {
  const { workTree, baseline, contents, first } = options;
  const { shadow, manifest, algorithm } = baseline;
  const takenAt = Date.now();
  const reader = new TreeReader(workTree.repository.root);
  const isIndexNewer = !first && workTree.indexStamp() !== baseline.indexStamp;
  const untracked = new UntrackedWalk(reader, options);
  const [touched, , head, forced] = await Promise.all([
    shadow.touched(),
    Promise.all([shadow.others(), untracked.askAhead()]).then(([names]) => untracked.walk(names)),
    workTree.head(),
    isIndexNewer ? workTree.trackedIgnored(shadow.objectFolder) : [],
  ]);

  const watched = new Set([...touched, ...baseline.unwatched, ...forced]);
  await forEachPaced(baseline.recent, ([name, stamp]) => {
    const stats = reader.stat(name);
    if (typeof stats !== "object" || stampOf(stats) !== stamp) watched.add(name);
  });
  // Git does not list a folder that has taken an indexed file's name.
  await untracked.walk(touched.filter((name) => reader.list(name) !== undefined));
  for (const [name, entry] of first?.entries ?? []) {
    if (entry?.kind !== "uncovered" || entry.stamp) watched.add(name);
  }
  for (const name of [...watched]) for (const folder of foldersAbove(name)) watched.add(folder);

  const entries = await capture(new Set([...watched, ...untracked.covered]), {
    reader,
    contents,
    algorithm,
    known: (name) => options.known(name) ?? manifest.get(name),
    blobOf(name) {
      const entry = manifest.get(name);
      return hasContent(entry) ? entry.blob : undefined;
    },
  });
  for (const [name, reason] of untracked.uncovered) {
    if (!hasContent(entries.get(name))) entries.set(name, { kind: "uncovered", reason });
  }
  return { takenAt, head, entries };
}

/** What a snapshot says of a name. Below a folder that is not covered, that folder is the answer. */
export function lookUp({ entries }: Snapshot, { manifest }: Baseline, name: Name): { name: Name; entry: Entry } {
  const entry = entries.has(name) ? entries.get(name) : manifest.get(name);
  if (entry !== undefined) return { name, entry };
  for (const folder of foldersAbove(name)) {
    const above = entries.get(folder);
    if (above?.kind === "uncovered") return { name: folder, entry: above };
  }
  return { name, entry: null };
}

export function isIgnored(entry: Entry | undefined): boolean {
  return entry?.kind === "uncovered" && entry.reason === "ignored";
}

/** Walks what Git does not index. Git's own listing would hide empty folders, and not say what it left out. */
class UntrackedWalk {
  readonly covered: Name[] = [];
  readonly uncovered = new Map<Name, Uncovered["reason"]>();
  #stillIgnored = new Set<Name>();

  constructor(
    private readonly reader: TreeReader,
    private readonly options: ScanOptions,
  ) {}

  /** Git refuses a name that has since come to lie behind a link. The walk then asks about what it finds. */
  async askAhead(): Promise<void> {
    const { workTree, likelyIgnored } = this.options;
    this.#stillIgnored = await workTree.ignoredAmong(likelyIgnored.filter(isSafeName)).catch(() => new Set());
  }

  async walk(found: Name[]): Promise<void> {
    const names = found.filter((name) => !this.#isMountPoint(name));
    if (names.length === 0) return;
    if (this.covered.length + this.uncovered.size + names.length > MAX_UNTRACKED_ENTRIES) {
      throw new Error(
        `The work tree has more than ${MAX_UNTRACKED_ENTRIES.toLocaleString("en")} untracked entries. Add their folders to .gitignore.`,
      );
    }
    const undecided = names.filter((name) => !this.#isKnownAsIgnored(name));
    const asked = new Set(undecided);
    const ignored = await this.options.workTree.ignoredAmong(
      undecided.filter((name) => !this.options.first?.entries.get(name)),
    );
    const below: Name[] = [];
    await forEachPaced(names, (name) => {
      if (!asked.has(name) || ignored.has(name)) return void this.uncovered.set(name, "ignored");
      const listing = this.reader.list(name);
      if (listing === "unreadable") return void this.uncovered.set(name, "unreadable");
      if (listing?.has(".git") && !this.#isMountPoint(childOf(name, ".git")))
        return void this.uncovered.set(name, "nested");
      this.covered.push(name);
      for (const part of listing ?? []) below.push(childOf(name, part));
    });
    await this.walk(below);
  }

  #isMountPoint(name: Name): boolean {
    const listing = SANDBOX_MOUNT_POINTS.has(lastPartOf(name)) ? this.reader.list(name) : undefined;
    return typeof listing === "object" && listing.size === 0;
  }

  #isKnownAsIgnored(name: Name): boolean {
    const wasIgnored = this.#stillIgnored.has(name) || isIgnored(this.options.first?.entries.get(name));
    const isExcluded = this.options.excluded.some((folder) => !folder || `${name}/`.startsWith(`${folder}/`));
    return wasIgnored || isExcluded || !isSafeName(name);
  }
}
