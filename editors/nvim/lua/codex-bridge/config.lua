---@class codex.NamedPrompt
---@field prompt string
---@field inline? boolean By default it is inline with a range, and goes to the conversation without one.
---@field diagnostics? boolean Quotes the diagnostics of the target's lines.

---@class codex.Options
---@field cmd? string[]
---@field codex_path? string
---@field root? fun(path: string?): string?
---@field autostart? boolean
---@field auto_apply? boolean
---@field shell? boolean
---@field save_unsaved? boolean
---@field follow? boolean
---@field allow_sensitive_paths? boolean
---@field persist_history? boolean
---@field mcp_servers? string[]
---@field features? string[]
---@field inline_model? string
---@field code_actions? boolean
---@field pane_side? "right"|"left"|"below"|"above"
---@field pane_width? integer
---@field keymaps? table<string, string|string[]|false>
---@field prompts? table<string, string|codex.NamedPrompt>

local M = {}

local TYPES = {
  cmd = "table",
  codex_path = "string",
  root = "function",
  autostart = "boolean",
  auto_apply = "boolean",
  shell = "boolean",
  save_unsaved = "boolean",
  follow = "boolean",
  allow_sensitive_paths = "boolean",
  persist_history = "boolean",
  mcp_servers = "table",
  features = "table",
  inline_model = "string",
  code_actions = "boolean",
  pane_side = "string",
  pane_width = "number",
  keymaps = "table",
  prompts = "table",
}

local SIDES = { "right", "left", "below", "above" }

---@type codex.Options
local DEFAULTS = {
  autostart = true,
  auto_apply = true,
  shell = false,
  save_unsaved = false,
  follow = false,
  allow_sensitive_paths = false,
  persist_history = true,
  mcp_servers = {},
  features = {},
  code_actions = true,
  pane_side = "right",
  pane_width = 60,
  keymaps = {},
  prompts = {
    explain = { prompt = "Explain this code. Do not change it.", inline = true },
    fix = { prompt = "Fix this code.", inline = true, diagnostics = true },
  },
}

M.options = DEFAULTS

---@param is_fine any
---@param message string
---@param ... any
local function check(is_fine, message, ...)
  if not is_fine then
    error("codex-bridge: " .. message:format(...), 0)
  end
end

---@param options codex.Options
local function check_values(options)
  local side = options.pane_side or "right"
  check(vim.list_contains(SIDES, side), "pane_side must be one of %s, not %q", table.concat(SIDES, ", "), side)
  for name, keys in pairs(options.keymaps or {}) do
    check(require("codex-bridge.keys").DEFAULTS[name], "there is no key %q. See :help codex-bridge-keymaps", name)
    check(not keys or type(keys) == "string" or vim.islist(keys), "keymaps.%s must be a key, a list or false", name)
  end
  for name, entry in pairs(options.prompts or {}) do
    check(tostring(name):find("^%a[%w_-]*$"), "a prompt's name must be one word, not %q", name)
    check(not require("codex-bridge.commands").exists(name), "the prompt %q has the name of a command", name)
    check(type(type(entry) == "table" and entry.prompt or entry) == "string", "prompts.%s has no text", name)
  end
end

---@param options codex.Options
function M.set(options)
  for name, value in pairs(options) do
    check(TYPES[name], "there is no option %q. See :help codex-bridge-setup", name)
    check(type(value) == TYPES[name], "%s must be a %s, not %s", name, TYPES[name], vim.inspect(value))
  end
  check_values(options)
  M.options = vim.tbl_extend("force", DEFAULTS, options)
  M.options.prompts = vim.tbl_extend("force", DEFAULTS.prompts, options.prompts or {})
end

---@param name string
---@return codex.NamedPrompt?
function M.named_prompt(name)
  local entry = M.options.prompts[name]
  return type(entry) == "string" and { prompt = entry } or entry --[[@as codex.NamedPrompt?]]
end

--- The program that came with this plugin, if it has been built. Otherwise the one on PATH.
---@return string[]
local function default_command()
  local source = vim.uv.fs_realpath(debug.getinfo(1, "S").source:sub(2)) or ""
  local script = vim.fs.normalize(vim.fs.dirname(source) .. "/../../../../dist/cli.cjs")
  if vim.uv.fs_stat(script) and vim.fn.executable("node") == 1 then
    return { "node", script, "lsp" }
  end
  return { "codex-bridge", "lsp" }
end

---@return string[]
function M.command()
  local command = vim.deepcopy(M.options.cmd or default_command())
  if M.options.codex_path then
    table.insert(command, "--codex-path=" .. vim.fs.normalize(M.options.codex_path))
  end
  return command
end

--- The server's program and flags, with another subcommand in place of `lsp`.
---@param name string
---@return string[]?
function M.subcommand(name)
  local command = M.command()
  for index = #command, 2, -1 do
    if command[index] == "lsp" then
      table.remove(command, index)
      return vim.list_extend(command, { name })
    end
  end
end

---@return string?
function M.state_directory()
  return M.options.persist_history and vim.fs.joinpath(vim.fn.stdpath("state"), "codex-bridge") or nil
end

return M
