--- Draws annotation cards and the markers of jobs, edits and drafts. Extmarks carry them between the engine's updates.
local buffers = require("codex-bridge.host.buffers")
local text = require("codex-bridge.ui.text")
local windows = require("codex-bridge.host.windows")

require("codex-bridge.ui.surface")

local api = vim.api

local MAX_CARD_ROWS = 3
local MAX_CARD_WIDTH = 100

local MARKERS = {
  working = { highlight = "CodexWorking" },
  ready = { icon = "●", highlight = "CodexReady" },
  stopped = { icon = "■", highlight = "CodexError" },
  edit = { icon = "✓", highlight = "CodexReady" },
  draft = { icon = "✎", highlight = "CodexHint" },
}

local M = {}

local places = api.nvim_create_namespace("codex-bridge.places")
local drawing = api.nvim_create_namespace("codex-bridge.cards")
local spinner = vim.uv.new_timer() --[[@as uv.uv_timer_t]]
--- By buffer: `{ server, cards }`. The extmark with a card's index holds its place.
local shown = {}

--- The buffer's cards, each with the lines that it is on now, and their server.
---@param buf integer
---@return codex.Card[]
---@return codex.Server
function M.in_buffer(buf)
  local state = api.nvim_buf_is_loaded(buf) and shown[buf] or { cards = {} }
  local last_line = api.nvim_buf_line_count(buf) - 1
  for index, card in ipairs(state.cards) do
    local row, _, details = unpack(api.nvim_buf_get_extmark_by_id(buf, places, index, { details = true }))
    card.start = math.min(row or card.start, last_line)
    card["end"] = math.max(card.start, math.min(details and details.end_row or card["end"], last_line))
  end
  return state.cards, state.server
end

---@param cards codex.Card[]
---@param card codex.Card
---@return codex.Card[]
function M.group_of(cards, card)
  return vim.tbl_filter(function(other)
    return other.group ~= nil and other.group == card.group
  end, cards)
end

---@param buf integer
---@param index integer
---@param card codex.Card
local function draw_marker(buf, index, card)
  local marker = MARKERS[card.kind]
  local label = (" %s Codex: %s"):format(marker.icon or text.spinner(), card.text)
  api.nvim_buf_set_extmark(buf, drawing, card.start, 0, { id = index, virt_text = { { label, marker.highlight } } })
end

