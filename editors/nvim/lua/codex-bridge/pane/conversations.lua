--- The picker over this project's conversations, wherever they began.
local say = require("codex-bridge.ui.say")
local text = require("codex-bridge.ui.text")

local M = {}

---@param conversation { title: string, updatedAt: number, isCurrent: boolean }
---@return string
local function describe(conversation)
  local when = vim.fn.strftime("%b %d %H:%M", math.floor(conversation.updatedAt / 1000))
  local note = conversation.isCurrent and " (open)" or ""
  return ("%s  %s%s"):format(when, text.fit(conversation.title, math.max(20, vim.o.columns - #note - 24)), note)
end

---@param pane codex.Pane
function M.pick(pane)
  pane.server:request("conversation/list", {}, function(conversations)
    if #conversations == 0 then
      return say.quietly("This project has no conversation yet.")
    end
    vim.ui.select(
      conversations,
      { prompt = "Conversations", kind = "codex-bridge", format_item = describe },
      function(chosen)
        if chosen then
          pane:focus_composer(false)
          pane:follow()
          pane.server:request("conversation/switch", { id = chosen.id })
        end
      end
    )
  end)
end

return M
