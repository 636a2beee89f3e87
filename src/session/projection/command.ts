import { resolve } from "node:path";
import type { CommandAction } from "../../codex/generated/protocol.js";
import { unwrapCommand } from "../../codex/items/script.js";
import type { ToolCall } from "../updates.js";
import { displayPath } from "./file-changes.js";

export function describeCommand(command: string, cwd: string, actions: CommandAction[]): Partial<ToolCall> {
  const script = unwrapCommand(command);
  const call = { name: "exec_command", title: script, rawInput: { command: script, cwd } };
  const phrases = actions.flatMap((action) => phraseFor(action, cwd) ?? []);
  if (phrases.length === 0 || phrases.length < actions.length) return { ...call, kind: "execute" };
  const reads = actions.filter((action) => action.type === "read").map(({ path }) => resolve(cwd, path));
  if (reads.length < actions.length) return { ...call, kind: "search", title: phrases.join("; ") };
  const title = `Read ${reads.map((path) => displayPath(path, cwd)).join(", ")}`;
  return { ...call, kind: "read", title, locations: reads.map((path) => ({ path })) };
}

/** Says what a part of a command looks at, if looking is all that it does. */
function phraseFor(action: CommandAction, cwd: string): string | undefined {
  if (action.type === "read") return `Read ${displayPath(resolve(cwd, action.path), cwd)}`;
  if (action.type !== "listFiles" && action.type !== "search") return undefined;
  const scope = action.path && action.path !== "." ? ` in ${action.path}` : "";
  return action.type === "search" && action.query ? `Search for "${action.query}"${scope}` : `List files${scope}`;
}
