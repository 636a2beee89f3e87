--- Which module answers each of the server's requests, and which hear each of its events.
local buffers = require("codex-bridge.host.buffers")
local cards = require("codex-bridge.cards")
local history = require("codex-bridge.history")
local language = require("codex-bridge.host.language")
local notice = require("codex-bridge.ui.notice")
local pane = require("codex-bridge.pane")
local popup = require("codex-bridge.popup")
local review = require("codex-bridge.review")
local say = require("codex-bridge.ui.say")
local status = require("codex-bridge.status")
local windows = require("codex-bridge.host.windows")

local M = {}

---@type table<string, fun(params: table): any>
M.REQUESTS = {
  ["codex/snapshot"] = buffers.snapshot,
  ["codex/unsavedPaths"] = buffers.unsavedPaths,
  ["codex/edit"] = buffers.edit,
  ["codex/undo"] = buffers.undo,
  ["codex/moved"] = buffers.moved,
  ["codex/reload"] = buffers.reload,
  ["codex/state"] = windows.state,
  ["codex/reveal"] = windows.reveal,
  ["codex/act"] = language.act,
}

--- `exit` is our own.
---@type table<string, fun(server: codex.Server, event: codex.Event)[]>
M.LISTENERS = {
  cards = { cards.on_event, status.on_event },
  current = { cards.on_event },
  discussion = { popup.on_event, history.on_event },
  notice = {
    function(server, event)
      notice.on_event(server, event, event.origin == "conversation" and pane.of(server):is_in_this_tab())
    end,
  },
  problem = { say.on_event },
  transcript = { pane.on_event },
  exchange = { pane.on_event, status.on_event },
  part = { pane.on_event },
  text = { pane.on_event },
  status = { pane.on_event, status.on_event },
  review = { pane.on_event, review.on_event, status.on_event },
  exit = { pane.on_event, popup.on_event, cards.on_event, review.on_event, status.on_event },
}

return M
