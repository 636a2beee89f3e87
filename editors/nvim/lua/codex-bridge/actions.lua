--- What can be done with a turn. The popup, the review and the history share these, and their keys.
local notice = require("codex-bridge.ui.notice")
local say = require("codex-bridge.ui.say")
local viewer = require("codex-bridge.ui.viewer")
local windows = require("codex-bridge.host.windows")

---@alias codex.TurnAction fun(server: codex.Server, view: codex.TurnView)

local M = {}

---@param method string
---@param done string
---@return codex.TurnAction
local function simply(method, done)
  return function(server, view)
    server:request(method, { id = view.id }, function()
      say.quietly(done .. " · " .. view.place)
    end)
  end
end

---@param rechecks boolean
---@return codex.TurnAction
local function asking(rechecks)
  return function(server, view)
    require("codex-bridge.popup").open(server, view.discussion, { prompt = rechecks and view.prompt or true })
  end
end

---@param server codex.Server
---@param id string A turn's or a card's
function M.hand_off(server, id)
  server:request("inline/handOff", { id = id }, function(draft)
    require("codex-bridge.pane").of(server):offer_draft(draft)
  end)
end

--- By the engine's names.
---@type table<string, { key: string, label: string, run: codex.TurnAction }>
M.BY_NAME = {
  cancel = { key = "cancel", label = "cancel", run = simply("inline/cancel", "Cancelled") },
  apply = { key = "apply", label = "apply", run = simply("inline/apply", "Applied, not saved") },
  decline = { key = "decline", label = "decline", run = simply("inline/decline", "Declined") },
  undo = { key = "undo", label = "undo", run = simply("inline/undo", "Undone") },
  refine = { key = "refine", label = "refine", run = asking(false) },
  recheck = { key = "recheck", label = "recheck", run = asking(true) },
  pin = { key = "pin", label = "pin", run = simply("history/pin", "Pinned") },
  handOff = {
    key = "hand_off",
    label = "hand off",
    run = function(server, view)
      M.hand_off(server, view.id)
    end,
  },
}

--- All but `apply`: an edit is approved only in the review, where its diff shows.
---@param server codex.Server
---@param view codex.TurnView
---@return codex.Action[]
function M.offered(server, view)
  local offered = {}
  for _, name in ipairs(view.actions) do
    local action = M.BY_NAME[name]
    local function run()
      action.run(server, view)
    end
    offered[#offered + 1] = name ~= "apply" and { key = action.key, label = action.label, run = run } or nil
  end
  return offered
end

--- An edit that can be applied opens in diff mode. Anything else opens in the reader, with its changes first.
---@param server codex.Server
---@param id string
function M.review(server, id)
  local review = require("codex-bridge.review")
  ---@param view codex.TurnView
  ---@return nil
  server:request("history/view", { id = id, view = "result" }, function(view)
    local offered = M.offered(server, view)
    if vim.list_contains(view.actions, "apply") then
      return review.open(server, view.id, offered)
    elseif view.hasEdits then
      local function run()
        review.open(server, view.id)
      end
      table.insert(offered, 1, { key = "review_turn", label = "review by hunk", run = run })
    end
    local changes, said = {}, {}
    for _, section in ipairs(view.sections) do
      table.insert(section.kind == "prose" and said or changes, section)
    end
    local has_diff = view.hasEdits or view.state == "ready"
    local sections = has_diff and vim.list_extend(changes, said) or view.sections
    viewer.open(server, view.status .. " · " .. view.place, sections, offered)
  end)
end

--- A job goes back to its popup. Whatever has edits to show, or no source left, goes to the review.
---@param server codex.Server
---@param id string
function M.reopen(server, id)
  notice.seen(id)
  ---@param view codex.TurnView
  server:request("history/view", { id = id, view = "result" }, function(view)
    if view.location and (view.state == "draft" or view.isLatest) and not view.hasEdits then
      windows.jump(server, view.location)
      require("codex-bridge.popup").open(server, view.discussion, { prompt = view.state == "draft" })
    else
      M.review(server, id)
    end
  end)
end

return M
