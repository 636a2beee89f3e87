// Codex gives the model its developer instructions only when it builds a context anew: in the first turn, and after
// compacting. Those given to a resume, a fork or a reload would go unheard until then.
import { open } from "node:fs/promises";
import type { Request } from "../protocol.js";
import type { LoadedThread } from "./loaded-thread.js";

const REPLACING = "These developer instructions replace the earlier ones:\n\n";

/** Adds the instructions that the thread is loaded with to its conversation, unless they are the latest there. */
export async function announceInstructions(request: Request, { id, opened, loadOptions }: LoadedThread): Promise<void> {
  const text = loadOptions.developerInstructions ?? loadOptions.config?.developer_instructions;
  if (typeof text !== "string" || !text) return;
  // The file may be on another machine. To repeat them does no harm.
  if (opened.thread.path && (await areLatest(text, opened.thread.path).catch(() => false))) return;
  const message = { type: "message", role: "developer", content: [{ type: "input_text", text: REPLACING + text }] };
  await request("thread/inject_items", { threadId: id, items: [message] });
}

/** No request reports developer messages, but the thread's file has them. */
async function areLatest(instructions: string, path: string): Promise<boolean> {
  const file = await open(path);
  let isLatest = false;
  try {
    for await (const line of file.readLines()) {
      const message = line.includes('"role":"developer"') ? JSON.parse(line).payload : undefined;
      for (const { text } of message?.role === "developer" ? message.content : []) {
        if (text === instructions || text === REPLACING + instructions) isLatest = true;
        else if (text?.startsWith(REPLACING)) isLatest = false;
      }
    }
  } finally {
    await file.close();
  }
  return isLatest;
}
