import type { Socket } from "node:net";
import { Readable, Writable } from "node:stream";
import type { WebSocket } from "ws";
import { deferred, settlesWithin } from "../../base/waiting.js";
import { keepAlive } from "../../rpc/websocket.js";

const LINE_FEED = 0x0a;
const CARRIAGE_RETURN = 0x0d;
const LINE_END = Buffer.of(LINE_FEED);
/** A ping waits behind what the socket holds, so a long output goes to it in parts of this size. */
const PART_BYTES = 64 * 1024;
const CLOSE_GRACE_MS = 1_000;
const GOING_AWAY = 1001;

interface ClientSocketOptions {
  /** How long the client may take to answer a ping, or to clear a backlog. */
  timeoutMs: number;
  onDropped(why: string): void;
}

/** One client's WebSocket, as the two streams of lines that the agent has on stdio. */
export class ClientSocket {
  /** Ends after the last message that arrived, so a cancel just before the socket closed still counts. */
  readonly input = new Readable({ read: () => this.socket.resume() });
  /** Takes whole lines. Once the client has gone, they are discarded. */
  readonly output = new Writable({
    decodeStrings: false,
    write: (lines: string, _, done) => void this.#send(lines).then(() => done()),
  });
  readonly #closed = deferred();

  constructor(
    private readonly socket: WebSocket,
    private readonly wire: Socket,
    private readonly options: ClientSocketOptions,
  ) {
    socket.on("message", (message: Buffer) => {
      this.input.push(onOneLine(message));
      if (!this.input.push(LINE_END)) socket.pause();
    });
    socket.on("error", (error: NodeJS.ErrnoException) => {
      const isTooLong = error.code === "WS_ERR_UNSUPPORTED_MESSAGE_LENGTH";
      options.onDropped(isTooLong ? "it sent a frame longer than --max-frame-bytes" : error.message);
    });
    socket.once("close", () => {
      this.input.push(null);
      this.#closed.resolve();
    });
    keepAlive(socket, wire, options.timeoutMs, () => options.onDropped("it did not answer a ping"));
  }

  /** Drops the client unless its backlog clears in time. A fast client has one too, for a moment, in a long replay. */
  readonly onBacklog = async (cleared: Promise<void>): Promise<void> => {
    if (await settlesWithin(cleared, this.options.timeoutMs)) return;
    this.options.onDropped("it read too slowly");
    this.socket.terminate();
  };

  async close(): Promise<void> {
    this.socket.resume();
    this.socket.close(GOING_AWAY);
    if (!(await settlesWithin(this.#closed.promise, CLOSE_GRACE_MS))) this.socket.terminate();
  }

  async #send(lines: string): Promise<void> {
    const { socket, wire } = this;
    wire.cork();
    for (const { part, fin } of partsOf(lines)) {
      if (socket.readyState !== socket.OPEN) break;
      if (socket.bufferedAmount < PART_BYTES) {
        socket.send(part, { binary: false, fin });
        continue;
      }
      // The callback comes when the part is written, or with an error when the socket ends.
      const sent = new Promise((resolve) => socket.send(part, { binary: false, fin }, resolve));
      wire.uncork();
      await sent;
      wire.cork();
    }
    wire.uncork();
  }
}

/** JSON treats both line breaks alike, as space between values and as an error inside a string. */
function onOneLine(message: Buffer): Buffer {
  for (let at = message.indexOf(LINE_FEED); at !== -1; at = message.indexOf(LINE_FEED, at)) {
    message[at] = CARRIAGE_RETURN;
  }
  return message;
}

/** Each line is one WebSocket message, and `fin` marks its last fragment. */
function* partsOf(lines: string): Generator<{ part: Buffer; fin: boolean }> {
  for (const line of lines.slice(0, -1).split("\n")) {
    const bytes = Buffer.from(line);
    for (let start = 0; start < bytes.length; start += PART_BYTES) {
      yield { part: bytes.subarray(start, start + PART_BYTES), fin: start + PART_BYTES >= bytes.length };
    }
  }
}
