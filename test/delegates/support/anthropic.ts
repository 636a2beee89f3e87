import { randomUUID } from "node:crypto";

const ERROR_TYPES = { 401: "authentication_error", 404: "not_found_error", 429: "rate_limit_error" };
const usage = { input_tokens: 100, output_tokens: 10 };

/** As much of Anthropic's Messages API as Claude uses. */
export const anthropic = {
  name: "claude",
  keyHeader: "x-api-key",
  takesPrompt: (path) => path === "/v1/messages",
  fixedReply: (path) => path.endsWith("/count_tokens") && { input_tokens: 100 },
  error: (status, message) => ({
    type: "error",
    error: { type: ERROR_TYPES[status] ?? "invalid_request_error", message },
  }),

  read(_path, { model, messages }) {
    const blocks = messages.filter(({ role }) => role === "user").flatMap(({ content }) => blocksOf(content));
    const results = blocks.filter(({ type }) => type === "tool_result").flatMap(({ content }) => blocksOf(content));
    return { model, userTexts: textsOf(blocks), toolOutputs: textsOf(results) };
  },

  /** Claude asks without a stream after an overload, and when its auto mode has a command judged. */
  unstreamedReply({ say }, { stream, model, tools }) {
    const content = [{ type: "text", text: tools?.length ? say : "<block>no</block>" }];
    return !stream && { ...message(model), content, stop_reason: "end_turn" };
  },

  *events({ say, run, write, content, breakOff, overloaded }, { model }) {
    yield { type: "message_start", message: message(model) };
    const text = say ?? breakOff;
    const [name, input] = run ? ["Bash", { command: run }] : write ? ["Write", { file_path: write, content }] : [];
    const blocks = [
      text && [
        { type: "text", text: "" },
        { type: "text_delta", text },
      ],
      name && [
        { type: "tool_use", id: `toolu_${randomUUID()}`, name, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(input) },
      ],
    ];
    for (const [index, [block, delta]] of blocks.filter(Boolean).entries()) {
      yield { type: "content_block_start", index, content_block: block };
      yield { type: "content_block_delta", index, delta };
      if (overloaded) yield { type: "error", error: { type: "overloaded_error", message: "Overloaded" } };
      if (breakOff) return;
      yield { type: "content_block_stop", index };
    }
    yield { type: "message_delta", delta: { stop_reason: name ? "tool_use" : "end_turn" }, usage };
    yield { type: "message_stop" };
  },
};

function message(model) {
  return { id: `msg_${randomUUID()}`, type: "message", role: "assistant", model, content: [], usage };
}

const blocksOf = (content) => (typeof content === "string" ? [{ type: "text", text: content }] : content);
const textsOf = (blocks) => blocks.flatMap(({ text }) => text ?? []);
