import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import { abortable } from "../../base/waiting.js";
import type { ReviewTarget, UserInput } from "../../codex/generated/protocol.js";
import { invalidParams } from "../errors.js";
import { blockOf, linkText } from "../projection/attachments.js";
import { typedWords } from "../projection/typed-words.js";
import type { Skill } from "../skills/listing.js";
import { type Command, type Content, textBlock } from "../updates.js";
import type { Task } from "../work/prompt.js";
import { type InputRules, textInput, toUserInput } from "../work/prompt-input.js";
import { psCommand, stopCommand } from "./background.js";
import { bullets, type CommandTarget, type SlashCommand } from "./command.js";
import { goalCommand } from "./goal.js";
import { hooksCommand } from "./hooks.js";
import { mcpCommand } from "./mcp.js";
import { fastCommand, modelCommand } from "./model.js";
import { planCommand } from "./plan.js";
import { statusCommand } from "./status.js";
import { diffCommand, redoCommand, undoCommand } from "./undo.js";

const INIT_PROMPT =
  "Write an AGENTS.md for this repository, or improve the one that is there: a short guide for a new contributor to " +
  "its layout, how to build and test it, and its conventions. State only what you have checked in the repository.";

const review = (target: (argument: string) => ReviewTarget): Pick<SlashCommand, "runsTurns" | "run"> => ({
  runsTurns: true,
  run: async ({ thread, whenReady }, argument, signal) =>
    void (await whenReady(() => thread.review(target(argument), { signal }), signal)),
});

const COMMANDS = new Map<string, SlashCommand>(
  Object.entries<SlashCommand>({
    plan: planCommand,
    model: modelCommand,
    fast: fastCommand,
    hooks: hooksCommand,
    mcp: mcpCommand,
    ps: psCommand,
    stop: stopCommand,
    skills: {
      description: "List the skills",
      async run({ skills }) {
        await skills.refresh();
        return bullets(
          skills.all.map(({ name, description }) => `$${name}: ${description}`),
          "No skills.",
        );
      },
    },
    status: statusCommand,
    review: {
      description: "Review the uncommitted changes, or what you describe",
      hint: "what to review",
      mention: ({ name, uri }) => linkText(name, uri),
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
      run: async ({ thread, whenReady }, _, signal) => void (await whenReady(() => thread.compact({ signal }), signal)),
    },
    goal: goalCommand,
    diff: diffCommand,
    undo: undoCommand,
    redo: redoCommand,
    rename: {
      description: "Give this session a title",
      hint: "title",
      mention: ({ name }) => `@${name}`,
      needsArgument: true,
      run: async (session, title) => `This session is now called ${await session.setTitle(title)}.`,
    },
    logout: {
      description: "Sign out of Codex",
      run: ({ signOut }) => signOut().then(() => "Signed out."),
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
  // The client's own notes are text blocks too.
  const parts = (blocks as Content[]).map((block) => (block.type === "text" ? blockOf(block.text) : block));
  const name = /^\/(\S+)/.exec(typedWords(parts))?.[1] ?? "";
  const command = COMMANDS.get(name.toLowerCase());
  if (!command) return { type: "turn", input: inputFor(name, toUserInput(blocks, rules), parts, rules) };
  if (
    command === planCommand &&
    typedWords(parts)
      .slice(name.length + 1)
      .trim()
  ) {
    const input = afterCommand(name, toUserInput(blocks, rules), parts);
    return { type: "turn", input, prepare: () => session.setOption("collaboration_mode", "plan") };
  }

  if (blocks.some(({ type }) => type === "image" || type === "audio")) refuse(`/${name} takes only text.`);
  const whole = typedWords(parts, command.mention ?? (() => ""))
    .slice(name.length + 1)
    .trim();
  if (command.needsArgument && !whole) refuse(`Usage: /${name} <${command.hint}>`);
  if (!command.hint && whole) refuse(`/${name} takes no argument. Send it alone, then the rest as a prompt.`);
  const content = [textBlock(`/${name} ${whole}`.trim())];
  const endsGoal = /^goal (pause|clear)$/i.test(`${name} ${whole}`);
  const { withdrawn } = session.goal;
  const run = (signal: AbortSignal) =>
    abortable(command.run(session, whole, signal, withdrawn), command.runsTurns ? undefined : signal);
  return { type: "command", content, endsGoal, stopsAll: /^stop$/i.test(name) && !whole, run };
}

/** `/init` and `/$skill` are written out, in the place where they were typed. */
function inputFor(name: string, input: UserInput[], parts: Content[], rules: InputRules): UserInput[] {
  const skill = name.startsWith("$") && rules.skill(name);
  if (!skill && name.toLowerCase() !== "init") return input;
  const index = parts.findIndex((part) => part.type === "text" && part.text.trim());
  const text = typedWords(parts.slice(index, index + 1)).slice(1);
  const written = skill
    ? [textInput(text), skill]
    : [textInput(`${INIT_PROMPT}\n\n${text.slice(name.length).trim()}`.trim())];
  return input.toSpliced(index, 1, ...written);
}

/** The prompt without the command's name. */
function afterCommand(name: string, input: UserInput[], parts: Content[]): UserInput[] {
  const index = parts.findIndex((part) => part.type === "text" && typedWords([part]).startsWith(`/${name}`));
  return input.flatMap((part, position) => {
    if (position !== index || part.type !== "text") return part;
    const text = part.text.replace(`/${name}`, "").trimStart();
    return text ? textInput(text) : [];
  });
}

function refuse(reason: string): never {
  throw invalidParams(reason);
}
