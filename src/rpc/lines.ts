const NEWLINE = 0x0a;

/** Above a 20 MB screenshot in base64 and the longest history pages. */
export const DEFAULT_MAX_FRAME_BYTES = 64 * 1024 * 1024;

interface LineReceiver {
  line(text: string): void;
  /** Called once per line that passes the limit, as soon as it does. The rest of that line is skipped. */
  tooLong(): void;
}

/** Cuts a byte stream into lines. Only whole lines are decoded, so a read may end inside a character. */
export class LineSplitter {
  #pieces: Buffer[] = [];
  #bytes = 0;

  constructor(
    private readonly receiver: LineReceiver,
    private readonly maxLineBytes = DEFAULT_MAX_FRAME_BYTES,
  ) {}

  push(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      if (this.#bytes === 0 && end - start <= this.maxLineBytes) {
        this.#deliver(chunk.toString("utf8", start, end));
      } else {
        this.#hold(chunk.subarray(start, end));
        this.end();
      }
      start = end + 1;
    }
    if (start < chunk.length) this.#hold(chunk.subarray(start));
  }

  /** Delivers a last line that has no newline. */
  end(): void {
    const text = Buffer.concat(this.#pieces).toString();
    this.#pieces = [];
    this.#bytes = 0;
    this.#deliver(text);
  }

  #hold(piece: Buffer): void {
    if (this.#bytes > this.maxLineBytes) return;
    this.#bytes += piece.length;
    this.#pieces.push(piece);
    if (this.#bytes <= this.maxLineBytes) return;
    this.#pieces = [];
    this.receiver.tooLong();
  }

  #deliver(text: string): void {
    // trim() also removes a carriage return and a byte order mark.
    const line = text.trim();
    if (line) this.receiver.line(line);
  }
}
