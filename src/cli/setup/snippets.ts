import { CLIENT_PROFILES } from "../../acp/client-profiles.js";
import { packageFile } from "../invocation.js";

interface Invocation {
  command: string;
  args: string[];
}

interface Snippet {
  /** Where the user is to put it. */
  place: string;
  text: string;
}

const SNIPPETS = {
  zed: ({ command, args }) => ({
    place: "Zed's settings.json (zed: open settings file)",
    text: json({ agent_servers: { "codex-bridge": { type: "custom", command, args, env: {} } } }),
  }),
  jetbrains: ({ command, args }) => ({
    place: "~/.jetbrains/acp.json",
    text: json({ agent_servers: { "codex-bridge": { command, args, env: {} } } }),
  }),
  neovim: ({ command, args }) => {
    // The single executable's files move with each release, so it is asked where they are.
    const plugin = args.length
      ? lua(packageFile("editors/nvim"))
      : `vim.trim(vim.fn.system(${luaList([command, "--extract-runtime"])})) .. "/editors/nvim"`;
    return {
      place: "Neovim's init.lua, after any plugin manager has been set up",
      text: `vim.opt.runtimepath:append(${plugin})
require("codex-bridge").setup({ shell = true, cmd = ${luaList([command, ...args, "lsp"])} })`,
    };
  },
  codecompanion: ({ command, args }) => ({
    place: "your CodeCompanion configuration",
    text: `require("codecompanion").setup({
  interactions = { chat = { adapter = "codex" } },
  adapters = {
    acp = {
      codex = function()
        return require("codecompanion.adapters").extend("codex", {
          commands = { default = ${luaList([command, ...args])} },
          -- Use Codex's own sign-in (codex-bridge login).
          handlers = { auth = function() return true end },
        })
      end,
    },
  },
})`,
  }),
  avante: ({ command, args }) => ({
    place: "your avante.nvim configuration",
    text: `require("avante").setup({
  provider = "codex-bridge",
  -- By default avante approves every request without asking.
  behaviour = { auto_approve_tool_permissions = false },
  acp_providers = {
    ["codex-bridge"] = { command = ${lua(command)}, args = ${luaList(args)}, env = vim.fn.environ() },
  },
})`,
  }),
  "agent-shell": ({ command, args }) => ({
    place: "your Emacs init file, then run M-x agent-shell-openai-start-codex",
    text: `(setq agent-shell-openai-codex-acp-command '(${[command, ...args].map(lisp).join(" ")}))`,
  }),
  acpx: ({ command, args }) => ({
    place: '~/.acpx/config.json, then run acpx codex-bridge exec "<prompt>"',
    text: json({ agents: { "codex-bridge": { argv: [command, ...args] } } }),
  }),
  generic: ({ command, args }) => ({
    place:
      "your client's settings for a custom ACP agent. If a person answers its approvals, add the arguments --client editor",
    text: json({ command, args }),
  }),
} satisfies Record<string, (invocation: Invocation) => Snippet>;

export type Editor = keyof typeof SNIPPETS;
export const EDITORS = Object.keys(SNIPPETS) as Editor[];

export function editorSnippet(editor: Editor, invocation: Invocation): Snippet {
  // Not every editor says who it is.
  const isNamed = invocation.args.some((argument) => argument.startsWith("--client="));
  const hasProfile = !isNamed && editor !== "generic" && editor in CLIENT_PROFILES;
  return SNIPPETS[editor]({ ...invocation, args: [...invocation.args, ...(hasProfile ? ["--client", editor] : [])] });
}

function json(value: object): string {
  return JSON.stringify(value, null, 2);
}

function lua(text: string): string {
  const escaped = text.replace(/["\\]/g, "\\$&");
  return `"${escaped.replace(/\p{Cc}/gu, (control) => `\\u{${control.charCodeAt(0).toString(16)}}`)}"`;
}

function luaList(texts: string[]): string {
  return texts.length ? `{ ${texts.map(lua).join(", ")} }` : "{}";
}

function lisp(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&")}"`;
}