--- The one card that this window shows of a group, with its rows and colour.
---@param win integer
---@param members codex.Card[]
---@return codex.Card
---@return table rows
---@return string highlight
local function group_face(win, members)
  local info, index = vim.fn.getwininfo(win)[1], 1
  for position, member in ipairs(members) do
    index = member.id == vim.w[win].codex_card and position or index
  end
  local card = members[index]
  local is_current = card.id == vim.w[win].codex_card
  local highlight = card.outdated and "CodexOutdated" or is_current and "CodexCurrentCard" or "CodexCard"
  local prefix = (#members > 1 and ("‹%d/%d› "):format(index, #members) or "")
    .. (card.outdated and "(outdated) " or "")
  -- The sign column may be about to open.
  local width = math.max(8, math.min(MAX_CARD_WIDTH, info.width - math.max(info.textoff, 2) - 5))
  local rows = {}
  for number, row in ipairs(text.wrap(prefix .. card.text, width, MAX_CARD_ROWS)) do
    rows[number] = { { (number == 1 and "╰─ " or "   ") .. row, highlight } }
  end
  return card, rows, highlight
end

---@param buf integer
local function draw(buf)
  local cards = M.in_buffer(buf)
  -- Extmarks belong to the buffer, so all its windows show the choice of the one that the user is working in.
  local wins, source = vim.fn.win_findbuf(buf), windows.source()
  local win = vim.list_contains(wins, source) and source or wins[1]
  api.nvim_buf_clear_namespace(buf, drawing, 0, -1)
  local groups = {}
  for index, card in ipairs(win and cards or {}) do
    if card.kind ~= "comment" then
      draw_marker(buf, index, card)
    elseif not groups[card.group] then
      groups[card.group] = true
      local face, rows, highlight = group_face(win, M.group_of(cards, card))
      api.nvim_buf_set_extmark(buf, drawing, face["end"], 0, { id = index, virt_lines = rows })
      api.nvim_buf_set_extmark(
        buf,
        drawing,
        face.start,
        0,
        { id = #cards + index, end_row = face["end"], sign_text = "│", sign_hl_group = highlight, priority = 5 }
      )
    end
  end
end

local function spin()
  local is_working = false
  for buf in pairs(shown) do
    for index, card in ipairs((M.in_buffer(buf))) do
      if card.kind == "working" then
        is_working = true
        draw_marker(buf, index, card)
      end
    end
  end
  return is_working or spinner:stop()
end

---@param win integer
---@param id string
function M.make_current(win, id)
  vim.w[win].codex_card = id
  draw(api.nvim_win_get_buf(win))
end

---@param buf integer
---@param server codex.Server
---@param cards codex.Card[]
local function set(buf, server, cards)
  api.nvim_buf_clear_namespace(buf, places, 0, -1)
  shown[buf] = #cards > 0 and { server = server, cards = cards } or nil
  for index, card in ipairs(cards) do
    api.nvim_buf_set_extmark(
      buf,
      places,
      card.start,
      0,
      { id = index, end_row = card["end"], end_right_gravity = true, strict = false }
    )
  end
  draw(buf)
  spinner:start(text.FRAME_MS, text.FRAME_MS, vim.schedule_wrap(spin))
end

---@param server codex.Server
---@param event codex.Event
function M.on_event(server, event)
  if event.type == "exit" then
    for buf, state in pairs(shown) do
      if state.server == server then
        set(buf, server, {})
      end
    end
    return
  end
  local buf = buffers.find(server:absolute(event.path))
  if buf and event.type == "current" then
    for _, win in ipairs(vim.fn.win_findbuf(buf)) do
      M.make_current(win, event.card)
    end
  elseif buf and (event.version == buffers.version(buf) or #event.cards == 0) then
    set(buf, server, event.cards)
  elseif buf then
    -- The user has typed since, so these lines are no longer right.
    require("codex-bridge.workspaces").touch(buf)
  end
end

local group = api.nvim_create_augroup("codex-bridge.cards", {})
api.nvim_create_autocmd({ "WinEnter", "BufWinEnter", "WinResized" }, {
  group = group,
  callback = function()
    for buf in pairs(shown) do
      draw(buf)
    end
  end,
})
api.nvim_create_autocmd("BufUnload", {
  group = group,
  callback = function(event)
    shown[event.buf] = nil
  end,
})

--- A click on a card's rows, or on a marker after its line, opens it. The click itself still does what it always does.
vim.on_key(function(_, typed)
  if not next(shown) or typed ~= vim.keycode("<LeftMouse>") or vim.fn.mode() ~= "n" then
    return
  end
  local mouse = vim.fn.getmousepos()
  if mouse.line == 0 then
    return
  end
  local buf = api.nvim_win_get_buf(mouse.winid)
  for _, card in ipairs((M.in_buffer(buf))) do
    local line = card.kind == "comment" and card["end"] or card.start
    local finish = vim.fn.screenpos(mouse.winid, line + 1, #vim.fn.getbufoneline(buf, line + 1) + 1)
    local next_row = line + 2 <= api.nvim_buf_line_count(buf) and vim.fn.screenpos(mouse.winid, line + 2, 1).row
    local on_card = card.kind == "comment"
      and mouse.screenrow > finish.row
      and mouse.screenrow < (next_row or finish.row + MAX_CARD_ROWS + 1)
    local beyond = mouse.screencol - finish.col
    local on_marker = card.kind ~= "comment"
      and mouse.screenrow == finish.row
      and beyond > 0
      and beyond < #card.text + 12
    if finish.row > 0 and (on_card or on_marker) then
      return vim.schedule(function()
        api.nvim_win_set_cursor(mouse.winid, { line + 1, 0 })
        require("codex-bridge.annotations").open(on_card and "comment" or "marker")
      end)
    end
  end
end, drawing)

return M
