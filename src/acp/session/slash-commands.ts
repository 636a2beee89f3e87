import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import { abortable } from "../../base/waiting.js";
import type { ReviewTarget, UserInput } from "../../codex/generated/protocol.js";
import { collect } from "../../codex/paging.js";
import type { Thread } from "../../codex/thread/thread.js";
import type { Context } from "../context.js";
import { invalidParams } from "../errors.js";
import type { ServerStartup } from "../mcp/startup.js";
import type { SessionOptions } from "../options/session-options.js";
import { type Command, textBlock } from "../update.js";
import type { Goal } from "./goal.js";
import type { Task } from "./prompt.js";
import { type InputRules, textInput, toUserInput } from "./prompt-input.js";
import type { Skill } from "./skills.js";

/** What a command may use of its session. */
interface CommandTarget {
  readonly context: Context;
  readonly thread: Thread;
  readonly options: SessionOptions;
  readonly goal: Goal;
  readonly servers: ServerStartup;
  readonly skills: Skill[];
  setTitle(title: string): Promise<string>;
}

interface SlashCommand {
  description: string;
  /** Describes the argument. A command without a hint takes none. */
  hint?: string;
  needsArgument?: boolean;
  /** It runs turns, and stops them on the signal. A cancel does not wait for any other command. */
  runsTurns?: boolean;
  /** `withdrawn` aborts when a later prompt pauses or clears the goal. */
  run(
    session: CommandTarget,
    argument: string,
    signal: AbortSignal,
    withdrawn: AbortSignal,
  ): Promise<string | undefined>;
}

const INIT_PROMPT =
  "Write an AGENTS.md for this repository, or improve the one that is there: a short guide for a new contributor to " +
  "its layout, how to build and test it, and its conventions. State only what you have checked in the repository.";

const review = (target: (argument: string) => ReviewTarget): Pick<SlashCommand, "runsTurns" | "run"> => ({
  runsTurns: true,
  run: async ({ thread, servers }, argument, signal) =>
    void (await servers.before(() => thread.review(target(argument), { signal }), signal)),
});

const COMMANDS = new Map<string, SlashCommand>(
  Object.entries<SlashCommand>({
    plan: { description: "Switch plan mode on or off", run: togglePlanMode },
    mcp: { description: "List the MCP servers and their tools", hint: "reconnect", run: describeMcpServers },
    skills: {
      description: "List the skills",
      run: async ({ skills }) =>
        bullets(
          skills.map(({ name, description }) => `$${name}: ${description}`),
          "No skills.",
        ),
    },
    status: { description: "Show this session's settings", run: describeSession },
    review: {
      description: "Review the uncommitted changes, or what you describe",
      hint: "what to review",
      ...review((instructions) => (instructions ? { type: "custom", instructions } : { type: "uncommittedChanges" })),
    },
    "review-branch": {
      description: "Review the changes against a base branch",
      hint: "branch",
      needsArgument: true,
      ...review((branch) => ({ type: "baseBranch", branch })),
    },
    "review-commit": {
      description: "Review one commit",
      hint: "sha",
      needsArgument: true,
      ...review((sha) => ({ type: "commit", sha, title: null })),
    },
    compact: {
      description: "Summarise the conversation to free context",
      runsTurns: true,
      run: async ({ thread }, _, signal) => void (await thread.compact({ signal })),
    },
    goal: {
      description: "Work on an objective until it is met",
      hint: "objective, pause, resume or clear",
      runsTurns: true,
      run: runGoal,
    },
    rename: {
      description: "Give this session a title",
      hint: "title",
      needsArgument: true,
      run: async (session, title) => `This session is now called ${await session.setTitle(title)}.`,
    },
    logout: {
      description: "Sign out of Codex",
      run: ({ context }) => context.signIn.logout().then(() => "Signed out."),
    },
  }),
);

export function availableCommands(skills: Skill[]): Command[] {
  const own = [...COMMANDS].map(
    ([name, { description, hint }]) => ({ type: "command", name, description, hint }) as const,
  );
  return [...own, { type: "command", name: "init", description: "Write an AGENTS.md for this repository" }, ...skills];
}

