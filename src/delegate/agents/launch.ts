import { existsSync } from "node:fs";
import { mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Child } from "../../base/child.js";
import { type CommandLine, DELEGATED_MARK, jobsFolder } from "../installation.js";
import {
  accessTo,
  contains,
  isSandboxed,
  type Permissions,
  sandboxedCommand,
  withAccess,
  withNetwork,
} from "../sandbox.js";
import { type Agent, neededEnvVars } from "./catalog.js";
import type { AgentDefinition } from "./presets.js";
import { configureSecondCodex, type SessionOptions } from "./second-codex.js";
import { withheldFrom } from "./variables.js";

/** What Codex gives every MCP server. */
const BASIC_ENV_VARS = /^(HOME|LOGNAME|PATH|SHELL|USER|LANG|LC_\w+|TERM|TMPDIR|TZ|__CF_USER_TEXT_ENCODING)$/;

export interface LaunchPlan {
  agent: Agent;
  permissions: Permissions;
  cwd: string;
  codexHome: string;
}

/** Starts an agent's program within the permissions. */
export interface Launcher {
  start(args: string[]): Child;
  options: SessionOptions;
  cleanUp(): Promise<void>;
}

export function environmentOf(agent: AgentDefinition): NodeJS.ProcessEnv {
  const withheld = withheldFrom(agent.name, { ...process.env, ...agent.env });
  const own = neededEnvVars([agent]).filter((name) => !withheld.includes(name) || agent.userEnvVars?.includes(name));
  const inherited = Object.entries(process.env).filter(([name]) => BASIC_ENV_VARS.test(name) || own.includes(name));
  return { ...Object.fromEntries(inherited), ...agent.env, [DELEGATED_MARK]: "1" };
}

export async function prepareLauncher({ agent, permissions, cwd, codexHome }: LaunchPlan): Promise<Launcher> {
  const env = environmentOf(agent);
  const startChild = ([program, ...args]: CommandLine, moreEnv?: NodeJS.ProcessEnv) =>
    new Child(program, args, { cwd, env: { ...env, ...moreEnv }, endsGroup: true });
  const direct: Launcher = {
    start: (args) => startChild([...agent.command, ...args]),
    options: {},
    cleanUp: async () => {},
  };

  // Other sessions' results are hidden. With any denial in place, Codex also keeps the commands that the user's
  // rules allow inside its sandbox, where it would otherwise run them outside.
  // The sandbox does not start with one denial inside another.
  const jobs = jobsFolder(codexHome);
  await mkdir(jobs, { recursive: true, mode: 0o700 });
  const hides = isSandboxed(permissions) && accessTo(permissions, jobs) !== "deny";
  const bound = hides ? withAccess(permissions, "deny", [jobs]) : permissions;

  if (agent.protocol === "codex") {
    const codex = await configureSecondCodex(bound, cwd);
    const start = (args: string[]) => startChild([...agent.command, ...args, ...codex.args], codex.env);
    return { ...direct, start, options: codex.options };
  }
  if (!isSandboxed(bound)) return direct;

  if (agent.firstRunFile && !existsSync(agent.firstRunFile.path)) {
    await mkdir(dirname(agent.firstRunFile.path), { recursive: true });
    await writeFile(agent.firstRunFile.path, agent.firstRunFile.content);
  }
  const state = await Promise.all(agent.stateFolders.map((folder) => prepareStateFolder(folder, bound, cwd)));
  const scratch = await realpath(await mkdtemp(join(tmpdir(), "delegate-")));
  const writable = withAccess(withNetwork(bound), "write", [...state, scratch]);
  const readable = (agent.protectedPaths ?? []).filter(
    (path) => existsSync(path) && accessTo(writable, path) === "write",
  );
  const wrap = (command: CommandLine) => sandboxedCommand(withAccess(writable, "read", readable), command);
  return {
    ...direct,
    start: (args) => startChild(wrap([...agent.command, ...args]), { TMPDIR: scratch }),
    cleanUp: () => rm(scratch, { recursive: true, force: true }),
  };
}

async function prepareStateFolder(folder: string, permissions: Permissions, cwd: string): Promise<string> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const real = await realpath(folder);
  if (accessTo(permissions, real) === "deny") {
    throw new Error(`The agent keeps its sessions in ${folder}, which Codex's permissions deny.`);
  }
  if (contains(real, await realpath(cwd)) && accessTo(permissions, cwd) !== "write") {
    throw new Error(`The agent's own folder ${folder} contains the workspace, which it could then write.`);
  }
  return real;
}
