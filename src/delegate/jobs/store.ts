import { randomBytes } from "node:crypto";
import { existsSync, unlinkSync, writeFileSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { acquireLease, isLeaseHeld, type Lease } from "../../storage/lease.js";
import { readVersioned, StorageError } from "../../storage/versioned-file.js";
import { dataFolder, digest, jobsFolder } from "../installation.js";
import { endOrphan } from "./orphan.js";
import { ANSWER_FORMAT, JOB_FORMAT, type Job } from "./record.js";

const MAX_STORED_JOBS = 10_000;
const WAIT_POLL_MS = 100;
const READ_BATCH = 32;
const FOLDER_NAME = /^[a-z0-9]+-[a-f0-9]+_[a-f0-9]+_[a-f0-9]+$/;

export interface Filter {
  id?: string;
  owner?: string;
  repository?: string;
}

type Place = Pick<Job, "id" | "owner" | "repository">;

/** An empty file beside a job. Unlike the job's own files, any process may make or remove it. */
export type Mark = "cancel" | "undone" | "tell-user" | "tell-model";

/** Ids sort by age. */
export function newJobId(): string {
  return `${Date.now().toString(36)}-${randomBytes(3).toString("hex")}`;
}

/**
 * The stored jobs. Only a job's worker writes its files, while it holds the job's lease, so readers need no lock.
 * A folder's name holds the id, the owner and the repository, so that a search opens no file in vain.
 */
export class JobStore {
  readonly #jobs: string;
  readonly #workers: string;
  readonly #locks: string;

  constructor(codexHome: string) {
    this.#jobs = jobsFolder(codexHome);
    this.#workers = join(dataFolder(codexHome), "workers");
    this.#locks = join(dataFolder(codexHome), "locks");
  }

  path(job: Place, file: "job.json" | "result.json" | "log.txt" | Mark): string {
    return join(this.#jobs, folderName(job), file);
  }

  /** Newest first. A damaged job is an error when asked for by id, and is otherwise passed over. */
  async *find(filter: Filter): AsyncGenerator<Job> {
    const names = await namesIn(this.#jobs, filter);
    for (let start = 0; start < names.length; start += READ_BATCH) {
      const batch = names.slice(start, start + READ_BATCH).map((name) => this.#read(name, filter.id === undefined));
      for (const job of await Promise.all(batch)) if (job && matches(job, filter)) yield job;
    }
  }

  async first(filter: Filter, accepts: (job: Job) => boolean = () => true): Promise<Job | undefined> {
    for await (const job of this.find(filter)) if (accepts(job)) return job;
    return undefined;
  }

  /** Every running job, then the newest finished ones, up to `count` in all. */
  async overview(filter: Filter, count: number): Promise<Job[]> {
    const jobs = new Map((await this.running(filter)).map((job) => [job.id, job]));
    for await (const job of this.find(filter)) {
      if (jobs.size >= count) break;
      jobs.set(job.id, job);
    }
    return [...jobs.values()];
  }

  /** Newest first. Looking also ends the agents that dead workers left behind. */
  async running(filter: Filter = {}): Promise<Job[]> {
    const jobs = await Promise.all((await namesIn(this.#workers, filter)).map((name) => this.#read(name, true)));
    return jobs.filter((job): job is Job => job?.status === "running" && matches(job, filter));
  }

  async answerOf(job: Job): Promise<string> {
    const answer = await readVersioned(this.path(job, "result.json"), ANSWER_FORMAT);
    if (!answer) throw new Error(`The result of job ${job.id} has been deleted.`);
    return answer.text;
  }

  /** The job once it has ended, or as it stands when the time is up. */
  async wait(job: Place, { timeoutMs = Number.POSITIVE_INFINITY, signal }: WaitOptions = {}): Promise<Job> {
    for (const deadline = performance.now() + timeoutMs; ; await sleep(WAIT_POLL_MS, undefined, { signal })) {
      const now = await this.#read(folderName(job), false);
      if (!now) throw new Error(`Job ${job.id} has been deleted.`);
      if (now.status !== "running" || performance.now() >= deadline) return now;
    }
  }

  /** Synchronous, because Codex may end this process straight after an interrupt. */
  requestCancel(job: Place): void {
    this.mark(job, "cancel");
  }

  mark(job: Place, mark: Mark): void {
    writeFileSync(this.path(job, mark), "", { mode: 0o600 });
  }

  isMarked(job: Place, mark: Mark): boolean {
    return existsSync(this.path(job, mark));
  }

  /** Of several processes that remove one mark, only one gets `true`. */
  unmark(job: Place, mark: Mark): boolean {
    try {
      unlinkSync(this.path(job, mark));
      return true;
    } catch {
      return false;
    }
  }

  /** Newest first. */
  async marked(filter: Filter, mark: Mark): Promise<Job[]> {
    const names = (await namesIn(this.#jobs, filter)).filter((name) => existsSync(join(this.#jobs, name, mark)));
    const jobs = await Promise.all(names.map((name) => this.#read(name, true)));
    return jobs.filter((job): job is Job => job !== undefined && matches(job, filter));
  }

  /** The job, with those that review the same change beside it. */
  async panelOf(job: Job): Promise<Job[]> {
    const member = (id: string) => (id === job.id ? job : this.#read(folderName({ ...job, id }), true));
    return (await Promise.all((job.panel ?? [job.id]).map(member))).filter((found) => found !== undefined);
  }

  /** Held by the job's worker from before the job is stored until after it has ended. */
  claim(job: Place): Promise<Lease | undefined> {
    return acquireLease(join(this.#workers, folderName(job)));
  }

  lock(subject: string): Promise<Lease | undefined> {
    return acquireLease(join(this.#locks, digest(subject)));
  }

  /** Held by whoever writes in a work tree. */
  lockWorkTree(root: string): Promise<Lease | undefined> {
    return this.lock(`write ${root}`);
  }

  /** Ends what dead workers left running, and deletes the oldest jobs past the limit. Counts the live workers. */
  async tidy(): Promise<number> {
    const live = new Set<string>();
    for (const name of await namesIn(this.#workers, {})) {
      if (await isLeaseHeld(join(this.#workers, name))) live.add(name);
      else {
        await this.#read(name, true);
        await rm(join(this.#workers, name), { recursive: true, force: true });
      }
    }
    const excess = (await namesIn(this.#jobs, {})).slice(MAX_STORED_JOBS - 1).filter((name) => !live.has(name));
    for (const name of excess) await rm(join(this.#jobs, name), { recursive: true, force: true });
    return live.size;
  }

  async #read(name: string, skipDamaged: boolean): Promise<Job | undefined> {
    const stored = () =>
      readVersioned(join(this.#jobs, name, "job.json"), JOB_FORMAT).catch((error) => {
        if (skipDamaged && error instanceof StorageError) return undefined;
        throw error;
      });
    const seen = await stored();
    if (seen?.status !== "running" || (await isLeaseHeld(join(this.#workers, name)))) return seen;
    // The worker may have finished between the two looks.
    const job = await stored();
    if (job?.status !== "running") return job;
    if (job.process) await endOrphan(job.process);
    const outcome = job.phase === "starting" ? "The task was not sent." : "The task may be partly done.";
    return { ...job, status: "failed", phase: "done", waiting: undefined, error: `The job's worker died. ${outcome}` };
  }
}

interface WaitOptions {
  timeoutMs?: number;
  signal?: AbortSignal;
}

function folderName({ id, owner, repository }: Place): string {
  return `${id}_${digest(owner)}_${digest(repository)}`;
}

function matches(job: Job, { owner = job.owner, repository = job.repository }: Filter): boolean {
  return job.owner === owner && job.repository === repository;
}

async function namesIn(folder: string, { id, owner, repository }: Filter): Promise<string[]> {
  const wanted = [id?.toLowerCase(), owner && digest(owner), repository && digest(repository)];
  const names = await readdir(folder).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT") return [];
    throw error;
  });
  return names
    .filter((name) => FOLDER_NAME.test(name) && name.split("_").every((part, at) => part === (wanted[at] ?? part)))
    .sort()
    .reverse();
}
