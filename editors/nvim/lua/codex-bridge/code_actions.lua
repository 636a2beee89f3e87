--- Runs the server's "explain" and "fix" code actions as inline requests.
local popup = require("codex-bridge.popup")
local say = require("codex-bridge.ui.say")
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
  elseif vim.fn.mode():find("^[vV\22]") then
    vim.cmd("normal! \27")
  end
  local is_selection = not vim.deep_equal(range.start, range["end"])
  local selection = is_selection and { kind = "characters", range = range, ["end"] = range["end"].line } or nil
  popup.inline(server, selection, action.prompt .. (action.withDiagnostics and quoted_diagnostics(range) or ""))
end

return M
