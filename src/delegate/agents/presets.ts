import { homedir } from "node:os";
import { join } from "node:path";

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
  env?: Record<string, string>;
  /** Folders that it must write to keep its sessions. */
  stateFolders: string[];
  /** Its settings inside those folders. They stay read-only, since they name programs that it runs later. */
  protectedPaths?: string[];
  /** What it writes among its settings when it first runs, and cannot start without. */
  firstRunFile?: { path: string; content: string };
  minVersion?: string;
  installHint: string;
  signInHint: string;
  /** The user's command to continue a session, without the session's id. */
  resumeCommand?: string;
}

/** What every agent gets besides Codex's own short list, such as HOME and PATH. */
export const SHARED_ENV_VARS = [
  ...["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"].flatMap((name) => [name, name.toLowerCase()]),
  ...["CONFIG", "DATA", "STATE", "CACHE"].map((kind) => `XDG_${kind}_HOME`),
  ...["CODEX_HOME", "NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR"],
];

const OPENAI = ["OPENAI_API_KEY", "OPENAI_BASE_URL"];
const ANTHROPIC = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL"];
const GOOGLE = ["GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION"];

/** In the order in which a default is looked for. */
export function presets(): AgentDefinition[] {
  const { env } = process;
  const home = (...path: string[]) => join(homedir(), ...path);
  const claude = env.CLAUDE_CONFIG_DIR || home(".claude");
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
      envVars: [
        ...[...OPENAI, ...ANTHROPIC, ...GOOGLE, "GOOGLE_GENERATIVE_AI_API_KEY", "OPENROUTER_API_KEY"],
        ...["API_KEY", "CONFIG", "CONFIG_DIR", "CONFIG_CONTENT"].map((name) => `OPENCODE_${name}`),
      ],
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
      envVars: [...ANTHROPIC, "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CONFIG_DIR"],
      stateFolders: [claude],
      protectedPaths: within(claude, "settings.json CLAUDE.md hooks plugins skills agents commands"),
      installHint: "Run `npm install -g @agentclientprotocol/claude-agent-acp`.",
      signInHint: "Run `claude` and sign in, or set ANTHROPIC_API_KEY.",
      resumeCommand: "claude --resume",
    },
    {
      name: "gemini",
      title: "Gemini",
      protocol: "acp",
      programs: ["gemini"],
      args: ["--acp"],
      envVars: [...GOOGLE, "GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_GENAI_USE_VERTEXAI"],
      stateFolders: [home(".gemini")],
      protectedPaths: within(home(".gemini"), "settings.json GEMINI.md extensions commands policies"),
      installHint: "Run `npm install -g @google/gemini-cli`.",
      signInHint: "Run `gemini` and sign in, or set GEMINI_API_KEY.",
      resumeCommand: "gemini --resume",
    },
    {
      name: "zcode",
      title: "ZCode",
      protocol: "zcode",
      programs: env.ZCODE_PATH ? [env.ZCODE_PATH] : ["zcode", home(".local", "bin", "zcode"), ...zcodePlaces()],
      args: ["app-server"],
      envVars: ["ZCODE_PATH"],
      stateFolders: [home(".zcode")],
      protectedPaths: [home(".zcode", "cli", "config.json")],
      minVersion: "0.16.1",
      installHint: "Install the latest ZCode, and set ZCODE_PATH if its CLI is not on PATH.",
      signInHint: "Configure a model provider in ZCode's CLI; the desktop app's settings are separate.",
      resumeCommand: "zcode --resume",
    },
    {
      name: "codex",
      title: "Codex",
      protocol: "codex",
      programs: [],
      args: [],
      envVars: [...OPENAI, "CODEX_API_KEY", "CODEX_ACP_CACHE_DIR"],
      stateFolders: [],
      installHint: "Upgrade Codex, then run `codex-bridge plugin install`.",
      signInHint: "Run `codex login`.",
      resumeCommand: "codex resume",
    },
  ];
}

function zcodePlaces(): string[] {
  const mac = ["/opt/homebrew/bin/zcode", "/Applications/ZCode.app/Contents/Resources/glm/zcode.cjs"];
  return ["/usr/local/bin/zcode", ...(process.platform === "darwin" ? mac : ["/usr/bin/zcode", "/opt/zcode/zcode"])];
}
