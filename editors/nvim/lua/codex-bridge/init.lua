local M = {}

--- Optional: `:Codex` works without it. See `:help codex-bridge-setup`.
---@param options? table
function M.setup(options)
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.notify("codex-bridge needs Neovim 0.11 or newer.", vim.log.levels.ERROR)
  end
  local config = require("codex-bridge.config")
  config.set(options or {})
  -- A plugin manager may add this folder to 'runtimepath' after Neovim has loaded its plugins.
  vim.cmd.runtime("plugin/codex-bridge.lua")
  if config.options.autostart then
    require("codex-bridge.workspaces").autostart()
  end
end

return M
