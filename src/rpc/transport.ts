import type { Readable, Writable } from "node:stream";
import { CodexError } from "./errors.js";
import { DEFAULT_MAX_FRAME_BYTES, LineSplitter } from "./lines.js";

interface FrameReceiver {
  frame(text: string): void;
  /** The transport has ended. Only the first call counts. */
  closed(reason: CodexError): void;
}

/** Carries JSON frames to one app-server and back. */
export interface Transport {
  /** Whether the server ends with this transport, so that its turns cannot outlive it. */
  readonly ownsServer: boolean;
  start(receiver: FrameReceiver): void;
  send(frame: string): void;
  pause(): void;
  resume(): void;
  /** Never rejects, and may be called again. */
  close(): Promise<void>;
}

export function frameTooLong(maxFrameBytes: number): CodexError {
  return new CodexError("limitExceeded", `Codex sent a frame above ${maxFrameBytes} bytes. Raise the frame limit.`);
}

/** One frame per line over a pair of streams. */
export function streamTransport(input: Readable, output: Writable, maxFrameBytes = DEFAULT_MAX_FRAME_BYTES): Transport {
  return {
    ownsServer: true,
    start(receiver) {
      const tooLong = () => receiver.closed(frameTooLong(maxFrameBytes));
      const lost = (cause?: unknown) =>
        receiver.closed(new CodexError("connectionLost", "The connection to Codex has ended.", { cause }));
      const lines = new LineSplitter({ line: (text) => receiver.frame(text), tooLong }, maxFrameBytes);
      input.on("data", (chunk: Buffer | string) => lines.push(typeof chunk === "string" ? Buffer.from(chunk) : chunk));
      input.on("end", lost).on("close", lost).on("error", lost);
      output.on("error", lost);
    },
    send: (frame) => void output.write(`${frame}\n`),
    pause: () => void input.pause(),
    resume: () => void input.resume(),
    close: async () => void output.end(),
  };
}