/** What a prompt asks for. An unknown command reaches the model as text. */
export function taskOf(blocks: acp.ContentBlock[], session: CommandTarget, rules: InputRules): Task {
  const input = toUserInput(blocks, rules);
  const [first, ...attachments] = input;
  const text = blocks[0]?.type === "text" && first?.type === "text" ? first.text.trim() : "";
  const name = /^\/(\S+)/.exec(text)?.[1] ?? "";
  const argument = text.slice(name.length + 1).trim();
  const turn = (...head: UserInput[]): Task => ({ type: "turn", input: [...head, ...attachments] });

  const skill = name.startsWith("$") && rules.skill(name);
  if (skill) return turn(textInput(text.slice(1)), skill);
  if (name.toLowerCase() === "init") return turn(textInput(`${INIT_PROMPT}\n\n${argument}`.trim()));
  const command = COMMANDS.get(name.toLowerCase());
  if (!command) return { type: "turn", input };

  // Editors send a mentioned file as a block of its own.
  const words = attachments.map((part) => (part.type === "text" ? part.text : refuse(`/${name} takes only text.`)));
  const whole = [argument, ...words].join(" ").trim();
  if (command.needsArgument && !whole) refuse(`Usage: /${name} <${command.hint}>`);
  if (!command.hint && whole) refuse(`/${name} takes no argument. Send it alone, then the rest as a prompt.`);
  const content = [textBlock(`/${name} ${whole}`.trim())];
  const endsGoal = /^goal (pause|clear)$/i.test(`${name} ${whole}`);
  const { withdrawn } = session.goal;
  const run = (signal: AbortSignal) =>
    abortable(command.run(session, whole, signal, withdrawn), command.runsTurns ? undefined : signal);
  return { type: "local", content, endsGoal, run };
}

async function togglePlanMode({ options, thread }: CommandTarget): Promise<string> {
  const wasOn = thread.settings.collaborationMode?.mode === "plan";
  await options.set("collaboration_mode", wasOn ? "default" : "plan");
  return `Plan mode is ${wasOn ? "off" : "on"}.`;
}

async function describeMcpServers({ context, thread }: CommandTarget, argument: string): Promise<string> {
  if (argument.toLowerCase() === "reconnect") await thread.reload({});
  else if (argument) refuse("Usage: /mcp [reconnect]");
  const servers = await collect(context.codex.list("mcpServerStatus/list", { threadId: thread.id }));
  const lines = servers.map(({ name, runtimeStatus, tools }) => {
    const names = Object.keys(tools).sort().join(", ") || "no tools";
    return `${name}${runtimeStatus ? ` (${runtimeStatus})` : ""}: ${names}`;
  });
  return bullets(lines, "No MCP servers.");
}

async function describeSession({ context, thread, options }: CommandTarget): Promise<string> {
  const { cwd, modelProvider, sandboxPolicy } = thread.settings;
  const lines = [
    `Session: ${thread.id}`,
    `Directory: ${cwd}`,
    ...options.list().map(({ name, value }) => `${name}: ${value}`),
    `Sandbox: ${sandboxPolicy.type}`,
    `Provider: ${modelProvider}`,
    `Codex: ${context.codex.server.version}`,
  ];
  return bullets(lines, "");
}

async function runGoal(
  session: CommandTarget,
  argument: string,
  signal: AbortSignal,
  withdrawn: AbortSignal,
): Promise<string> {
  const { codex } = session.context;
  const threadId = session.thread.id;
  const verb = argument.toLowerCase();
  const objective = verb === "resume" ? undefined : argument;
  if (verb === "clear") await codex.request("thread/goal/clear", { threadId }, { signal });
  else if (verb === "pause") await session.goal.pause();
  else if (verb) {
    await session.servers
      .before(() => session.goal.pursue(objective, signal), AbortSignal.any([signal, withdrawn]))
      .catch((error) => {
        if (error !== withdrawn.reason) throw error;
        return session.goal.setPaused(objective, signal);
      });
  }
  const { goal } = await codex.request("thread/goal/get", { threadId }, { signal });
  return goal ? `Goal (${goal.status}): ${goal.objective}` : "This session has no goal.";
}

function bullets(lines: string[], whenEmpty: string): string {
  return lines.map((line) => `- ${line}`).join("\n") || whenEmpty;
}

function refuse(reason: string): never {
  throw invalidParams(reason);
}
