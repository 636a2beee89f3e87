import type { Stats } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { type Format, readVersioned, writeVersioned } from "../../storage/versioned-file.js";
import { contentOf, entryWithoutContent, hasContent, stampOf, zHash, zHashAlgorithm } from "../tree/entry.js";
import { type Name, namesIn, parentOf } from "../tree/names.js";
import { forEachPaced } from "../tree/paced.js";
import { TreeReader } from "../tree/reader.js";
import { blobSizes } from "./blobs.js";
import { capture } from "./capture.js";
import type { Contents } from "./contents.js";
import { Manifest, ManifestBuilder } from "./manifest.js";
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
/** A baseline that cannot be read is made anew. */
const FORMAT: Format<BaselineFacts> = {
  name: "undo baseline",
  version: 1,
  isFlushed: false,
  parse: (stored) => zFacts.parse(stored),
};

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
  // The snapshot that follows finds HEAD remembered, and reports any failure itself.
  const [format] = await Promise.all([
    workTree.git()(["rev-parse", "--show-object-format"]),
    workTree.head().catch(() => {}),
  ]);
  const algorithm = zHashAlgorithm.parse(format.toString().trim());
  const shadow = new Shadow(folder, workTree);
  const isSplit = await shadow.create(algorithm);
  const { names, blobs, unwatched } = await shadow.list();
  const withUserSettings = workTree.git({
    GIT_INDEX_FILE: shadow.indexFile,
    GIT_OBJECT_DIRECTORY: shadow.objectFolder,
  });
  const [sizes, filtered] = await Promise.all([
    blobSizes(shadow.gitWithObjects, blobs),
    withUserSettings(["ls-files", "-z", "--", FILTERED]).then((output) => new Set(namesIn(output))),
    // Git takes its time stamps before the files are looked at, so that it reports whatever changes after that look.
    shadow.prepare(unwatched),
  ]);

  const reader = new TreeReader(workTree.repository.root);
  const builder = new ManifestBuilder();
  const recent: Array<[Name, string]> = [];
  const converted = new Map<Name, string | undefined>();
  const folders = new Set<Name>();
  await forEachPaced(names.entries(), ([position, name]) => {
    const [blob = "", size] = [blobs[position], sizes[position]];
    const stats = reader.stat(name);
    const entry = entryWithoutContent(stats);
    if (entry !== undefined) builder.add(name, entry);
    else if ((stats as Stats).size === size && !filtered.has(name))
      builder.addBlob(name, contentOf(stats as Stats, blob));
    else converted.set(name, Number.isNaN(size) ? undefined : blob);
    if (typeof stats === "object" && stats.ctimeMs > createdAt - GIT_CLOCK_MS) recent.push([name, stampOf(stats)]);
    folders.add(parentOf(name));
  });
  for (const name of folders) {
    if (name) builder.add(name, entryWithoutContent(reader.stat(name)) ?? null);
    folders.add(parentOf(name));
  }

  const known = (name: Name) => previous?.manifest.get(name);
  const captured = await capture(converted.keys(), {
    reader,
    contents,
    algorithm,
    known,
    blobOf: (name) => converted.get(name),
  });
  for (const [name, entry] of captured) builder.add(name, entry);

  const manifest = builder.finish();
  const copies = [...captured.values()].flatMap((entry) => (hasContent(entry) && !entry.blob ? [entry.hash] : []));
  const present = unwatched.filter((name) => reader.stat(name));
  const facts = { createdAt, algorithm, indexStamp, isSplit, unwatched: present, recent, copies };
  await manifest.write(join(folder, "manifest.gz"));
  await writeVersioned(join(folder, "baseline.json"), FORMAT, facts);
  return { ...facts, manifest, shadow };
}
