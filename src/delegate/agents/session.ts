import { text } from "node:stream/consumers";
import type { Child } from "../../base/child.js";
import { messageOf } from "../../base/errors.js";
import { cleanDiagnostic, isSecretName, MIN_SECRET_CHARS } from "../../base/redaction.js";
import { abortable, settlesWithin } from "../../base/waiting.js";
import { isOlder } from "../../codex/version.js";
import { environmentAdvice } from "../advice.js";
import { AcpDriver } from "../drivers/acp.js";
import { type Driver, type Observer, type SessionStart, SignedOutError, selectAll } from "../drivers/driver.js";
import { ZCodeDriver } from "../drivers/zcode.js";
import { type ApprovalHost, Approvals } from "./approvals.js";
import type { Agent } from "./catalog.js";
import { geminiKeyMethod } from "./gemini-sign-in.js";
import { environmentOf, type Launcher, type LaunchPlan, prepareLauncher } from "./launch.js";

/** A first start may migrate a database or fetch a model list. */
const START_TIMEOUT_MS = 180_000;
const EXIT_GRACE_MS = 3_000;
const STOP_GRACE_MS = 5_000;
const PARTING_TIMEOUT_MS = 30_000;
const EXIT_EXPLAINS_MS = 1_000;
const MAX_ERROR_CHARACTERS = 2_000;
const SHOWN_STDERR_LINES = 8;

export interface SessionRequest extends Pick<SessionStart, "resume" | "history"> {
  model?: string;
  effort?: string;
}

export interface SessionHost extends ApprovalHost, Pick<Observer, "activity"> {
  started(process: Child): void | Promise<void>;
}

/** One run of an agent: its process, and the one session open in it. */
export class AgentSession {
  version: string | undefined;
  readonly approvals: Approvals;
  #launcher: Promise<Launcher> | undefined;
  #process: Child | undefined;
  #driver: Driver | undefined;
  #answer: Promise<string> | undefined;

  constructor(
    private readonly plan: LaunchPlan,
    private readonly host: SessionHost,
    private readonly signal: AbortSignal,
  ) {
    this.approvals = new Approvals(plan, host);
  }

  /** Returns once the session runs with exactly the wanted model, effort and permissions. */
  open(opening: SessionRequest): Promise<Driver> {
    return this.#explained(async () => {
      const opened = this.#open(opening);
      if (await settlesWithin(abortable(opened, this.signal), START_TIMEOUT_MS)) return abortable(opened, this.signal);
      throw new Error(`it was not ready within ${START_TIMEOUT_MS / 1000} s`);
    });
  }

  prompt(driver: Driver, prompt: string): Promise<string> {
    return this.#explained(() => {
      this.signal.throwIfAborted();
      this.#answer = driver.prompt(prompt);
      return abortable(this.#answer, this.signal);
    });
  }

  /** Asks the agent to stop its turn, then ends it. Returns only once its process is gone. */
  async close(): Promise<void> {
    const driver = this.#driver;
    const mustStop = driver && this.#answer && this.signal.aborted;
    const ignoresStop = mustStop && !(await settlesWithin(driver.stop(), STOP_GRACE_MS));
    const launcher = await this.#launcher?.catch(() => undefined);
    if (driver?.sessionId) await settlesWithin(selectAll(driver, launcher?.options.after ?? {}), PARTING_TIMEOUT_MS);
    await this.#process?.end(ignoresStop ? 0 : EXIT_GRACE_MS);
    await launcher?.cleanUp().catch(() => {});
  }

  async #open({ model, effort, ...session }: SessionRequest): Promise<Driver> {
    const { agent, cwd } = this.plan;
    this.#launcher = prepareLauncher(this.plan);
    const launcher = await this.#launcher;
    // ZCode's protocol has no handshake that would name a version.
    if (agent.protocol === "zcode") {
      const asked = await this.#start(launcher, ["--version"]);
      this.#requireVersion(/\d+\.\d+\.\d+/.exec(await text(asked.stdout))?.[0]);
      await asked.end(EXIT_GRACE_MS);
    }
    const child = await this.#start(launcher, agent.args);
    const driver = new (agent.protocol === "zcode" ? ZCodeDriver : AcpDriver)(child, this.#observer());
    this.#driver = driver;
    if (driver instanceof AcpDriver) this.#requireVersion(await driver.initialize("codex-bridge-delegate", 1));
    const settingsFile = agent.name === "gemini" && session.resume ? agent.firstRunFile?.path : undefined;
    const signInMethod = settingsFile && (await geminiKeyMethod(settingsFile, environmentOf(agent)));
    await driver.open({ ...session, cwd, signInMethod });
    await selectAll(driver, { ...launcher.options.during, model, effort });
    return driver;
  }

  async #start(launcher: Launcher, args: string[]): Promise<Child> {
    this.signal.throwIfAborted();
    const started = launcher.start(args);
    this.#process = started;
    await this.host.started(started);
    return started;
  }

  #requireVersion(version: string | undefined): void {
    const { minVersion, installHint } = this.plan.agent;
    this.version = version;
    if (version && minVersion && isOlder(version, minVersion)) {
      throw new Error(`version ${version} is outdated: ${minVersion} or newer is needed. ${installHint}`);
    }
  }

  /** A notice or a retry can quote what the agent's provider said, and so a key. */
  #observer(): Observer {
    const { host, plan } = this;
    return {
      activity: () => host.activity(),
      progress: (line) => host.progress(line),
      notice: (text) => host.progress(`Notice: ${redact(text, plan.agent)}`),
      waiting: (reason) => host.waiting(reason && redact(reason, plan.agent)),
      permits: (request, withdrawn) => this.approvals.permits(request, withdrawn),
    };
  }

  async #explained<Value>(work: () => Promise<Value>): Promise<Value> {
    try {
      return await work();
    } catch (error) {
      this.signal.throwIfAborted();
      const { agent } = this.plan;
      throw new Error(redact(await this.#explain(error), agent).slice(0, MAX_ERROR_CHARACTERS));
    }
  }

  async #explain(error: unknown): Promise<string> {
    const { title, signInHint, installHint } = this.plan.agent;
    if (error instanceof SignedOutError) {
      const advice = /\b[A-Z_]+_KEY\b/.test(signInHint) ? ` ${environmentAdvice(this.plan.codexHome, "env")}` : "";
      return `${title} is signed out (${error.message}). ${signInHint}${advice}`;
    }
    const running = this.#process;
    if (!running || !this.#driver?.isClosed || !(await settlesWithin(running.exited, EXIT_EXPLAINS_MS))) {
      return `${title} failed: ${messageOf(error).replace(/\.?$/, ".")}`;
    }
    const { description } = await running.exited;
    // Once it has worked on the task, its stderr may hold a tool's output.
    if (this.#answer) return `${title} ${description} before it finished. The task was not sent again.`;
    const lastLines = running.stderrTail.slice(-SHOWN_STDERR_LINES).join("\n");
    return `${title} ${description} while starting: ${lastLines}\nIf it is outdated: ${installHint}`;
  }
}

function redact(message: string, { env }: Agent): string {
  const secrets = Object.entries({ ...process.env, ...env }).flatMap(([name, value = ""]) =>
    (isSecretName(name) || name.endsWith("_HEADERS")) && value.length >= MIN_SECRET_CHARS ? [value] : [],
  );
  return cleanDiagnostic(secrets.reduce((result, secret) => result.replaceAll(secret, "[redacted]"), message));
}
