import { mkdir, readdir, rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Child } from "../../base/child.js";
import { messageOf } from "../../base/errors.js";
import { cleanDiagnostic } from "../../base/redaction.js";
import { abortable } from "../../base/waiting.js";
import { RETENTION } from "../../undo/expiry.js";
import type { Direction } from "../../undo/stacks.js";
import { findRepository } from "../../workspace/repository.js";
import { commandFor, digest, type Installation, jobsFolder } from "../installation.js";
import { accessTo, isSandboxed, type Permissions, readOnly, sandboxedCommand, withAccess } from "../sandbox.js";
import type { JobChanges, Restored, SnapshotOrder } from "./snapshots.js";

/** It may still be deleting expired snapshots. */
const EXIT_GRACE_MS = 60_000;
const MAX_REASON_CHARACTERS = 500;

/** The caller holds the work tree's write lock. */
export interface WorkTreeJob extends Installation {
  jobId: string;
  root: string;
  permissions: Permissions;
}

/** Takes the first snapshot, and returns the way to take the second. A failure of either is told in the changes. */
export async function recordChanges(job: WorkTreeJob, signal: AbortSignal): Promise<() => Promise<JobChanges>> {
  const unknown = (error: unknown): JobChanges => ({ files: [], count: 0, caveats: [], problem: messageOf(error) });
  let snapshots: Snapshots | undefined;
  try {
    if (!findRepository(job.root)) throw new Error(`${job.root} is not in a Git repository.`);
    const started = await startSnapshots(job, "record");
    snapshots = started;
    await abortable(started.reply(), signal);
    return () => started.finish<JobChanges>().catch(unknown);
  } catch (error) {
    await snapshots?.kill();
    // Cancelled this early, no agent has run.
    return async () => (signal.aborted ? { files: [], count: 0, caveats: [] } : unknown(error));
  }
}

export async function restoreChanges(job: WorkTreeJob, direction: Direction): Promise<Restored> {
  return (await startSnapshots(job, direction)).finish();
}

type Snapshots = Awaited<ReturnType<typeof startSnapshots>>;

/**
 * The sandbox keeps the files that Codex may not read out of the snapshots, and a restore within what it may write.
 * Processes in two sandboxes cannot see each other's leases, so each work tree has a store of its own.
 */
async function startSnapshots(job: WorkTreeJob, action: SnapshotOrder["action"]) {
  const { codexHome, self, root, jobId, permissions } = job;
  const folder = await prepareStore(codexHome, root);
  let command = commandFor("snapshots", self);
  if (isSandboxed(permissions)) {
    if (accessTo(permissions, folder) === "deny") {
      throw new Error(`Codex's permissions deny ${jobsFolder(codexHome)}, where snapshots are kept.`);
    }
    const ownFiles = self.filter((path) => accessTo(permissions, path) === undefined);
    const reach = withAccess(action === "record" ? readOnly(permissions) : permissions, "read", ownFiles);
    command = sandboxedCommand(withAccess(reach, "write", [folder]), command);
  }
  const [program, ...args] = command;
  const child = new Child(program, args, { cwd: folder });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  // The sandbox puts placeholders in the top of a writable folder.
  const order: SnapshotOrder = { action, codexHome, folder: join(folder, "store"), root, jobId };
  child.stdin.write(`${JSON.stringify(order)}\n`);

  async function reply<Value>(): Promise<Value> {
    const { value: line } = await lines.next();
    if (!line) {
      const { description } = await child.exited;
      const reason = cleanDiagnostic(child.stderrTail.join("\n")).slice(0, MAX_REASON_CHARACTERS);
      throw new Error(`The process that takes snapshots ${description}. ${reason}`.trim());
    }
    const { value, error } = JSON.parse(line);
    if (error !== undefined) throw new Error(error);
    return value;
  }
  return {
    reply,
    kill: () => child.end(0),
    finish<Value>(): Promise<Value> {
      child.stdin.end();
      return reply<Value>().finally(() => child.end(EXIT_GRACE_MS));
    },
  };
}

/** In the jobs' folder, which delegates cannot read. A store expires its own contents only while it is in use. */
async function prepareStore(codexHome: string, root: string): Promise<string> {
  const stores = join(jobsFolder(codexHome), "snapshots");
  const folder = join(stores, digest(root));
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await utimes(folder, new Date(), new Date());
  for (const name of await readdir(stores)) {
    const usedAt = (await stat(join(stores, name)).catch(() => undefined))?.mtimeMs ?? Date.now();
    if (Date.now() - usedAt > RETENTION.maxAgeMs) await rm(join(stores, name), { recursive: true, force: true });
  }
  return folder;
}
