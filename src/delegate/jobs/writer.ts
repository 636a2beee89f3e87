import { appendFile } from "node:fs/promises";
import { sep } from "node:path";
import { Serial } from "../../base/waiting.js";
import { writeVersioned } from "../../storage/versioned-file.js";
import { ANSWER_FORMAT, JOB_FORMAT, type Job } from "./record.js";
import type { JobStore } from "./store.js";

const SHOWN_PROGRESS_LINES = 4;
const MAX_LINE_CHARACTERS = 200;
const MAX_LOG_LINES = 20_000;
/** However fast an agent streams, its job is written at most this often. */
const SAVE_INTERVAL_MS = 500;

/** A worker's way to write its job and the job's log. */
export class JobWriter {
  readonly #writes = new Serial();
  #unsaved: string[] = [];
  #lineCount = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly store: JobStore,
    readonly job: Job,
  ) {}

  activity(): void {
    this.job.activeAt = new Date().toISOString();
    // Progress that cannot be written is no reason to abandon the work.
    this.#timer ??= setTimeout(() => this.save().catch(() => {}), SAVE_INTERVAL_MS);
  }

  progress(text: string): void {
    const line = oneLine(text.replace(this.job.cwd + sep, ""), MAX_LINE_CHARACTERS);
    this.job.progress = [...this.job.progress, line].slice(-SHOWN_PROGRESS_LINES);
    this.activity();
    if (++this.#lineCount < MAX_LOG_LINES) this.#log(line);
    else if (this.#lineCount === MAX_LOG_LINES) this.#log("The log is full. The job goes on.");
  }

  waiting(reason: string | undefined): void {
    const waiting = reason && oneLine(reason, MAX_LINE_CHARACTERS);
    if (waiting === this.job.waiting) return;
    this.job.waiting = waiting;
    if (waiting) this.progress(`Waiting for ${waiting}`);
    else this.activity();
  }

  /** Returns once the change is on disk. */
  save(change: Partial<Job> = {}): Promise<void> {
    Object.assign(this.job, change);
    clearTimeout(this.#timer);
    this.#timer = undefined;
    return this.#writes.run(async () => {
      // The log goes first, so that whoever sees the job end can read all of it.
      const lines = this.#unsaved.splice(0).join("");
      const job = { ...this.job };
      if (lines) await appendFile(this.store.path(job, "log.txt"), lines, { mode: 0o600 });
      await writeVersioned(this.store.path(job, "job.json"), JOB_FORMAT, job);
    });
  }

  saveAnswer(text: string): Promise<void> {
    return writeVersioned(this.store.path(this.job, "result.json"), ANSWER_FORMAT, { text });
  }

  finish(outcome: Pick<Job, "status" | "error">): Promise<void> {
    this.job.activeAt = new Date().toISOString();
    this.#log(`Job ${outcome.status}`);
    return this.save({ ...outcome, phase: "done", process: undefined, waiting: undefined });
  }

  #log(line: string): void {
    this.#unsaved.push(`${this.job.activeAt} ${line}\n`);
  }
}

export function oneLine(text: string, maxCharacters: number): string {
  const line = text.replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, " ").trim();
  return line.length > maxCharacters ? `${line.slice(0, maxCharacters - 1).toWellFormed()}…` : line;
}
