import { settlesWithin } from "../../base/waiting.js";
import { CodexError } from "../../rpc/errors.js";
import type { Peer } from "../../rpc/peer.js";
import { FROZEN_AFTER_MS } from "../stop-deadline.js";

/** Silence is counted in ticks, so that a stall of this process is not held against Codex. */
const TICK_MS = 250;
const PROBE_AFTER_TICKS = 4;
const FROZEN_AFTER_TICKS = FROZEN_AFTER_MS / TICK_MS;
/** 30 s. A Codex that answers but does not finish is of no more use than a frozen one. */
const STUCK_AFTER_TICKS = 120;

/** Closes the connection if Codex stops responding before `work` settles. */
export async function closeIfFrozen(peer: Peer, work: Promise<unknown>, isPaused: () => boolean): Promise<void> {
  let frames = peer.framesReceived;
  let silentTicks = 0;
  let ticks = 0;
  while (peer.isOpen && !(await settlesWithin(work, TICK_MS))) {
    if (isPaused()) continue;
    silentTicks = peer.framesReceived === frames ? silentTicks + 1 : 0;
    frames = peer.framesReceived;
    if (silentTicks >= FROZEN_AFTER_TICKS || ++ticks === STUCK_AFTER_TICKS) {
      void peer.close(new CodexError("connectionLost", "Codex stopped responding."));
    } else if (silentTicks === PROBE_AFTER_TICKS) {
      // Any reply shows that Codex is only slow, and spares its other threads.
      const options = { timeoutMs: STUCK_AFTER_TICKS * TICK_MS, urgent: true };
      peer.request("thread/loaded/list", { limit: 1 }, options).catch(() => {});
    }
  }
}
