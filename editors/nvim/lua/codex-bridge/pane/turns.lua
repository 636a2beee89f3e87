--- Undoing and redoing a conversation turn.
local say = require("codex-bridge.ui.say")

local M = {}

---@param pane codex.Pane
---@param direction "undo"|"redo"
---@param turn? string By default it is the latest that can be
function M.revert(pane, direction, turn)
  pane:connect()
  pane.server:request("conversation/" .. direction, { id = turn }, function(outcome)
    return (outcome.isWhole and say.quietly or say.error)(outcome.summary)
  end)
end

return M
