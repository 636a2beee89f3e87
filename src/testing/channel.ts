import type { ServerResponse } from "node:http";
import { limitHeaders } from "./limits.js";
import type { Limits } from "./steps.js";

/** The way that one response takes to Codex: server-sent events, or a WebSocket. */
export interface Channel {
  readonly isOpen: boolean;
  begin(): void;
  /** Returns a promise while Codex is behind with reading. */
  send(event: Record<string, unknown>): Promise<void> | undefined;
  end(): void;
  /** Answers with an error in place of a response. */
  refuse(status: number, error: object): void;
}

export function eventStream(http: ServerResponse, currentLimits: () => Limits): Channel {
  return {
    get isOpen() {
      return !http.destroyed;
    },
    begin: () => http.writeHead(200, { "content-type": "text/event-stream", ...limitHeaders(currentLimits()) }),
    send(event) {
      if (http.write(`data: ${JSON.stringify(event)}\n\n`) || http.destroyed) return undefined;
      return new Promise((resolve) => {
        const proceed = () => {
          http.off("drain", proceed).off("close", proceed);
          resolve();
        };
        http.on("drain", proceed).on("close", proceed);
      });
    },
    end: () => http.end(),
    refuse(status, error) {
      if (!http.headersSent) {
        http.writeHead(status, { "content-type": "application/json", ...limitHeaders(currentLimits()) });
      }
      http.end(JSON.stringify({ error }));
    },
  };
}
