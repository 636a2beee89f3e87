--- What the user can do with the cards of the current window.
local actions = require("codex-bridge.actions")
local cards = require("codex-bridge.cards")
local say = require("codex-bridge.ui.say")
local text = require("codex-bridge.ui.text")
local viewer = require("codex-bridge.ui.viewer")
local windows = require("codex-bridge.host.windows")

local api = vim.api

local M = {}

---@param card codex.Card
---@return boolean
local function is_current(card)
  return card.id == vim.w.codex_card
end

--- The markers on the cursor's line, and the one comment that the window shows there.
---@param only? "comment"|"marker"
---@return codex.Card[]
---@return codex.Server
local function at_cursor(only)
  local all, server = cards.in_buffer(api.nvim_get_current_buf())
  local line, found, comment = vim.fn.line(".") - 1, {}, nil
  for _, card in ipairs(all) do
    local is_here = card.start <= line and line <= card["end"]
    if is_here and card.kind == "comment" then
      comment = (not comment or is_current(card)) and card or comment
    elseif is_here and only ~= "comment" then
      table.insert(found, card)
    end
  end
  if comment and only ~= "marker" then
    table.insert(found, 1, comment)
  end
  return found, server
end

---@param candidates codex.Card[]
---@param prompt string
---@param callback fun(card: codex.Card): any
---@return nil
local function choose(candidates, prompt, callback)
  if #candidates == 0 then
    return say.quietly("There is no card on this line.")
  elseif #candidates == 1 then
    return callback(candidates[1])
  end
  local function format_item(card)
    return text.fit(("Line %d: %s"):format(card.start + 1, card.text), vim.o.columns - 8)
  end
  vim.ui.select(candidates, { prompt = prompt, format_item = format_item }, function(card)
    return card and callback(card)
  end)
end

---@param server codex.Server
---@param card codex.Card
---@return nil
local function hide(server, card)
  local members = cards.group_of(cards.in_buffer(api.nvim_get_current_buf()), card)
  for index, member in ipairs(members) do
    if member.id == card.id then
      vim.w.codex_card = members[index % #members + 1].id
    end
  end
  if card.kind == "draft" then
    return say.quietly("Open the draft to delete it.")
  end
  server:request("annotations/dismiss", { ids = { card.id } })
end

--- Moves to the next or previous of this file's comments and of any file's results that are ready.
---@param server codex.Server
---@param direction 1|-1
function M.visit(server, direction)
  local win = windows.source() or api.nvim_get_current_win()
  local path = require("codex-bridge.host.buffers").path_of(api.nvim_win_get_buf(win)) or ""
  local from = {
    path = path,
    line = vim.fn.line(".", win) - 1,
    card = vim.w[win].codex_card,
    direction = direction,
    results = true,
  }
  ---@param card? codex.Card
  ---@return nil
  server:request("annotations/step", from, function(card)
    if not card then
      return say.quietly("There is no annotation here, and no result is ready.")
    end
    windows.jump(server, card, card.id)
    if card.kind == "ready" then
      say.quietly(card.text .. " · :Codex open")
    end
  end)
end

--- Moves among the comments that overlap here.
---@param direction 1|-1
---@param callback? fun(server: codex.Server, card: codex.Card)
---@return nil
function M.step_overlap(direction, callback)
  local all, server = cards.in_buffer(api.nvim_get_current_buf())
  local from = { line = vim.fn.line(".") - 1, card = vim.w.codex_card, direction = direction, overlapping = true }
  if not server then
    return say.quietly("This buffer has no annotations.")
  end
  server:request("annotations/step", vim.tbl_extend("force", from, { path = all[1].path }), function(card)
    if not card then
      return say.quietly("There is no annotation here.")
    end
    windows.jump(server, card, card.id)
    return callback and callback(server, card)
  end)
end

--- Opens one card in full.
---@param server codex.Server
---@param card codex.Card
---@return nil
function M.show(server, card)
  if card.kind ~= "comment" then
    return actions.reopen(server, card.turn or card.discussion)
  end
  cards.make_current(api.nvim_get_current_win(), card.id)
  local popup = require("codex-bridge.popup")
  local keys = {}
  local function key(name, label, run, ...)
    local arguments = { ... }
    table.insert(keys, {
      key = name,
      label = label,
      run = function()
        run(unpack(arguments))
      end,
    })
  end
  local members, title = cards.group_of(cards.in_buffer(api.nvim_get_current_buf()), card), ""
  for index, member in ipairs(#members > 1 and members or {}) do
    title = member.id == card.id and ("‹%d/%d› "):format(index, #members) or title
  end
  if #members > 1 then
    key("previous_card", "previous", M.step_overlap, -1, M.show)
    key("next_card", "next", M.step_overlap, 1, M.show)
    key("choose_card", "choose", choose, members, "Annotations here", function(chosen)
      windows.jump(server, chosen)
      M.show(server, chosen)
    end)
  end
  key("ask", "ask inline", popup.about, server, card)
  key("hand_off", "ask in conversation", actions.hand_off, server, card.id)
  key("refine", "refine", popup.open, server, card.discussion, { prompt = true })
  key("dismiss", "dismiss", hide, server, card)
  key("resolve", "resolve", server.request, server, "history/resolve", { id = card.discussion, resolved = true })
  title = title .. ("%s:%d%s"):format(card.path, card.start + 1, card.outdated and " · outdated" or "")
  viewer.open(server, title, { { kind = "note", text = card.text } }, keys)
end

---@param only? "comment"|"marker"
function M.open(only)
  local candidates, server = at_cursor(only)
  choose(candidates, "Open", function(card)
    M.show(server, card)
  end)
end

function M.dismiss()
  local candidates, server = at_cursor()
  choose(candidates, "Dismiss", function(card)
    hide(server, card)
  end)
end

function M.dismiss_all()
  local all, server = cards.in_buffer(api.nvim_get_current_buf())
  local ids = vim.tbl_map(function(card)
    return card.id
  end, all)
  return server and server:request("annotations/dismiss", { ids = ids })
end

return M
