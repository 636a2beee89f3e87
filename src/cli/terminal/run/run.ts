import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import { messageOf } from "../../../base/errors.js";
import { abortable } from "../../../base/waiting.js";
import type { AnswerFormat } from "../../../codex/answer-format.js";
import { AllowRule } from "../../../codex/approvals/allow.js";
import { OwnAgent } from "../own-agent.js";
import { Screen } from "../screen.js";
import { Approvals, shellWord } from "./approvals.js";
import { changedFiles } from "./changed-files.js";
import { contentOf, findFolder, readImages, readPrompt, readSchema } from "./input.js";
import { EVENTS, JsonLines, jsonLine } from "./json-lines.js";
import type { RunOptions } from "./options.js";
import { Transcript } from "./transcript.js";

const EXIT_CODES = { completed: 0, failed: 1, refused: 3, timedOut: 124, cancelled: 130 };
const EXIT_TERMINATED = 143;

interface Ending {
  status: keyof typeof EXIT_CODES;
  text?: string;
  output?: unknown;
  error?: string;
}

/** Runs one prompt, and returns the exit code. */
export function run(words: string[], options: RunOptions): Promise<number> {
  return new Run(options).toEnd(words);
}

class Run {
  readonly #screen = new Screen(process.stdout, process.stderr);
  readonly #json: JsonLines | undefined;
  /** With all output on one terminal, the answer can stream before it is known to be the answer. */
  readonly #streams: boolean;
  readonly #transcript: Transcript;
  /** Its reason is the status to end with. */
  readonly #stop = new AbortController();
  #cwd = "";
  #agent: OwnAgent | undefined;
  #approvals: Approvals | undefined;
  #wasTerminated = false;
  #hasPrompted = false;

  constructor(private readonly options: RunOptions) {
    const { json, outputSchema } = options;
    this.#json = json ? new JsonLines() : undefined;
    this.#streams = !json && outputSchema === undefined && process.stdout.isTTY && process.stderr.isTTY;
    this.#transcript = new Transcript((text) => this.#streams || json || this.#screen.remark(text));
  }

