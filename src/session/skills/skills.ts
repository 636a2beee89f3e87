import { Serial } from "../../base/waiting.js";
import type { CodexEvent } from "../../codex/events.js";
import { type CodexClient, tellModel } from "../codex-client.js";
import { SkillFolderWatch } from "./folder-watch.js";
import { listSkills, type Skill } from "./listing.js";

/** Of the note that tells the model of the additional directories' skills. */
const MAX_NOTE_CHARS = 32_000;
const NOTE_OPENING =
  "The additional directories of this session hold the skills below, in place of any that an earlier note gave for " +
  "them. When the user names one, or the task fits its description, read its file and follow it.";

interface SkillsParts {
  codex: CodexClient;
  threadId: string;
  /** The session's own folder, then its additional directories. */
  folders(): string[];
  onChange(skills: Skill[]): void;
}

export interface FoundSkills {
  all: Skill[];
  watch: SkillFolderWatch;
  /** Stops listening for changes. Returns the folders that are watched and listed, or none if one has changed since. */
  handOver(): string[];
  /** For when no session comes to own the watch. */
  release(): void;
}

/** Those of each connection's open sessions. */
const followed = new WeakMap<CodexClient, Set<Skills>>();

/** The watch comes first, so that it sees what the list misses. If this fails, nothing is watched. */
export async function findSkills(codex: CodexClient, folders: string[]): Promise<FoundSkills> {
  const watch = new SkillFolderWatch(codex);
  let hasChanged = false;
  const stopListening = codex.on((event) => {
    hasChanged ||= mayChangeSkills(event, watch);
  });
  const handOver = () => {
    stopListening();
    return hasChanged ? [] : folders;
  };
  const release = () => {
    stopListening();
    void watch.follow([]);
  };
  await watch.follow(folders);
  const all = await listSkills(codex, folders).catch((error) => {
    release();
    throw error;
  });
  return { all, watch, handOver, release };
}

/** Takes those of an open session in the same folders, if there is one. `followFolders` then watches and lists them. */
export async function borrowSkills(codex: CodexClient, folders: string[]): Promise<FoundSkills> {
  const lender = [...(followed.get(codex) ?? [])].find((skills) => skills.areOf(folders));
  return lender
    ? { all: lender.all, watch: new SkillFolderWatch(codex), handOver: () => [], release() {} }
    : findSkills(codex, folders);
}

function mayChangeSkills({ method, params }: CodexEvent, watch: SkillFolderWatch): boolean {
  return method === "skills/changed" || (method === "fs/changed" && watch.mayChangeSkills(params));
}

/** Keeps a session's skills as they are on disk. */
export class Skills {
  all: Skill[];
  readonly #watch: SkillFolderWatch;
  readonly #serial = new Serial();
  /** A refresh that has not begun, and so will see whatever has changed until now. */
  #waiting: Promise<void> | undefined;
  #folders: string;
  /** What the model's context says of the skills that Codex does not list for it. */
  #told = "";
  #isClosed = false;

  constructor(
    private readonly parts: SkillsParts,
    found: FoundSkills,
  ) {
    this.all = found.all;
    this.#watch = found.watch;
    this.#folders = JSON.stringify(found.handOver());
    followed.set(parts.codex, (followed.get(parts.codex) ?? new Set<Skills>()).add(this));
  }

  areOf(folders: string[]): boolean {
    return JSON.stringify(folders) === this.#folders;
  }

  /** If Codex cannot list them, the known ones stay. */
  refresh(): Promise<void> {
    this.#waiting ??= this.#serial.run(async () => {
      this.#waiting = undefined;
      if (this.#isClosed) return;
      const folders = this.parts.folders();
      await this.#watch.follow(folders);
      const skills = await listSkills(this.parts.codex, folders).catch(() => this.all);
      if (this.#isClosed || JSON.stringify(skills) === JSON.stringify(this.all)) return;
      this.all = skills;
      this.parts.onChange(skills);
    });
    return this.#waiting;
  }

  /** Call it once the session is open, and when its setup has changed. */
  followFolders(): void {
    const folders = JSON.stringify(this.parts.folders());
    if (folders !== this.#folders) void this.refresh();
    this.#folders = folders;
  }

  /** Codex can add a folder of skills only for all its threads, so the model is told of this session's in a note. */
  async beforeTurn(prompt: string): Promise<void> {
    if (/\$[a-z]/.test(prompt)) await this.refresh();
    const lines = this.all.flatMap(({ name, unlistedUse, path }) =>
      unlistedUse === undefined ? [] : `- $${name} (${path}): ${unlistedUse}`,
    );
    const list = lines.join("\n").slice(0, MAX_NOTE_CHARS).toWellFormed();
    if (list === this.#told) return;
    await tellModel(this.parts.codex, this.parts.threadId, `${NOTE_OPENING}\n${list || "There are none."}`);
    this.#told = list;
  }

  observe(event: CodexEvent): void {
    const { method, params } = event;
    if (method === "sdk/reconnectSucceeded") this.#watch.forget();
    if (mayChangeSkills(event, this.#watch) || method === "sdk/reconnectSucceeded") void this.refresh();
    else if (method === "thread/reverted" || (method === "item/completed" && params.item.type === "contextCompaction"))
      this.#told = "";
  }

  close(): void {
    this.#isClosed = true;
    followed.get(this.parts.codex)?.delete(this);
    void this.#serial.run(() => this.#watch.follow([]));
  }
}
