import type { ServerNotification, Turn } from "./generated/protocol.js";

/** Events that this client makes up. They are not on the wire. */
export type SdkEvent =
  /** `workSurvives` says that turns go on in a server that runs elsewhere, and that recovery will find them. */
  | { method: "sdk/connectionLost"; params: { message: string; willRecover: boolean; workSurvives: boolean } }
  | { method: "sdk/reconnectStarted"; params: { attempt: number } }
  | { method: "sdk/reconnectFailed"; params: { attempt: number; message: string } }
  | { method: "sdk/reconnectSucceeded"; params: { attempt: number } }
  | {
      method: "sdk/sessionRecovered";
      params: {
        threadsResumed: string[];
        threadsFailed: Array<{ threadId: string; message: string }>;
        /** A server that this client has not started is a new process now, so its turns have ended. */
        serverRestarted: boolean;
      };
    }
  /** Recent history, oldest first. Merge it by turn id. `truncated` says that older turns exist. */
  | { method: "sdk/sessionBackfilled"; params: { threadId: string; turns: Turn[]; truncated: boolean } }
  /** Stands in for a `turn/completed` that cannot come: Codex died, or the turn ended while disconnected. */
  | { method: "sdk/turnSettled"; params: { threadId: string; turn: Turn } }
  | {
      method: "sdk/unhandledServerRequest";
      params: {
        threadId: string | undefined;
        method: string;
        reason: "noHandler" | "threw" | "timedOut" | "invalidAnswer";
        message: string;
        reply: unknown;
      };
    };

export type CodexEvent = ServerNotification | SdkEvent;
export type EventOf<M extends CodexEvent["method"]> = Extract<CodexEvent, { method: M }>;
export type Listener = (event: CodexEvent) => void;

export function threadIdOf({ params }: { params: unknown }): string | undefined {
  const { threadId, thread } = (params ?? {}) as { threadId?: string | null; thread?: { id: string } };
  return threadId ?? thread?.id;
}
