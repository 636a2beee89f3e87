--- What can be done with a turn. The popup, the review and the history share these, and their keys.
local say = require("codex-bridge.ui.say")
local viewer = require("codex-bridge.ui.viewer")
local windows = require("codex-bridge.host.windows")

local M = {}

local function simply(method, done)
  return function(server, view)
    server:request(method, { id = view.id }, function()
      say.quietly(done .. " · " .. view.place)
    end)
  end
end

local function asking(rechecks)
  return function(server, view)
    require("codex-bridge.popup").open(server, view.discussion, { prompt = rechecks and view.prompt or true })
  end
end

function M.hand_off(server, id)
  server:request("inline/handOff", { id = id }, function(draft)
    require("codex-bridge.pane").offer_draft(server, draft)
  end)
end

M.BY_NAME = {
  cancel = { key = "<C-c>", label = "cancel", run = simply("inline/cancel", "Cancelled") },
  apply = { key = "a", label = "apply", run = simply("inline/apply", "Applied, not saved") },
  decline = { key = "d", label = "decline", run = simply("inline/decline", "Declined") },
  undo = { key = "u", label = "undo", run = simply("inline/undo", "Undone") },
  refine = { key = "r", label = "refine", run = asking(false) },
  recheck = { key = "R", label = "recheck", run = asking(true) },
  pin = { key = "p", label = "pin", run = simply("history/pin", "Pinned") },
  handOff = {
    key = "A",
    label = "hand off",
    run = function(server, view)
      M.hand_off(server, view.id)
    end,
  },
}

--- The view's actions as `{ name, key, label, run }`.
function M.offered(server, view)
  return vim.tbl_map(function(name)
    local action = M.BY_NAME[name]
    return vim.tbl_extend("force", action, {
      name = name,
      run = function()
        action.run(server, view)
      end,
    })
  end, view.actions)
end

--- The explanation and the exact diff. This is the only place where an edit can be approved.
function M.review(server, id)
  server:request("history/view", { id = id, view = "result" }, function(view)
    viewer.open(server, view.status .. " · " .. view.place, view.sections, M.offered(server, view))
  end)
end

--- A job goes back to its popup. Whatever has edits to show, or no source left, goes to the review.
function M.reopen(server, id)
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
