import { availableCommands } from "../../session/commands/slash-commands.js";
import type { Session } from "../../session/session.js";
import { listSkills } from "../../session/skills/listing.js";
import type { Command } from "../../session/updates.js";
import type { Conversation } from "../api.js";
import type { Core } from "../core.js";
import { offeredCommands } from "./commands.js";

const MAX_COMPLETIONS = 20;
/** One walk serves the key presses of one word. */
const LISTING_LIFETIME_MS = 5_000;
/** The rank of a path that only has the typed letters in order. Nearly every long path does. */
const SCATTERED = 3;

/** Completes `@` files, `/` commands and `$` skills. */
export class Completion {
  #listing: { at: number; paths: Promise<string[]> } | undefined;

  constructor(private readonly core: Core) {}

  async of(word: string, session: Session | undefined, shell: boolean): ReturnType<Conversation["complete"]> {
    if (word.startsWith("@")) return (await this.#files(word.slice(1))).map((text) => ({ text }));
    return offeredCommands(await this.#commands(session), shell)
      .map(({ type, name, description }) => ({ text: (type === "skill" ? "$" : "/") + name, detail: description }))
      .filter(({ text }) => text.toLowerCase().startsWith(word.toLowerCase()));
  }

  /** It starts no thread. */
  async #commands(session: Session | undefined): Promise<Command[]> {
    const { runtime, workspace } = this.core;
    return session?.choices().commands ?? availableCommands(await listSkills(await runtime.codex(), [workspace.root]));
  }

  async #files(typed: string): Promise<string[]> {
    if (!this.#listing || Date.now() - this.#listing.at > LISTING_LIFETIME_MS) {
      this.#listing = { at: Date.now(), paths: this.core.workspace.list("").then(({ paths }) => paths) };
    }
    const query = typed.normalize().toLowerCase();
    const matches = (await this.#listing.paths)
      .map((path) => ({ path, rank: rankOf(path.normalize().toLowerCase(), query) }))
      .filter(({ rank }) => rank !== -1);
    const close = matches.filter(({ rank }) => rank !== SCATTERED);
    return (close.length > 0 ? close : matches)
      .sort((a, b) => a.rank - b.rank || a.path.length - b.path.length)
      .slice(0, MAX_COMPLETIONS)
      .map(({ path }) => path);
  }
}

/** Lower is better, and -1 is no match. */
function rankOf(path: string, query: string): number {
  const name = path.slice(path.lastIndexOf("/") + 1);
  const rank = [name.startsWith(query) || path.startsWith(query), name.includes(query), path.includes(query)].indexOf(
    true,
  );
  if (rank !== -1) return rank;
  let from = 0;
  for (const letter of query) {
    from = path.indexOf(letter, from) + 1;
    if (from === 0) return -1;
  }
  return SCATTERED;
}
