import { createInterface } from "node:readline/promises";
import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import { Serial } from "../../base/waiting.js";
import { OwnAgent } from "./own-agent.js";
import { Screen } from "./screen.js";

const EXIT_FAILED = 1;
const EXIT_CANCELLED = 130;
/** Keys typed before a question appeared arrive within this time, and must not answer it. */
const TYPE_AHEAD_MS = 100;

export interface RunOptions {
  agentArgs: string[];
  resume?: string;
  model?: string;
  mode?: string;
}

/** Runs one prompt in the current folder, and returns the exit code. */
export async function run(prompt: string, { agentArgs, resume, model, mode }: RunOptions): Promise<number> {
  const screen = new Screen(process.stdout, process.stderr);
  const interruption = new AbortController();
  const interrupt = () => (interruption.signal.aborted ? process.exit(EXIT_CANCELLED) : interruption.abort());
  process.on("SIGINT", interrupt);
  // The reader of a pipe, such as `head`, may leave early.
  process.stdout.on("error", () => interruption.abort());

  const questions = new Serial();
  await using agent = new OwnAgent({
    args: ["--log-level=silent", ...agentArgs],
    env: process.env,
    screen,
    choose: (request, signal) => questions.run(() => ask(screen, request, signal, interrupt)),
  });
  const sessionId = await agent.start(process.cwd(), resume?.trim().toLowerCase(), { model, mode });
  if (interruption.signal.aborted) return EXIT_CANCELLED;
  const { stopReason, error } = await agent.prompt(prompt, interruption.signal);

  if (stopReason === "cancelled") screen.line("Cancelled.", "yellow");
  else if (stopReason !== "end_turn") screen.line(`Failed: ${error?.message ?? stopReason}`, "red");
  screen.line(`To go on: codex-bridge run --resume ${sessionId} "<prompt>"`, "dim");
  if (stopReason === "cancelled") return EXIT_CANCELLED;
  return stopReason === "end_turn" ? 0 : EXIT_FAILED;
}

async function ask(screen: Screen, request: acp.RequestPermissionRequest, signal: AbortSignal, interrupt: () => void) {
  const { options } = request;
  const refusal = options.find(({ kind }) => kind === "reject_once")?.optionId ?? "";
  screen.showRequest(request);
  if (!process.stdin.isTTY || !process.stderr.isTTY) {
    screen.line(
      "  Refused: there is no terminal to ask on. To allow edits unasked, use --mode workspace-write.",
      "yellow",
    );
    return refusal;
  }
  for (const [index, { name }] of options.entries()) screen.line(`  ${index + 1}. ${name}`);
  const terminal = createInterface({ input: process.stdin, output: process.stderr }).on("SIGINT", interrupt);
  const inputEnded = new AbortController();
  terminal.on("close", () => inputEnded.abort());
  try {
    await new Promise((resolve) => setTimeout(resolve, TYPE_AHEAD_MS));
    terminal.write(null, { ctrl: true, name: "u" });
    for (;;) {
      const answer = await terminal.question("  Number, or Enter to refuse: ", {
        signal: AbortSignal.any([signal, inputEnded.signal]),
      });
      const chosen = answer.trim() ? options[Number(answer) - 1]?.optionId : refusal;
      if (chosen) return chosen;
    }
  } catch {
    return refusal;
  } finally {
    terminal.close();
  }
}
