const STATUS_NAMES = { 401: "UNAUTHENTICATED", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED" };

/** What Gemini's model router asks for, before each prompt. */
const ROUTE = { complexity_reasoning: "Simple", complexity_score: 1, reasoning: "Simple", model_choice: "flash" };

/** As much of Google's Gemini API as Gemini uses. */
export const google = {
  name: "gemini",
  keyHeader: "x-goog-api-key",
  takesPrompt: (path) => path.endsWith(":streamGenerateContent"),
  error: (code, message) => ({ error: { code, message, status: STATUS_NAMES[code] ?? "INVALID_ARGUMENT" } }),

  fixedReply(path) {
    if (path.endsWith(":countTokens")) return { totalTokens: 100 };
    return path.endsWith(":generateContent") && reply([{ text: JSON.stringify(ROUTE) }], "STOP");
  },

  read(path, { contents }) {
    const parts = contents.filter(({ role }) => role === "user").flatMap((content) => content.parts);
    return {
      model: /models\/(.*):/.exec(path)[1],
      userTexts: parts.flatMap(({ text }) => text ?? []),
      toolOutputs: parts.flatMap(({ functionResponse }) => JSON.stringify(functionResponse?.response) ?? []),
    };
  },

  events({ say, run, write, content, breakOff }) {
    if (breakOff) return [reply([{ text: breakOff }])];
    const parts = [
      say && { text: say },
      run && { functionCall: { name: "run_shell_command", args: { command: run } } },
      write && { functionCall: { name: "write_file", args: { file_path: write, content } } },
    ];
    return [reply(parts.filter(Boolean), "STOP")];
  },
};

function reply(parts, finishReason) {
  return {
    candidates: [{ content: { role: "model", parts }, finishReason }],
    usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10, totalTokenCount: 110 },
  };
}
