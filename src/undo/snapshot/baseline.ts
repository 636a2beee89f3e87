import type { Stats } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { type Format, readVersioned, writeVersioned } from "../../storage/versioned-file.js";
import {
  contentOf,
  type Entry,
  entryWithoutContent,
  hasContent,
  stampOf,
  zHash,
  zHashAlgorithm,
} from "../tree/entry.js";
import { type Name, namesIn, parentOf } from "../tree/names.js";
import { forEachPaced } from "../tree/paced.js";
import { TreeReader } from "../tree/reader.js";
import { blobSizes } from "./blobs.js";
import { capture } from "./capture.js";
import type { Contents } from "./contents.js";
import { Manifest } from "./manifest.js";
import { Shadow } from "./shadow.js";
import type { WorkTree } from "./work-tree.js";

/** Git may compare whole seconds only, and so miss a second change within the same one. */
export const GIT_CLOCK_MS = 1100;
/** Line endings and `ident` always change a file's size. These two attributes need not. */
const FILTERED = ":(exclude,attr:!filter !working-tree-encoding)";

const zFacts = z.object({
  createdAt: z.number(),
  algorithm: zHashAlgorithm,
  /** The stamp of the user's index when it was copied. */
  indexStamp: z.string(),
  isSplit: z.boolean(),
  /** Tracked names that Git does not watch for us. */
  unwatched: z.array(z.string()),
  /** The names that had only just changed, each with its stamp. */
  recent: z.array(z.tuple([z.string(), z.string()])),
  /** The hashes of the copies that the manifest relies on. */
  copies: z.array(zHash),
});
export type BaselineFacts = z.infer<typeof zFacts>;
const FORMAT: Format<BaselineFacts> = { name: "undo baseline", version: 1, parse: (stored) => zFacts.parse(stored) };

/** The tracked files as they were at one moment. It never changes: a snapshot lists what differs from it. */
export interface Baseline extends BaselineFacts {
  manifest: Manifest;
  shadow: Shadow;
}

export function readBaselineFacts(folder: string): Promise<BaselineFacts | undefined> {
  return readVersioned(join(folder, "baseline.json"), FORMAT);
}

export async function readBaseline(folder: string, workTree: WorkTree): Promise<Baseline | undefined> {
  const facts = await readBaselineFacts(folder);
  if (!facts) return undefined;
  return { ...facts, manifest: await Manifest.read(join(folder, "manifest.gz")), shadow: new Shadow(folder, workTree) };
}

/** A tracked file is left to its blob where that holds the bytes on disk. Any other is read, and copied if need be. */
export async function createBaseline(
  folder: string,
  workTree: WorkTree,
  contents: Contents,
  previous: Baseline | undefined,
): Promise<Baseline> {
  const createdAt = Date.now();
  const indexStamp = workTree.indexStamp();
  const format = await workTree.git()(["rev-parse", "--show-object-format"]);
  const algorithm = zHashAlgorithm.parse(format.toString().trim());
  const shadow = new Shadow(folder, workTree);
  const { blobs, unwatched, isSplit } = await shadow.create(algorithm);

  const reader = new TreeReader(workTree.repository.root);
  const [sizes, filtered, { files, entries, recent }] = await Promise.all([
    blobSizes(shadow.gitWithObjects, [...blobs.values()]),
    workTree
      .git({ GIT_INDEX_FILE: shadow.indexFile, GIT_OBJECT_DIRECTORY: shadow.objectFolder })([
        "ls-files",
        "-z",
        "--",
        FILTERED,
      ])
      .then(namesIn),
    statAll(reader, blobs.keys(), createdAt),
  ]);

  const converted = new Set(filtered.filter((name) => files.has(name)));
  for (const [position, [name, blob]] of [...blobs].entries()) {
    const stats = files.get(name);
    const size = sizes[position];
    if (Number.isNaN(size)) blobs.delete(name);
    if (stats && stats.size !== size) converted.add(name);
    else if (stats) entries.set(name, Object.assign(contentOf(stats, blob), { blob }));
  }
  const known = (name: Name) => previous?.manifest.get(name);
  const captured = await capture(converted, { reader, contents, algorithm, known, blobOf: (name) => blobs.get(name) });
  for (const [name, entry] of captured) entries.set(name, entry);

  const manifest = Manifest.of(entries);
  const copies = [...captured.values()].flatMap((entry) => (hasContent(entry) && !entry.blob ? [entry.hash] : []));
  const present = unwatched.filter((name) => reader.stat(name));
  const facts = { createdAt, algorithm, indexStamp, isSplit, unwatched: present, recent, copies };
  await manifest.write(join(folder, "manifest.gz"));
  await writeVersioned(join(folder, "baseline.json"), FORMAT, facts);
  return { ...facts, manifest, shadow };
}

async function statAll(reader: TreeReader, names: Iterable<Name>, now: number) {
  const files = new Map<Name, Stats>();
  const entries = new Map<Name, Entry>();
  const recent: Array<[Name, string]> = [];
  await forEachPaced(names, (name) => {
    const stats = reader.stat(name);
    const entry = entryWithoutContent(stats);
    if (entry === undefined) files.set(name, stats as Stats);
    else entries.set(name, entry);
    if (typeof stats === "object" && stats.ctimeMs > now - GIT_CLOCK_MS) recent.push([name, stampOf(stats)]);
    for (let folder = parentOf(name); folder && !entries.has(folder); folder = parentOf(folder)) {
      entries.set(folder, entryWithoutContent(reader.stat(folder)) ?? null);
    }
  });
  return { files, entries, recent };
}
