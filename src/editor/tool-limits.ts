import { Serial, settlesWithin } from "../base/waiting.js";
import type { Tool } from "../codex/thread/tools.js";
import { Refusal } from "../workspace/refusal.js";
import { jsonBytes } from "./text/document.js";

export const MAX_TOOL_CONTENT_BYTES = 960 * 1024;
export const EDITOR_TIMEOUT_MS = 30_000;
const MAX_WAITING_CALLS = 256;

/** Thread configuration without which Codex cuts the middle out of a long tool result. */
export const TOOL_OUTPUT_CONFIG = { tool_output_token_limit: MAX_TOOL_CONTENT_BYTES / 3 };

/** A model that calls tools from JavaScript has a second budget, which only it can raise. */
export const CODE_MODE_ADVICE = `If you call these tools from exec, begin the script with the line \`// @exec: {"max_output_tokens": ${TOOL_OUTPUT_CONFIG.tool_output_token_limit}}\`. Otherwise the middle of a long result is cut out.`;

export function timeoutRefusal(): Refusal {
  const advice = "A change may still have been made, so read the file again before retrying.";
  return new Refusal("timeout", `The editor did not answer within ${EDITOR_TIMEOUT_MS / 1000} s. ${advice}`);
}

/** Makes the tools run one at a time, each with a bounded result and, unless it is `untimed`, within the time. */
export function serialTools(tools: readonly Tool[], timeoutMs?: number, untimed: readonly Tool[] = []): Tool[] {
  const serial = new Serial();
  let waiting = 0;
  return tools.map((tool) => ({
    ...tool,
    async handler(input, context) {
      if (waiting >= MAX_WAITING_CALLS) throw new Refusal("full", `${MAX_WAITING_CALLS} calls are already waiting.`);
      const run = async () => {
        context.signal.throwIfAborted();
        const expiry = new AbortController();
        const stop = () => expiry.abort(context.signal.reason);
        context.signal.addEventListener("abort", stop);
        const work = (async () => tool.handler(input, { ...context, signal: expiry.signal }))();
        try {
          if (timeoutMs === undefined || untimed.includes(tool) || (await settlesWithin(work, timeoutMs)))
            return await work;
        } finally {
          context.signal.removeEventListener("abort", stop);
        }
        expiry.abort(timeoutRefusal());
        throw expiry.signal.reason;
      };
      waiting++;
      const result = await serial.run(run).finally(() => waiting--);
      if (jsonBytes(result) <= MAX_TOOL_CONTENT_BYTES) return result;
      throw new Refusal("tooLarge", `The result exceeds ${MAX_TOOL_CONTENT_BYTES / 1024} KiB. Ask for less at a time.`);
    },
  }));
}
