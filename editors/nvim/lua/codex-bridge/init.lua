--- The Lua API. See `:help codex-bridge-api`.
local M = {}

--- Optional: `:Codex` works without it. See `:help codex-bridge-setup`.
---@param options? codex.Options
---@return nil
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

--- Shows the pane and goes to its composer, or hides it.
function M.toggle()
  require("codex-bridge.commands").call("toggle")
end

--- Sends a prompt to the conversation. Its `@` mentions are attached.
---@param prompt string
function M.send(prompt)
  vim.validate("prompt", prompt, "string")
  require("codex-bridge.commands").call("prompt", prompt)
end

--- Asks about the Visual selection, else the enclosing function, else the line.
---@param prompt? string Sent at once. Without it, the popup asks for one.
---@param lines? [integer, integer] The first and last line of the target, counted from 1.
function M.inline(prompt, lines)
  vim.validate("prompt", prompt, "string", true)
  require("codex-bridge.commands").call("inline", prompt, lines and { range = 2, line1 = lines[1], line2 = lines[2] })
end

--- What Codex is doing in the current workspace. It is cheap, and starts nothing.
---@return codex.Summary
function M.state()
  return require("codex-bridge.status").summary()
end

--- A few words for a statusline. They are empty while there is nothing to tell.
---@return string
function M.status()
  return require("codex-bridge.status").text()
end

return M
