local M = {}

local function notify(message, level)
  vim.notify("Codex: " .. message, level)
end

function M.error(message)
  notify(message, vim.log.levels.WARN)
end

function M.quietly(message)
  notify(message, vim.log.levels.INFO)
end

function M.on_event(_, event)
  M.error(event.message)
end

return M
