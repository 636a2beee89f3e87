--- Runs the server's "explain" and "fix" code actions as inline requests.
local popup = require("codex-bridge.popup")
local say = require("codex-bridge.ui.say")
local target = require("codex-bridge.target")
local text = require("codex-bridge.ui.text")

local MAX_QUOTED_DIAGNOSTICS = 20
local MAX_DIAGNOSTIC_CELLS = 500

local M = {}

local function quoted_diagnostics(range)
  return vim
    .iter(vim.diagnostic.get(0))
    :filter(function(diagnostic)
      return diagnostic.lnum <= range["end"].line and range.start.line <= diagnostic.end_lnum
    end)
    :take(MAX_QUOTED_DIAGNOSTICS)
    :map(function(diagnostic)
      return ("\n- Line %d: %s"):format(diagnostic.lnum + 1, text.fit(diagnostic.message, MAX_DIAGNOSTIC_CELLS))
    end)
    :join("")
end

function M.run(server, action)
  local range = action.range
  if action.uri ~= vim.uri_from_bufnr(0) then
    return say.error("That code action is for another buffer.")
  end
  local selection
  if not vim.deep_equal(range.start, range["end"]) then
    -- Neovim's own range for a Visual selection can end past the line, or inside a character.
    selection = target.selected({ range = 2, line1 = range.start.line + 1, line2 = range["end"].line + 1 })
  end
  popup.inline(server, selection, action.prompt .. (action.withDiagnostics and quoted_diagnostics(range) or ""))
end

return M
