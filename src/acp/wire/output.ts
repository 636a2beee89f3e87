import type { Writable } from "node:stream";
import { encodeJson } from "../../base/json.js";
import { type Deferred, deferred } from "../../base/waiting.js";

/** Merged text is cut here, far below any client's frame limit. */
const MAX_MERGED_CHARS = 256 * 1024;
/** Past this backlog the agent stops reading from Codex, so that nothing is lost and memory stays bounded. */
const MAX_BACKLOG_CHARS = 4 * 1024 * 1024;

/** Text that can still grow, because it has not been written yet. */
interface OpenChunk {
  sessionId: string;
  streamId: string;
  text: string;
  toUpdate(streamId: string, text: string): object;
}

/** Writes frames in order, one write for all that a tick produced. */
export class Output {
  /** Told when the backlog passes its limit. The promise resolves when the backlog has been written. */
  onBacklog: (cleared: Promise<void>) => void = () => {};
  #queue: Array<string | OpenChunk> = [];
  #queuedChars = 0;
  #isFlushDue = false;
  #isBackedUp = false;
  #written: Deferred<void> | undefined;
  readonly #lastChunkOf = new Map<string, OpenChunk>();

  constructor(private readonly stream: Writable) {}

  send(message: object): void {
    const frame = encodeJson(message);
    this.#queue.push(frame);
    this.#grew(frame.length);
  }

  notify(method: string, params: object): void {
    this.send({ jsonrpc: "2.0", method, params });
  }

  update(sessionId: string, update: object): void {
    this.#lastChunkOf.delete(sessionId);
    this.notify("session/update", { sessionId, update });
  }

  /** Sends streamed text, merged with the session's last frame when that is unwritten text of the same stream. */
  append(sessionId: string, streamId: string, text: string, toUpdate: OpenChunk["toUpdate"]): void {
    const last = this.#lastChunkOf.get(sessionId);
    if (last?.streamId === streamId && last.text.length < MAX_MERGED_CHARS) {
      last.text += text;
    } else {
      const chunk = { sessionId, streamId, text, toUpdate };
      this.#lastChunkOf.set(sessionId, chunk);
      this.#queue.push(chunk);
    }
    this.#grew(text.length);
  }

  /** Resolves once all that is queued now has been handed to the stream. */
  written(): Promise<void> {
    if (this.#queue.length === 0) return Promise.resolve();
    this.#written ??= deferred();
    return this.#written.promise;
  }

  #grew(chars: number): void {
    this.#queuedChars += chars;
    if (this.#queuedChars > MAX_BACKLOG_CHARS && !this.#isBackedUp) {
      this.#isBackedUp = true;
      this.onBacklog(this.written());
    }
    if (this.#isFlushDue) return;
    this.#isFlushDue = true;
    process.nextTick(this.#flush);
  }

  readonly #flush = (): void => {
    if (this.stream.writableNeedDrain) {
      this.stream.once("drain", this.#flush);
      return;
    }
    const frames = this.#queue.map((entry) => (typeof entry === "string" ? entry : frameOf(entry)));
    this.#queue = [];
    this.#lastChunkOf.clear();
    this.#queuedChars = 0;
    this.#isFlushDue = this.#isBackedUp = false;
    this.stream.write(`${frames.join("\n")}\n`);
    this.#written?.resolve();
    this.#written = undefined;
  };
}

function frameOf({ sessionId, streamId, text, toUpdate }: OpenChunk): string {
  return encodeJson({
    jsonrpc: "2.0",
    method: "session/update",
    params: { sessionId, update: toUpdate(streamId, text) },
  });
}
