import { isUtf8 } from "node:buffer";
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, isAbsolute } from "node:path";
import { parse, TomlError } from "smol-toml";
import * as z from "zod";
import { messageOf } from "../../base/errors.js";
import { findExecutable, isScript } from "../../workspace/executable.js";
import { environmentAdvice } from "../advice.js";
import { agentsFile, type CommandLine, type Installation } from "../installation.js";
import { type AgentDefinition, presets } from "./presets.js";
import { SHARED_ENV_VARS } from "./variables.js";

const Path = z.string().transform((path) => path.replace(/^~(?=$|[/\\])/, homedir));

const Entry = z.strictObject({
  command: Path.refine(
    (path) => isAbsolute(path) || basename(path) === path,
    "use a name or an absolute path",
  ).optional(),
  args: z.array(z.string()).optional(),
  protocol: z.enum(["acp", "zcode"]).optional(),
  env_vars: z.array(z.string()).default([]),
  env: z.record(z.string(), z.string()).default({}),
  state_folders: z.array(Path.refine(isAbsolute, "use an absolute path")).default([]),
  approvals: z.enum(["allow", "ask", "refuse"]).optional(),
  min_version: z.string().optional(),
  resume_command: z.string().optional(),
});

const AgentsFile = z.strictObject({
  version: z.literal(1).optional(),
  agents: z.record(z.string().regex(/^[a-z0-9][\w-]*$/i), Entry).default({}),
});

/** An agent that is ready to be started. */
export interface Agent extends AgentDefinition {
  /** The program without its `args`. For our own agent it is this program. */
  command: CommandLine;
}

/** The presets, extended by the user's file. */
export async function loadAgents(codexHome: string): Promise<AgentDefinition[]> {
  const path = agentsFile(codexHome);
  const agents = new Map(presets().map((preset) => [preset.name, preset]));
  for (const [title, entry] of Object.entries(await readAgentsFile(path))) {
    const name = title.toLowerCase();
    const preset = agents.get(name);
    if (!preset && !entry.command) throw new Error(`Cannot use ${path}: agents.${title} needs a command.`);
    agents.set(name, {
      ...{ name, title, installHint: `Check its command in ${path}.`, signInHint: "Sign in with its own command." },
      ...preset,
      protocol: entry.protocol ?? preset?.protocol ?? "acp",
      programs: entry.command ? [entry.command] : (preset?.programs ?? []),
      args: entry.args ?? preset?.args ?? [],
      envVars: [...(preset?.envVars ?? []), ...entry.env_vars],
      userEnvVars: entry.env_vars,
      env: entry.env,
      approvals: entry.approvals,
      stateFolders: [...(preset?.stateFolders ?? []), ...entry.state_folders],
      minVersion: entry.min_version ?? preset?.minVersion,
      resumeCommand: entry.resume_command ?? preset?.resumeCommand,
    });
  }
  return [...agents.values()];
}

/** Codex gives the plugin only the variables that it lists by name. */
export function neededEnvVars(agents: AgentDefinition[]): string[] {
  return [...new Set([...SHARED_ENV_VARS, ...agents.flatMap(({ envVars }) => envVars)])];
}

/** The named agent, or else the first that is installed. */
export function selectAgent(agents: AgentDefinition[], wanted: string | undefined): AgentDefinition {
  const agent = agents.find((each) => (wanted === undefined ? isInstalled(each) : each.name === wanted.toLowerCase()));
  if (agent) return agent;
  throw new Error(`There is no agent "${wanted}". Choose from: ${agents.map(({ name }) => name).join(", ")}.`);
}

export function isInstalled(agent: AgentDefinition): boolean {
  return agent.programs.length === 0 || programOf(agent) !== undefined;
}

export function locateAgent(agent: AgentDefinition, { self, codexHome }: Installation): Agent {
  if (!isInstalled(agent)) {
    const problem = `${agent.title} is not installed: ${agent.programs[0]} was not found.`;
    throw new Error(`${problem} ${agent.installHint} ${environmentAdvice(codexHome, "command")}`);
  }
  const program = programOf(agent);
  if (!program) return { ...agent, command: self };
  const node = isScript(program) && (findExecutable("node") ?? process.execPath);
  return { ...agent, command: node ? [node, program] : [program] };
}

function programOf({ programs }: AgentDefinition): string | undefined {
  return programs.map((program) => findExecutable(program)).find(Boolean);
}

async function readAgentsFile(path: string): Promise<z.infer<typeof AgentsFile>["agents"]> {
  try {
    const bytes = await readFile(path);
    if (!isUtf8(bytes)) throw new Error("it is not UTF-8 text. Save it as UTF-8");
    return AgentsFile.parse(parse(new TextDecoder().decode(bytes))).agents;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return {};
    throw new Error(`Cannot use ${path}: ${describe(error)}.`);
  }
}

function describe(error: unknown): string {
  // A TOML error quotes the line, which may hold a key.
  if (error instanceof TomlError) return `line ${error.line} is not valid TOML`;
  if (!(error instanceof z.ZodError)) return messageOf(error);
  return error.issues.map(({ path, message }) => `${path.join(".") || "top level"}: ${message}`).join("; ");
}
