/** Above the longest answer, and above what Codex keeps of a command's output. */
const MAX_KEPT_CHARS = 4 * 1024 * 1024;
/** Joining now and then keeps tiny deltas from costing far more memory than their text. */
const PIECES_PER_JOIN = 256;
/** Enough of a stream's start or end to find it again in the final text. */
const LANDMARK_CHARS = 1024;
const CUT_MARKER = /\n?\.\.\. (\d+) bytes omitted \.\.\.\n?/;

/** What has been streamed of one item, to compare with its final text. */
export class StreamedText {
  length = 0;
  #bytes = 0;
  #joined = "";
  #end = "";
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
    this.#end = this.#end.length > 8 * LANDMARK_CHARS ? this.#end.slice(-LANDMARK_CHARS) + piece : this.#end + piece;
    this.length += piece.length;
    this.#bytes += Buffer.byteLength(piece);
  }

  /** The rest of `whole`, or `undefined` when what was streamed is not how it starts. */
  remainderOf(whole: string): string | undefined {
    return whole.length >= this.length && whole.startsWith(this.kept) ? whole.slice(this.length) : undefined;
  }

  /** What completes a command's output, given Codex's final account. The stream can miss its start or its end. */
  completion(output: string): { append?: string; replace?: string } {
    if (output.length >= this.length) {
      const append = this.remainderOf(output);
      return append === undefined ? { replace: output } : { append };
    }
    // Codex has cut the middle out of very long output, so only its start and its end can be news.
    const { kept } = this;
    const start = output.slice(0, Math.max(0, output.indexOf(kept.slice(0, LANDMARK_CHARS))));
    const cut = CUT_MARKER.exec(output);
    // Its stream skips output that comes too fast, and stops after so many pieces, without saying so.
    const totalBytes = cut ? Buffer.byteLength(output) - cut[0].length + Number(cut[1]) : 0;
    const missedBytes = totalBytes - Buffer.byteLength(start) - this.#bytes;
    const end = cut && missedBytes > 0 ? this.#unstreamedEnd(output.slice(cut.index + cut[0].length), missedBytes) : "";
    const lostBytes = missedBytes - Buffer.byteLength(end);
    const rest = (lostBytes > 0 ? `\n[Codex did not pass on ${lostBytes} bytes of this output.]\n` : "") + end;
    if (start && kept.length === this.length) return { replace: start + kept + rest };
    return { append: rest + (start && `\n[The output began with:]\n${start}`) };
  }

  #unstreamedEnd(tail: string, missedBytes: number): string {
    const landmark = this.#end.slice(-LANDMARK_CHARS);
    const found = tail.lastIndexOf(landmark);
    return Buffer.from(found < 0 ? tail : tail.slice(found + landmark.length))
      .subarray(-missedBytes)
      .toString();
  }
}
