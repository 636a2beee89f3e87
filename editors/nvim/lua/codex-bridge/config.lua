local M = {}

local TYPES = {
  cmd = "table",
  codex_path = "string",
  root = "function",
  autostart = "boolean",
  auto_apply = "boolean",
  follow = "boolean",
  allow_sensitive_paths = "boolean",
  persist_history = "boolean",
  mcp_servers = "table",
  features = "table",
  pane_width = "number",
}

local DEFAULTS = {
  autostart = true,
  auto_apply = true,
  follow = false,
  allow_sensitive_paths = false,
  persist_history = true,
  mcp_servers = {},
  features = {},
  pane_width = 60,
}

M.options = DEFAULTS

function M.set(options)
  for name, value in pairs(options) do
    if not TYPES[name] then
      error(("codex-bridge: there is no option %q. See :help codex-bridge-setup"):format(name), 0)
    elseif type(value) ~= TYPES[name] then
      error(("codex-bridge: %s must be a %s, not %s"):format(name, TYPES[name], vim.inspect(value)), 0)
    end
  end
  M.options = vim.tbl_extend("force", DEFAULTS, options)
end

--- The program that came with this plugin, if it has been built. Otherwise the one on PATH.
local function default_command()
  local source = vim.uv.fs_realpath(debug.getinfo(1, "S").source:sub(2)) or ""
  local script = vim.fs.normalize(vim.fs.dirname(source) .. "/../../../../dist/cli.js")
  if vim.uv.fs_stat(script) and vim.fn.executable("node") == 1 then
    return { "node", script, "lsp" }
  end
  return { "codex-bridge", "lsp" }
end

function M.command()
  local command = vim.deepcopy(M.options.cmd or default_command())
  if M.options.codex_path then
    table.insert(command, "--codex-path=" .. vim.fs.normalize(M.options.codex_path))
  end
  return command
end

function M.state_directory()
  return M.options.persist_history and vim.fs.joinpath(vim.fn.stdpath("state"), "codex-bridge") or nil
end

return M
