import { homedir } from "node:os";
import { join } from "node:path";
import { codexCommand } from "../../workspace/codex-command.js";
import { CLAUDE_ON_AWS, CLAUDE_VARS, CODEX_VARS, GEMINI_VARS, OPENCODE_VARS, ZCODE_VARS } from "./variables.js";

export interface AgentDefinition {
  name: string;
  title: string;
  /** `codex` is this package's own ACP agent, which takes the permissions as Codex settings. */
  protocol: "acp" | "zcode" | "codex";
  /** Program names or absolute paths. The first that exists is run. */
  programs: string[];
  args: string[];
  /** Names of the variables that it gets from Codex's environment. */
  envVars: string[];
  /** Those of them that the user listed, which are never withheld. */
  userEnvVars?: string[];
  env?: Record<string, string>;
  /** What becomes of its permission requests. By default they are granted. */
  approvals?: "allow" | "ask" | "refuse";
  /** Folders that it must write to keep its sessions. */
  stateFolders: string[];
  /** Its settings inside those folders. They stay read-only, since they name programs that it runs later. */
  protectedPaths?: string[];
  /** A settings file that is made before its first run, since it may not make that itself. */
  firstRunFile?: { path: string; content: string };
  minVersion?: string;
  installHint: string;
  signInHint: string;
  /** What setup says of its sign-in even when it is ready. */
  signInCaveat?: string;
  /** The user's command to continue a session, without the session's id. */
  resumeCommand?: string;
}

/** Its app-server leaves the credential store to its host, and we read no other program's credentials. */
const ZCODE_SIGN_IN =
  "Only a model provider with its own API key works, so add one in ZCode. A Z.ai or BigModel account sign-in does not.";

/** In the order in which a default is looked for. */
export function presets(): AgentDefinition[] {
  const { env } = process;
  const home = (...path: string[]) => join(homedir(), ...path);
  const claude = env.CLAUDE_CONFIG_DIR || home(".claude");
  const gemini = join(env.GEMINI_CLI_HOME || homedir(), ".gemini");
  const within = (folder: string, names: string) => names.split(" ").map((name) => join(folder, name));
  const openCodeFolders = [
    env.XDG_DATA_HOME || home(".local", "share"),
    env.XDG_STATE_HOME || home(".local", "state"),
    env.XDG_CACHE_HOME || home(".cache"),
  ];
  return [
    {
      name: "opencode",
      title: "OpenCode",
      protocol: "acp",
      programs: ["opencode", home(".opencode", "bin", "opencode")],
      args: ["acp"],
      envVars: OPENCODE_VARS,
      stateFolders: openCodeFolders.map((folder) => join(folder, "opencode")),
      firstRunFile: {
        path: join(env.XDG_CONFIG_HOME || home(".config"), "opencode", ".gitignore"),
        content: "node_modules\npackage.json\npackage-lock.json\nbun.lock\n.gitignore\n",
      },
      minVersion: "1.0.0",
      installHint: "Run `npm install -g opencode-ai`.",
      signInHint: "Run `opencode auth login`.",
      resumeCommand: "opencode --session",
    },
    {
      name: "claude",
      title: "Claude",
      protocol: "acp",
      programs: ["claude-agent-acp"],
      args: [],
      envVars: [...CLAUDE_VARS, ...CLAUDE_ON_AWS.credentials],
      stateFolders: [claude],
      protectedPaths: within(claude, "settings.json CLAUDE.md hooks plugins skills agents commands"),
      installHint: "With Node 22 or newer, run `npm install -g @agentclientprotocol/claude-agent-acp@latest`.",
      signInHint: "Run `claude-agent-acp --cli auth login`, or set ANTHROPIC_API_KEY.",
      // Its package installs no `claude`.
      resumeCommand: "claude-agent-acp --cli --resume",
    },
    {
      name: "gemini",
      title: "Gemini",
      protocol: "acp",
      programs: ["gemini"],
      args: ["--acp"],
      envVars: GEMINI_VARS,
      stateFolders: [gemini],
      protectedPaths: within(
        gemini,
        "settings.json .env trustedFolders.json GEMINI.md extensions commands policies skills agents",
      ),
      firstRunFile: { path: join(gemini, "settings.json"), content: "{}\n" },
      installHint: "With Node 20 or newer, run `npm install -g @google/gemini-cli@latest`.",
      signInHint: "Set GEMINI_API_KEY, or run `gemini` and sign in. Vertex AI must be chosen there, with /auth.",
      resumeCommand: "gemini --resume",
    },
    {
      name: "zcode",
      title: "ZCode",
      protocol: "zcode",
      programs: env.ZCODE_PATH ? [env.ZCODE_PATH] : ["zcode", home(".local", "bin", "zcode"), ...zcodePlaces()],
      args: ["app-server"],
      envVars: ZCODE_VARS,
      stateFolders: [home(".zcode")],
      // Its installer keeps the program itself in `runtime`.
      protectedPaths: within(
        home(".zcode"),
        "runtime cli/config.json v2/config.json v2/provider_config.json AGENTS.md skills commands agents",
      ),
      minVersion: "0.16.1",
      installHint: "Install the latest ZCode, whose CLI needs Node 24, and set ZCODE_PATH if that is not on PATH.",
      signInHint: ZCODE_SIGN_IN,
      signInCaveat: ZCODE_SIGN_IN,
      resumeCommand: "zcode --resume",
    },
    {
      name: "codex",
      title: "Codex",
      protocol: "codex",
      programs: [],
      args: [],
      envVars: CODEX_VARS,
      stateFolders: [],
      installHint: "Upgrade Codex, then run `codex-bridge plugin install`.",
      signInHint: `Run \`${codexCommand()} login\`.`,
      resumeCommand: `${codexCommand()} resume`,
    },
  ];
}

function zcodePlaces(): string[] {
  const mac = ["/opt/homebrew/bin/zcode", "/Applications/ZCode.app/Contents/Resources/glm/zcode.cjs"];
  return ["/usr/local/bin/zcode", ...(process.platform === "darwin" ? mac : ["/usr/bin/zcode", "/opt/zcode/zcode"])];
}
