--- The lines above the transcript and the composer: the model and meters, and what Codex is doing.
local keys = require("codex-bridge.keys")
local text = require("codex-bridge.ui.text")

local M = {}

---@param choice codex.ModelChoice
---@return string
local function describe(choice)
  return choice.model .. (choice.effort and " " .. choice.effort or "")
end

---@param status codex.Status
---@return string winbar
function M.header(status)
  local model = (status.current and describe(status.current) or "")
    .. (status.next and " → " .. describe(status.next) or "")
  local shell = status.shell and " · shell" or status.shell == false and " · no shell" or ""
  local modes = (status.planning and " · plan" or "") .. shell
  local meters = { status.contextPercent and ("context %d%%"):format(status.contextPercent) }
  for _, limit in ipairs(status.limits or {}) do
    table.insert(meters, ("%s %d%%"):format(limit.name, limit.percent))
  end
  local right = #meters > 0 and "%= " .. text.literal(table.concat(meters, " · ")) .. " " or ""
  return " Codex  %@v:lua.require'codex-bridge.pane'.pick_model@"
    .. text.literal(model)
    .. "%X"
    .. modes
    .. "%<"
    .. right
end

---@param status codex.Status
---@param waiting_in? "composer"|"transcript"|"elsewhere" Where the user is, while Codex waits for them
---@param width integer
---@return string winbar
function M.progress(status, waiting_in, width)
  local line = keys.hints({ { "send", "send" }, { "new_line", "new line" }, { "switch", "transcript" } })
  if waiting_in then
    local switch = keys.label("switch")
    local ways = { transcript = "press a number", composer = switch and switch .. ", then a number" }
    line = "▶ Waiting for you · " .. (ways[waiting_in] or ":Codex answer")
  elseif status.phase == "restoring" then
    line = text.spinner() .. " Restoring the conversation. Sending is off."
  elseif status.phase == "running" then
    local seconds, microseconds = vim.uv.gettimeofday()
    local elapsed = text.duration(math.max(0, seconds * 1000 + microseconds / 1000 - status.startedAt))
    local after = table.concat({ "", elapsed, unpack(keys.hint_list({ { "cancel", "stop" } })) }, " · ")
    line = ("%s %s%s"):format(text.spinner(), text.fit(status.operation or "", math.max(8, width - #after - 2)), after)
  elseif status.error then
    line = "✗ " .. status.error
  end
  return " " .. text.literal(line) .. "%<"
end

---@param status codex.Status
---@return string statusline
function M.composer_hints(status)
  local hints = status.phase == "running" and keys.hints({ { "send", "steer" }, { "queue", "queue" } })
    or "@ attach · / commands · " .. keys.hints({ { "older_prompt", "recall" }, { "help", "help" } })
  return " " .. text.literal(hints) .. "%<"
end

return M
