import { readFile, writeFile } from "node:fs/promises";
import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import type { Content, Entry } from "../tree/entry.js";
import type { Name } from "../tree/names.js";

const NEWLINE = 10;
const ZLIB = { level: 1, chunkSize: 1024 * 1024 };

/** A line is `[name, entry]`. The usual case, a file that is exactly its blob, has the short form. */
type Line = [Name, Entry] | [Name, kind: Content["kind"], mode: number, size: number, inode: number, blob: string];

/** The entries of a whole work tree, as lines of JSON. They are sorted, so that looking one up parses only a few. */
export class Manifest {
  constructor(private readonly lines: Buffer) {}

  /** The checksum of gzip stands in for validating each line. */
  static async read(path: string): Promise<Manifest> {
    return new Manifest(await promisify(gunzip)(await readFile(path), ZLIB));
  }

  async write(path: string): Promise<void> {
    await writeFile(path, await promisify(gzip)(this.lines, ZLIB), { mode: 0o600 });
  }

  get(name: Name): Entry | undefined {
    let [low, high] = [0, this.lines.length];
    while (low < high) {
      const start = this.lines.lastIndexOf(NEWLINE, Math.max(0, ((low + high) >> 1) - 1)) + 1;
      const end = this.lines.indexOf(NEWLINE, start);
      const line: Line = JSON.parse(this.lines.toString("utf8", start, end));
      if (line[0] < name) low = end + 1;
      else if (line[0] > name) high = start;
      else if (line.length === 2) return line[1];
      else return { kind: line[1], mode: line[2], size: line[3], inode: line[4], hash: line[5], blob: line[5] };
    }
    return undefined;
  }
}

export class ManifestBuilder {
  readonly #lines: Array<{ name: Name; json: string }> = [];

  add(name: Name, entry: Entry): void {
    this.#add([name, entry]);
  }

  addBlob(name: Name, { kind, mode, size, inode = 0, hash }: Content): void {
    this.#add([name, kind, mode, size, inode, hash]);
  }

  finish(): Manifest {
    this.#lines.sort((one, other) => (one.name < other.name ? -1 : 1));
    return new Manifest(Buffer.from(this.#lines.map(({ json }) => `${json}\n`).join("")));
  }

  #add(line: Line): void {
    this.#lines.push({ name: line[0], json: JSON.stringify(line) });
  }
}
