import { unwrapCommand } from "../../codex/items/script.js";
import { collect } from "../../codex/paging.js";
import type { Thread } from "../../codex/thread/thread.js";
import { invalidParams, quote } from "../errors.js";
import { codeSpan } from "../projection/messages.js";
import { bullets, type CommandTarget, type SlashCommand } from "./command.js";

const NONE = "No command is running in the background.";

/** For each session. A command keeps its number, so `/stop 2` never hits another because the first has ended. */
const numbering = new WeakMap<Thread, { last: number; byItemId: Map<string, number> }>();

export const psCommand: SlashCommand = {
  description: "List the commands that are running in the background",
  run: async (session) =>
    bullets(
      (await running(session)).map(({ line }) => line),
      NONE,
    ),
};

export const stopCommand: SlashCommand = {
  description: "Stop one background command, or all of them",
  hint: "number from /ps",
  async run(session, argument) {
    const chosen = (await running(session)).filter(({ number }) => !argument || String(number) === argument);
    if (chosen.length === 0 && argument) {
      throw invalidParams(`No background command has the number ${quote(argument)}. /ps lists them.`);
    }
    const stop = ({ threadId, processId }: (typeof chosen)[number]) =>
      session.codex.request("thread/backgroundTerminals/terminate", { threadId, processId });
    await Promise.all(chosen.map(stop));
    return chosen.length > 0 ? `Stopped:\n${bullets(chosen.map(({ line }) => line))}` : NONE;
  },
};

async function running({ codex, thread, threadsWithCommands }: CommandTarget) {
  const lists = threadsWithCommands().map(async (threadId) => {
    const terminals = await collect(codex.list("thread/backgroundTerminals/list", { threadId }));
    return terminals.map((terminal) => ({ ...terminal, threadId }));
  });
  const terminals = (await Promise.all(lists)).flat();
  let { last = 0, byItemId } = numbering.get(thread) ?? {};
  const commands = terminals.map((terminal) => {
    const number = byItemId?.get(terminal.itemId) ?? ++last;
    return { ...terminal, number, line: `${number}: ${codeSpan(unwrapCommand(terminal.command))}` };
  });
  numbering.set(thread, { last, byItemId: new Map(commands.map(({ itemId, number }) => [itemId, number])) });
  return commands.sort((first, second) => first.number - second.number);
}
