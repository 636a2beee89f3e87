const MAX_LISTED_CHOICES = 30;

export interface PermissionRequest {
  /** It is not known to change files. A command counts as looking, since the sandbox decides what that may write. */
  onlyLooks: boolean;
  /** What it would do, for the user. */
  description: string;
}

export interface Observer {
  /** The agent is alive. */
  activity(): void;
  /** One line for the log. It never holds a command, a tool's output or reasoning. */
  progress(line: string): void;
  /** What the agent's program, and not its model, has to say. */
  notice(text: string): void;
  /** Completes "Waiting for". `undefined` means that the agent is at work again. */
  waiting(reason: string | undefined): void;
  permits(request: PermissionRequest, withdrawn: AbortSignal): Promise<boolean>;
}

export interface Message {
  role: "user" | "assistant";
  text: string;
}

export interface Choice {
  current: string | undefined;
  offered: string[];
}

export interface SessionStart {
  cwd: string;
  resume?: string;
  /** For a protocol that can import one. */
  history?: Message[];
  /** The ACP method to authenticate with, should the agent ask for that. */
  signInMethod?: string;
}

/** Speaks one agent protocol, for one session. */
export interface Driver {
  readonly sessionId: string;
  readonly canResume: boolean;
  readonly isClosed: boolean;
  open(session: SessionStart): Promise<void>;
  /** `model`, `effort` or the id of another session option. */
  choice(option: string): Choice;
  set(option: string, value: string): Promise<void>;
  /** Sends the text once, and returns the agent's answer. */
  prompt(text: string): Promise<string>;
  /** Returns when the agent says that its turn has stopped. */
  stop(): Promise<unknown>;
}

export class SignedOutError extends Error {}

/** Sets options in order, and checks that the agent took each, and kept it when it took the next. */
export async function selectAll(driver: Driver, options: Record<string, string | undefined>): Promise<void> {
  const chosen = new Map<string, string>();
  for (const [option, wanted] of Object.entries(options)) {
    if (wanted === undefined) continue;
    const { current, offered } = driver.choice(option);
    const value = wanted === current ? wanted : match(option, wanted, offered);
    if (value !== current) await driver.set(option, value);
    for (const [name, asked] of chosen.set(option, value)) {
      const result = driver.choice(name).current;
      if (result !== asked) throw new Error(`it was asked for the ${name} "${asked}", but chose "${result}"`);
    }
  }
}

/** An exact name wins. Otherwise letter case is free, and a model may go without its provider. */
function match(option: string, wanted: string, offered: string[]): string {
  if (offered.includes(wanted)) return wanted;
  const name = wanted.toLowerCase();
  const whole = offered.filter((value) => value.toLowerCase() === name);
  const found = whole.length > 0 ? whole : offered.filter((value) => value.toLowerCase().endsWith(`/${name}`));
  if (found.length > 1) throw new Error(`the ${option} "${wanted}" is ambiguous. Choose from: ${listed(found)}`);
  if (found[0] !== undefined) return found[0];
  if (offered.length === 0) throw new Error(`it offers no choice of ${option}, so "${wanted}" cannot be set`);
  throw new Error(`it does not offer the ${option} "${wanted}". Choose from: ${listed(offered)}`);
}

export function listed(values: string[]): string {
  const more = values.length - MAX_LISTED_CHOICES;
  return values.slice(0, MAX_LISTED_CHOICES).join(", ") + (more > 0 ? ` and ${more} more` : "");
}
