/** Above the longest answer, and above what Codex keeps of a command's output. */
const MAX_KEPT_CHARS = 4 * 1024 * 1024;
/** Joining now and then keeps tiny deltas from costing far more memory than their text. */
const PIECES_PER_JOIN = 256;

/** What has been streamed of one item, to compare with its final text. */
export class StreamedText {
  length = 0;
  #joined = "";
  #pieces: string[] = [];

  /** The start of the text, which is all of it below the limit. */
  get kept(): string {
    return this.#joined + this.#pieces.join("");
  }

  add(piece: string): void {
    if (this.length < MAX_KEPT_CHARS && this.#pieces.push(piece) === PIECES_PER_JOIN) {
      this.#joined = this.kept;
      this.#pieces = [];
    }
    this.length += piece.length;
  }

  /** The rest of `whole`, or `undefined` when what was streamed is not how it starts. */
  remainderOf(whole: string): string | undefined {
    return whole.length >= this.length && whole.startsWith(this.kept) ? whole.slice(this.length) : undefined;
  }
}
