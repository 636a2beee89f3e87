import { join } from "node:path";
import * as z from "zod";
import { messageOf } from "../../base/errors.js";
import { connect, type Protocol } from "../../codex/index.js";
import type { Message } from "../drivers/driver.js";
import { heading } from "../jobs/describe.js";
import { chooseDelegate, startJob, waitInForeground } from "../jobs/start.js";
import { quoted } from "../review/prompt.js";
import { canRead } from "../sandbox.js";
import { AGENT_ARGUMENTS, defineTool, optionalText, outcomeOf } from "./tool.js";

/** About 100,000 tokens, which leaves most models room to go on. */
const MAX_HISTORY_CHARACTERS = 400_000;

export const transfer = defineTool({
  name: "transfer",
  description: "Copies the visible conversation into a resumable session of another agent. Only when the user asks.",
  input: z.strictObject({ source: optionalText("The id of another Codex thread to copy."), ...AGENT_ARGUMENTS }),
  async run({ source, effort, ...wanted }, call) {
    const { agent, model } = await chooseDelegate(call, wanted);
    const threadId = source?.toLowerCase() ?? call.caller.threadId;
    if (threadId !== call.caller.threadId && !canRead(call.caller.permissions, join(call.codexHome, "sessions"))) {
      throw new Error("This turn may not read Codex's stored threads, so it can transfer only its own.");
    }
    const { messages, isComplete } = await readConversation(call.caller.permissions.codexPath, threadId);
    if (messages.length === 0) throw new Error(`Thread ${threadId} has no visible messages that fit in a transfer.`);

    // ACP cannot import a history, so there it travels as the session's first prompt.
    const imports = agent.protocol === "zcode";
    const opening = { model, effort, history: imports ? messages : undefined };
    const prompt = imports ? undefined : handOver(messages);
    const title = `thread ${threadId}`;
    const job = await waitInForeground(call, await startJob(call, { kind: "transfer", title, agent, opening, prompt }));
    if (job.status !== "succeeded") return outcomeOf(call, job);
    return [
      heading(job),
      `${agent.title} session ${job.session} now holds ${messages.length} messages.`,
      ...(isComplete ? [] : [`Older ones were left out: a transfer takes ${MAX_HISTORY_CHARACTERS} characters.`]),
      agent.resumeCommand
        ? `Continue there: cd ${shellWord(job.cwd)} && ${agent.resumeCommand} ${shellWord(job.session ?? "")}`
        : `Continue there by opening that session in ${job.cwd}.`,
      `Or from here: $delegate:rescue --resume ${job.id} <task>`,
    ].join("\n");
  },
});

/** The newest messages that fit, oldest first. */
async function readConversation(codexPath: string, threadId: string) {
  const messages: Message[] = [];
  let room = MAX_HISTORY_CHARACTERS;
  await using codex = await connect({ codexPath, args: ["-c", "features.plugins=false"] });
  try {
    for await (const { items } of codex.list("thread/turns/list", { threadId, itemsView: "full" })) {
      for (const message of items.flatMap(visibleMessage).reverse()) {
        room -= message.text.length;
        if (room < 0) return { messages: messages.reverse(), isComplete: false };
        messages.push(message);
      }
    }
  } catch (cause) {
    throw new Error(`Cannot read the Codex thread "${threadId}": ${messageOf(cause)}`, { cause });
  }
  return { messages: messages.reverse(), isComplete: true };
}

function visibleMessage(item: Protocol.ThreadItem): Message[] {
  if (item.type === "agentMessage") return item.text.trim() ? [{ role: "assistant", text: item.text }] : [];
  if (item.type !== "userMessage") return [];
  const text = item.content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
  return text.trim() ? [{ role: "user", text }] : [];
}

function handOver(messages: Message[]): string {
  return [
    "The user is moving this conversation from Codex to you, and will continue it in the next message.",
    quoted("conversation", messages.map(({ role, text }) => `[${role}]\n${text}`).join("\n\n")),
    "Use no tools now. Reply with one sentence on where things stand.",
  ].join("\n\n");
}

function shellWord(text: string): string {
  return /^[\w./:-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
