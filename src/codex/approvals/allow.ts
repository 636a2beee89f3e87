import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { CodexError } from "../../rpc/errors.js";
import type { Handlers } from "../connection/server-requests.js";
import type { CommandExecutionRequestApprovalParams, FileUpdateChange } from "../generated/protocol.js";
import { movedTo } from "../items/patches.js";
import { unwrapCommand } from "../items/script.js";
import { plainCommands } from "./plain-commands.js";

/** An edit in one of these could run code later, or widen what Codex may do. Some file systems ignore case and dots. */
const GUARDED_FOLDER = /^\.(git|codex|agents)[. ]*$/i;
const INVISIBLE = /\p{Default_Ignorable_Code_Point}/gu;

export interface AllowList {
  /** Whole commands, such as `npm test`. A last word `*` stands for any further arguments. */
  commands?: readonly string[] | undefined;
  /** Files and folders that may be edited: absolute, or relative to the thread's folder. */
  paths?: readonly string[] | undefined;
}

interface ListedCommand {
  words: string[];
  takesMore: boolean;
}

/** Handlers that approve the listed commands and edits, once each, and leave every other request unanswered. */
export function allow(list: AllowList): Handlers {
  const rule = new AllowRule(list);
  const accept = { decision: "accept" } as const;
  return {
    "item/commandExecution/requestApproval": (params, { cwd }) =>
      rule.allowsCommand(params, cwd) ? accept : undefined,
    "item/fileChange/requestApproval": ({ grantRoot }, { item, cwd }) =>
      !grantRoot && item?.type === "fileChange" && rule.allowsChanges(item.changes, cwd) ? accept : undefined,
  };
}

/** @internal */
export class AllowRule {
  readonly #commands: ListedCommand[];
  readonly #paths: string[];

  constructor({ commands = [], paths = [], ...others }: AllowList = {}) {
    const [stray] = Object.keys(others);
    if (stray !== undefined) throw invalid(`allow takes \`commands\` and \`paths\`, not ${JSON.stringify(stray)}.`);
    this.#commands = strings("commands", commands).map(listedCommand);
    this.#paths = strings("paths", paths);
    const pattern = this.#paths.find((path) => /\*|^~(\/|$)/.test(path));
    if (pattern)
      throw invalid(`${JSON.stringify(pattern)} cannot be allowed. Name a file or a folder, not a pattern or ~.`);
  }

  allowsCommand(request: CommandExecutionRequestApprovalParams, threadCwd: string | undefined): boolean {
    const { kind = "command", command, cwd, networkApprovalContext, additionalPermissions } = request;
    if (kind !== "command" || networkApprovalContext || additionalPermissions || !command || !cwd) return false;
    // The same words mean something else in another folder. In one below, the model may have written what they run.
    if (!threadCwd || pathBelow(threadCwd, cwd, threadCwd)?.join("") !== "") return false;
    const isListed = (given: string[]) =>
      this.#commands.some(
        ({ words, takesMore }) =>
          (takesMore || given.length === words.length) && words.every((word, index) => word === given[index]),
      );
    return plainCommands(unwrapCommand(command))?.every(isListed) ?? false;
  }

  allowsChanges(changes: readonly FileUpdateChange[], threadCwd: string | undefined): boolean {
    if (!threadCwd || changes.length === 0) return false;
    const isGuarded = (name: string) => GUARDED_FOLDER.test(name.replace(INVISIBLE, ""));
    const isListed = (path: string) =>
      this.#paths.some((listed) => pathBelow(listed, path, threadCwd)?.some(isGuarded) === false);
    return changes.flatMap((change) => [change.path, movedTo(change) ?? change.path]).every(isListed);
  }
}

function listedCommand(text: string): ListedCommand {
  const takesMore = /\s\*$/.test(text);
  const [words, ...others] = plainCommands(takesMore ? text.slice(0, -1) : text) ?? [];
  if (words && others.length === 0) return { words, takesMore };
  throw invalid(
    `${JSON.stringify(text)} cannot be allowed. List each command by itself, in plain words, with * only as its last word.`,
  );
}

/** The names that lead from `folder` down to `path`, with links followed. `undefined` if it is not in there. */
function pathBelow(folder: string, path: string, threadCwd: string): string[] | undefined {
  // After a link, `..` leads elsewhere than it reads.
  if (!isAbsolute(path) || path.split(/[\\/]/).includes("..")) return undefined;
  try {
    // This fails for a Codex on another machine, whose links cannot be seen.
    const base = realpathSync.native(threadCwd);
    // A link in the project does not extend the list: the model may have made it.
    const inside = relative(threadCwd, resolve(threadCwd, folder));
    const listed = leadsOut(inside) ? physicalPath(resolve(threadCwd, folder)) : join(base, inside);
    // Nor does one that leads into the list: a running command could point it elsewhere once the edit is approved.
    if ([resolve(threadCwd, folder), listed].every((start) => leadsOut(relative(start, path)))) return undefined;
    const below = relative(listed, physicalPath(path));
    return leadsOut(below) ? undefined : below.split(sep);
  } catch {
    return undefined;
  }
}

function leadsOut(relativePath: string): boolean {
  return isAbsolute(relativePath) || relativePath.split(sep)[0] === "..";
}

/** Like `realpath`, for a file that need not exist yet. It throws for a link that leads nowhere. */
function physicalPath(path: string): string {
  if (lstatSync(path, { throwIfNoEntry: false })) return realpathSync.native(path);
  return join(physicalPath(dirname(path)), basename(path));
}

function strings(name: string, list: unknown): string[] {
  if (Array.isArray(list) && list.every((entry) => typeof entry === "string" && entry.trim()))
    return list.map((entry) => entry.trim());
  throw invalid(`The allowed ${name} must be a list of strings, none of them empty.`);
}

function invalid(message: string): CodexError {
  return new CodexError("invalidOption", message);
}
