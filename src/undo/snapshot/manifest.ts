import { readFile, writeFile } from "node:fs/promises";
import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import type { Entry } from "../tree/entry.js";
import type { Name } from "../tree/names.js";

const NEWLINE = 10;

/** The entries of a whole work tree, as sorted lines of JSON. Looking one up parses a few lines, not all of them. */
export class Manifest {
  private constructor(private readonly lines: Buffer) {}

  static of(entries: Map<Name, Entry>): Manifest {
    const names = [...entries.keys()].sort();
    return new Manifest(Buffer.from(names.map((name) => `${JSON.stringify([name, entries.get(name)])}\n`).join("")));
  }

  /** The checksum of gzip stands in for validating each line. */
  static async read(path: string): Promise<Manifest> {
    return new Manifest(await promisify(gunzip)(await readFile(path), { chunkSize: 1024 * 1024 }));
  }

  async write(path: string): Promise<void> {
    await writeFile(path, await promisify(gzip)(this.lines, { level: 1, chunkSize: 1024 * 1024 }), { mode: 0o600 });
  }

  get(name: Name): Entry | undefined {
    let [low, high] = [0, this.lines.length];
    while (low < high) {
      const start = this.lines.lastIndexOf(NEWLINE, Math.max(0, ((low + high) >> 1) - 1)) + 1;
      const end = this.lines.indexOf(NEWLINE, start);
      const [found, entry] = JSON.parse(this.lines.toString("utf8", start, end)) as [Name, Entry];
      if (found === name) return entry;
      if (found < name) low = end + 1;
      else high = start;
    }
    return undefined;
  }
}
