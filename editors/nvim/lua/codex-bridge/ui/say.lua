local M = {}

--- Neovim's own `vim.notify` stops at a hit-enter prompt for anything longer than a line, and would swallow typing.
--- In Insert mode, "-- INSERT --" is drawn over it.
---@param message string
---@param level integer
---@return nil
local function notify(message, level)
  local line = "Codex: " .. message
  local is_built_in = debug.getinfo(vim.notify, "S").source:find("^@?vim/") ~= nil
  local is_inserting = vim.fn.mode():find("^[iR]") ~= nil
  if is_built_in and (is_inserting or line:find("%c") or vim.api.nvim_strwidth(line) > vim.v.echospace) then
    if level ~= vim.log.levels.INFO then
      return require("codex-bridge.ui.notice").tell(message)
    end
    line = require("codex-bridge.ui.text").fit(line, vim.v.echospace)
  end
  vim.notify(line, level)
end

---@param message string
function M.error(message)
  notify(message, vim.log.levels.WARN)
end

---@param message string
function M.quietly(message)
  notify(message, vim.log.levels.INFO)
end

---@param _ codex.Server
---@param event codex.Event
function M.on_event(_, event)
  M.error(event.message)
end

return M
