import { setTimeout as sleep } from "node:timers/promises";
import { endGroup } from "../../base/child.js";
import { isRunning, type ProcessIdentity } from "../../storage/process-identity.js";

const EXIT_POLL_MS = 20;

/** Ends the agent of a worker that died, with its process group. Returns only once it is gone. */
export async function endOrphan(agent: ProcessIdentity): Promise<void> {
  if (!isRunning(agent)) return;
  await endGroup(agent.pid);
  while (isRunning(agent)) await sleep(EXIT_POLL_MS);
}
