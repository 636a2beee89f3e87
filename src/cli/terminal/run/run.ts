import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import type { TurnEnd } from "../../../acp-client/messages.js";
import { messageOf } from "../../../base/errors.js";
import { abortable } from "../../../base/waiting.js";
import type { AnswerFormat } from "../../../codex/answer-format.js";
import { AllowRule } from "../../../codex/approvals/allow.js";
import { linkCitations } from "../../../session/projection/citations.js";
import { OwnAgent } from "../own-agent.js";
import { Screen } from "../screen.js";
import { Approvals, shellWord } from "./approvals.js";
import { changedFiles } from "./changed-files.js";
import { type Ending, EXIT_CODES, EXIT_TERMINATED } from "./ending.js";
import { checkFollowing, endingOfStored } from "./following.js";
import { contentOf, findFolder, readImages, readPrompt, readSchema } from "./input.js";
import { EVENTS, JsonLines, jsonLine } from "./json-lines.js";
import type { RunOptions } from "./options.js";
import { SNAPSHOT_ROW, Transcript } from "./transcript.js";

/** Runs one prompt, or follows a shared session, and returns the exit code. */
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
  #hasBegun = false;
  #isFollower = false;
  /** Set once the run has given up on a turn that is another client's, and goes on. */
  #hasLeft = false;

  constructor(private readonly options: RunOptions) {
    const { json, outputSchema } = options;
    this.#json = json ? new JsonLines() : undefined;
    this.#streams = !json && outputSchema === undefined && process.stdout.isTTY && process.stderr.isTTY;
    this.#transcript = new Transcript(
      (text) => this.#streams || json || this.#screen.remark(linkCitations(text, this.#cwd)),
    );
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
    const code = EXIT_CODES[ending.status];
    return code === EXIT_CODES.cancelled && this.#wasTerminated ? EXIT_TERMINATED : code;
  }

  readonly #interrupt = () =>
    this.#stop.signal.aborted ? process.exit(EXIT_CODES.cancelled) : this.#stop.abort("cancelled");

  async #endingAfter(error: unknown): Promise<Ending> {
    const { signal } = this.#stop;
    this.#hasLeft = signal.aborted && (this.#isFollower || (this.#hasBegun && !this.#agent?.hasOwnTurn));
    if (signal.aborted) return { status: this.#hasLeft && signal.reason === "cancelled" ? "left" : signal.reason };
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
    if (!prompt) checkFollowing(this.options);
    this.#isFollower = !prompt;

    const agent = this.#startAgent(rule);
    const sessionId = await abortable(agent.start(this.#cwd, resume, { model, effort, mode }), signal);
    this.#json?.begin(sessionId);
    signal.throwIfAborted();
    this.#hasBegun = true;
    if (!prompt) return abortable(this.#follow(agent), signal);
    if (!this.#json) this.#screen.line(`> ${prompt.text.replaceAll("\r\n", "\n").trimEnd()}`, "bold");
    if (!this.#json && prompt.piped) this.#screen.line(`  with ${prompt.piped.length} characters from stdin`, "dim");
    if (agent.isWorking) this.#screen.line("  Another client's turn is running. This joins or follows it.", "dim");
    const meta = format && { codex: { turn: { outputSchema: format.outputSchema } } };
    return this.#endingOf(await agent.prompt([...contentOf(prompt), ...images], signal, meta), format);
  }

  async #follow(agent: OwnAgent): Promise<Ending> {
    const ended = agent.workEnded();
    if (ended) return this.#endingOf(await ended, undefined);
    const turn = await agent.latestTurn();
    // Another client may have begun one meanwhile.
    if (agent.isWorking) return this.#follow(agent);
    this.#transcript.end(true);
    this.#screen.line(`Nothing is running in this session.${turn ? " Its last turn has ended." : ""}`, "dim");
    const ending = endingOfStored(turn);
    if (this.#streams) this.#screen.answer(ending.text ?? "");
    return ending;
  }

  async #endingOf({ stopReason, error }: TurnEnd, format: AnswerFormat | undefined): Promise<Ending> {
    if (stopReason === "cancelled") return { status: this.#stop.signal.reason ?? "cancelled" };
    if (stopReason !== "end_turn") return { status: "failed", error: error?.message ?? stopReason };
    return this.#answer(format);
  }

  #startAgent(rule: AllowRule): OwnAgent {
    const approvals = new Approvals({
      rule,
      cwd: this.#cwd,
      screen: this.#screen,
      mode: () => agent.choice("mode").current,
      isOwnTurn: () => agent.hasOwnTurn,
      proposedEdits: this.#transcript.proposedEdits,
      interrupt: this.#interrupt,
      decided: (approval, allowed) => this.#json?.write({ type: "approval", ...approval, allowed }),
    });
    const agent: OwnAgent = new OwnAgent({
      args: ["--log-level=silent", ...this.options.agentArgs],
      env: process.env,
      show: (update, isOwn) => this.#show(update, isOwn),
      onNewWork: () => this.#transcript.startOver(),
      keepsDirectories: this.options.shared,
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
    // As it exits, the agent reports that it could not ask, and the open tool calls as failed. They still wait.
    if (this.#hasLeft) return;
    const kind = update.sessionUpdate;
    const isMessage = isOwn && this.#transcript.update(update);
    if (this.#json && kind === "notice") {
      const { severity, title, description } = update as Extract<acp.SessionUpdate, { sessionUpdate: "notice" }>;
      this.#json.write({ type: "notice", severity, title, description });
    }
    // A prompt of this run has been shown already, without all that was piped in.
    if (this.#json || (kind === "user_message" && !this.#isFollower) || (isMessage && !this.#streams)) return;
    this.#screen.show(withUndoCommand(update), isOwn);
  }

  async #answer(format: AnswerFormat | undefined): Promise<Ending> {
    const { text, parts } = this.#transcript.end(true);
    const status = this.options.failOnRefusal && this.#approvals?.refused.length ? "refused" : "completed";
    try {
      if (!format) return { status, text: linkCitations(text, this.#cwd) };
      return { status, text, output: await format.parse(parts) };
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
    const hasLeft = this.#hasLeft;
    if (status === "timedOut")
      screen.line(
        `${hasLeft ? "" : "Stopped: "}--timeout ran out after ${(this.options.timeout ?? 0) / 1000} s.`,
        "red",
      );
    if (hasLeft) screen.line("Left the session. Its turn goes on.", "yellow");
    if (status === "refused")
      screen.line(
        `Failed: --fail-on-refusal is set, and ${refused.length} ${refused.length === 1 ? "approval was" : "approvals were"} refused.`,
        "red",
      );
    if (status === "failed") screen.line(`${this.#hasBegun ? "Failed" : "codex-bridge"}: ${error}`, "red");
    if (!this.#hasBegun || this.#json) return;
    const folder = this.options.cd === undefined ? "" : ` --cd ${shellWord(this.options.cd)}`;
    // The address itself may hold a secret.
    const server = this.options.agentArgs.some((arg) => arg.startsWith("--connect=")) ? " --connect URL" : "";
    const again = `codex-bridge${server} run${this.options.shared ? " --shared" : ""}${folder} --resume ${sessionId}`;
    screen.line(hasLeft ? `To follow it again: ${again}` : `To go on: ${again} "<prompt>"`, "dim");
  }
}

/** The agent's closing row names its slash command, which is of no use at a shell's prompt. */
function withUndoCommand(update: acp.SessionUpdate): acp.SessionUpdate {
  const { toolCallId, title } = update as Partial<acp.ToolCallUpdate>;
  if (!title || !SNAPSHOT_ROW.test(toolCallId ?? "")) return update;
  return { ...update, title: title.replace(/\/undo( takes it back)$/, "`codex-bridge undo`$1") } as acp.SessionUpdate;
}
