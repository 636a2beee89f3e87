import { resolve } from "node:path";
import type { CommandAction } from "../../codex/generated/protocol.js";
import type { ToolCall } from "../updates.js";

/** Only the system's own shells are left out: the model can name any program as its shell. */
const SHELL_WRAPPER = /^(?:\/usr(?:\/local)?|\/opt\/homebrew)?\/bin\/(?:ba|z)?sh -l?c /;
const WORD_PART = /'([^']*)'|"((?:[^"\\]+|\\.)*)"|\\(.)|([^\s'"\\]+)/gsy;

/** The command as the model wrote it, without the `/bin/bash -lc '…'` that Codex puts around it. */
export function unwrapCommand(command: string): string {
  const wrapper = SHELL_WRAPPER.exec(command)?.[0];
  if (!wrapper) return command;
  let script = "";
  let consumed = wrapper.length;
  for (const [part, single, double, escaped, bare] of command.slice(consumed).matchAll(WORD_PART)) {
    script += single ?? double?.replace(/\\([$`"\\])/g, "$1") ?? escaped ?? bare;
    consumed += part.length;
  }
  return consumed === command.length ? script : command;
}

export function describeCommand(command: string, cwd: string, actions: CommandAction[]): Partial<ToolCall> {
  const script = unwrapCommand(command);
  const call = { name: "exec_command", title: script, rawInput: { command: script, cwd } };
  const reads = actions.filter((action) => action.type === "read");
  if (reads.length > 0 && reads.length === actions.length) {
    const locations = reads.map(({ path }) => ({ path: resolve(cwd, path) }));
    return { ...call, kind: "read", title: `Read ${reads.map(({ name }) => name).join(", ")}`, locations };
  }
  const onlyLooks = actions.length > 0 && actions.every(({ type }) => type !== "unknown");
  return { ...call, kind: onlyLooks ? "search" : "execute" };
}