  async toEnd(words: string[]): Promise<number> {
    const { timeout } = this.options;
    const timer = timeout === undefined ? undefined : setTimeout(() => this.#stop.abort("timedOut"), timeout);
    process.on("SIGINT", this.#interrupt).once("SIGTERM", () => {
      this.#wasTerminated = true;
      this.#stop.abort("cancelled");
    });
    // The reader of a pipe, such as `head`, may leave early.
    process.stdout.on("error", () => this.#stop.abort("cancelled"));

    const ending = await this.#work(words).catch((error) => this.#endingAfter(error));
    clearTimeout(timer);
    // Its last words come before the result, and the result only once nothing is running any more.
    await this.#agent?.[Symbol.asyncDispose]();
    await this.#report(ending);
    return ending.status === "cancelled" && this.#wasTerminated ? EXIT_TERMINATED : EXIT_CODES[ending.status];
  }

  readonly #interrupt = () =>
    this.#stop.signal.aborted ? process.exit(EXIT_CODES.cancelled) : this.#stop.abort("cancelled");

  async #endingAfter(error: unknown): Promise<Ending> {
    const { signal } = this.#stop;
    if (signal.aborted) return { status: signal.reason };
    return { status: "failed", error: this.#agent?.isClosed ? await this.#agent.causeOfExit() : messageOf(error) };
  }

  async #work(words: string[]): Promise<Ending> {
    const { cd, image = [], outputSchema, allow, allowPath, model, effort, mode } = this.options;
    const { signal } = this.#stop;
    this.#cwd = cd === undefined ? process.cwd() : findFolder(cd);
    const resume = this.options.resume?.trim().toLowerCase();
    if (resume === "") throw new Error("--resume needs a session's id, or `last`.");
    const rule = new AllowRule({ commands: allow, paths: allowPath });
    const format = outputSchema === undefined ? undefined : readSchema(outputSchema);
    const images = readImages(image);
    const prompt = await readPrompt(words, (text) => this.#screen.line(text, "yellow"), signal);

    const agent = this.#startAgent(rule);
    const sessionId = await abortable(agent.start(this.#cwd, resume, { model, effort, mode }), signal);
    this.#json?.begin(sessionId);
    signal.throwIfAborted();
    if (!this.#json) this.#screen.line(`> ${prompt.text.replaceAll("\r\n", "\n").trimEnd()}`, "bold");
    if (!this.#json && prompt.piped) this.#screen.line(`  with ${prompt.piped.length} characters from stdin`, "dim");
    this.#hasPrompted = true;
    const meta = format && { codex: { turn: { outputSchema: format.outputSchema } } };
    const { stopReason, error } = await agent.prompt([...contentOf(prompt), ...images], signal, meta);

    if (stopReason === "cancelled") return { status: signal.reason ?? "cancelled" };
    if (stopReason !== "end_turn") return { status: "failed", error: error?.message ?? stopReason };
    return this.#answer(format);
  }

  #startAgent(rule: AllowRule): OwnAgent {
    const approvals = new Approvals({
      rule,
      cwd: this.#cwd,
      screen: this.#screen,
      mode: () => agent.choice("mode").current,
      proposedEdits: this.#transcript.proposedEdits,
      interrupt: this.#interrupt,
      decided: (approval, allowed) => this.#json?.write({ type: "approval", ...approval, allowed }),
    });
    const agent: OwnAgent = new OwnAgent({
      args: ["--log-level=silent", ...this.options.agentArgs],
      env: process.env,
      show: (update, isOwn) => this.#show(update, isOwn),
      choose: (request, signal) => approvals.choose(request, signal),
      events: {
        // Only `--json` needs the deltas, which the session's updates carry as well.
        methods: this.#json ? EVENTS : ["item/started", "item/completed"],
        listener: (event) => {
          this.#transcript.event(event, agent.sessionId);
          this.#json?.event(event);
          approvals.observe(event);
        },
      },
    });
    [this.#agent, this.#approvals] = [agent, approvals];
    return agent;
  }

  #show(update: acp.SessionUpdate, isOwn: boolean): void {
    const kind = update.sessionUpdate;
    const isMessage = isOwn && this.#transcript.update(update);
    if (this.#json && kind === "notice") {
      const { severity, title, description } = update as Extract<acp.SessionUpdate, { sessionUpdate: "notice" }>;
      this.#json.write({ type: "notice", severity, title, description });
    }
    // The prompt has been shown already, without all that was piped in.
    if (this.#json || kind === "user_message" || (isMessage && !this.#streams)) return;
    this.#screen.show(update, isOwn);
  }

  async #answer(format: AnswerFormat | undefined): Promise<Ending> {
    const { text, parts } = this.#transcript.end(true);
    const status = this.options.failOnRefusal && this.#approvals?.refused.length ? "refused" : "completed";
    try {
      return { status, text, output: await format?.parse(parts) };
    } catch (error) {
      return { status: "failed", text, error: messageOf(error) };
    }
  }

  async #report({ status, text = "", output, error }: Ending): Promise<void> {
    const [screen, transcript] = [this.#screen, this.#transcript];
    const sessionId = this.#agent?.sessionId || null;
    const refused = this.#approvals?.refused ?? [];
    transcript.end(false);
    if (this.#json) {
      const files = sessionId ? await changedFiles(transcript, sessionId, this.#cwd) : [];
      this.#json.begin(sessionId);
      const { usage } = transcript;
      this.#json.write({ type: "result", sessionId, status, text, output, usage, changedFiles: files, refused, error });
    } else if (output !== undefined) process.stdout.write(jsonLine(output));
    else if (status === "failed") screen.remark(text);
    else if (!this.#streams) screen.answer(text);

    if (status === "cancelled") screen.line("Cancelled.", "yellow");
    if (status === "timedOut")
      screen.line(`Stopped: --timeout ran out after ${(this.options.timeout ?? 0) / 1000} s.`, "red");
    if (status === "refused")
      screen.line(
        `Failed: --fail-on-refusal is set, and ${refused.length} ${refused.length === 1 ? "approval was" : "approvals were"} refused.`,
        "red",
      );
    if (status === "failed") screen.line(`${this.#hasPrompted ? "Failed" : "codex-bridge"}: ${error}`, "red");
    if (!this.#hasPrompted || this.#json) return;
    const folder = this.options.cd === undefined ? "" : ` --cd ${shellWord(this.options.cd)}`;
    screen.line(`To go on: codex-bridge run${folder} --resume ${sessionId} "<prompt>"`, "dim");
  }
}
