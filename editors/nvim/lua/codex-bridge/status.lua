--- What each server is doing, for statuslines and for the `User` events.
local text = require("codex-bridge.ui.text")

---@class codex.Summary
---@field phase "idle"|"restoring"|"running"|"waiting"
---@field operation? string
---@field model? string
---@field context_percent? integer
---@field jobs integer Inline jobs that are running
---@field ready integer Inline results that wait for the user

---@class codex.Known
---@field status codex.Status
---@field is_reviewing? boolean
---@field exchange? string The one that is running
---@field markers table<string, table<string, string>> By path and then by turn: the kind of its marker

local M = {}

---@type table<string, codex.Known>
local by_root = {}
---@type string?
local latest_root

---@param name string
---@param server codex.Server
---@param data table
local function announce(name, server, data)
  data.root = server.root
  vim.api.nvim_exec_autocmds("User", { pattern = name, data = data, modeline = false })
end

---@param known codex.Known
---@return boolean
local function is_waiting(known)
  return known.is_reviewing or #(known.status.questions or {}) > 0
end

---@param server codex.Server
---@param known codex.Known
---@param event codex.Event
local function note_markers(server, known, event)
  local earlier, markers = known.markers[event.path] or {}, {}
  for _, card in ipairs(event.cards) do
    markers[card.id] = (card.kind == "working" or card.kind == "ready") and card.kind or nil
  end
  known.markers[event.path] = markers
  for id, kind in pairs(earlier) do
    if kind == "working" and markers[id] ~= "working" then
      announce("CodexInlineEnded", server, { path = server:absolute(event.path) })
    end
  end
end

---@param server codex.Server
---@param event codex.Event
function M.on_event(server, event)
  local known = event.type ~= "exit" and by_root[server.root] or { status = { phase = "idle" }, markers = {} }
  local was_waiting, exchange = is_waiting(known), event.exchange
  by_root[server.root], latest_root = known, server.root
  if event.type == "status" then
    known.status = event.status
  elseif event.type == "review" then
    known.is_reviewing = event.waiting ~= nil
  elseif event.type == "cards" then
    note_markers(server, known, event)
  elseif exchange and (exchange.state == "running") ~= (exchange.id == known.exchange) then
    known.exchange = exchange.state == "running" and exchange.id or nil
    local name = known.exchange and "CodexTurnStarted" or "CodexTurnEnded"
    announce(name, server, { prompt = exchange.prompt, state = exchange.state })
  end
  if is_waiting(known) and not was_waiting then
    announce("CodexWaiting", server, {})
  end
  announce("CodexStatus", server, {})
  vim.cmd("redrawstatus")
end

---@return codex.Summary
function M.summary()
  local known = by_root[vim.b.codex_root]
  local name = vim.api.nvim_buf_get_name(0)
  for root, candidate in pairs(by_root) do
    known = known or vim.startswith(name, root .. "/") and candidate or nil
  end
  known = known or by_root[latest_root] or { status = { phase = "idle" }, markers = {} }
  local counts, status = { working = 0, ready = 0 }, known.status
  for _, markers in pairs(known.markers) do
    for _, kind in pairs(markers) do
      counts[kind] = counts[kind] + 1
    end
  end
  return {
    phase = is_waiting(known) and "waiting" or status.phase,
    operation = status.operation,
    model = (status.next or status.current or {}).model,
    context_percent = status.contextPercent,
    jobs = counts.working,
    ready = counts.ready,
  }
end

---@return string
function M.text()
  local summary = M.summary()
  local parts = { ({ running = "working", restoring = "restoring", waiting = "waiting for you" })[summary.phase] }
  parts[#parts + 1] = summary.jobs > 0 and text.plural(summary.jobs, "job") or nil
  parts[#parts + 1] = summary.ready > 0 and summary.ready .. " ready" or nil
  return #parts > 0 and "Codex: " .. table.concat(parts, ", ") or ""
end

return M
