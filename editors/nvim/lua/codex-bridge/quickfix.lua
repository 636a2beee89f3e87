--- Puts Codex's findings, or the places that a turn changed, in the quickfix list.
local say = require("codex-bridge.ui.say")
local text = require("codex-bridge.ui.text")

local MAX_TEXT_CELLS = 1000

local M = {}

---@param title string
---@param items vim.quickfix.entry[]
---@return nil
local function show(title, items)
  if #items == 0 then
    return say.quietly(("There are no %s."):format(title))
  end
  vim.fn.setqflist({}, " ", { title = "Codex " .. title, items = items })
  -- An entry opens in the window that the list was opened from.
  local source = require("codex-bridge.host.windows").source()
  vim.api.nvim_set_current_win(source or 0)
  vim.cmd.stopinsert()
  vim.cmd("botright copen " .. math.min(#items, math.floor(vim.o.lines / 4)))
end

---@param server codex.Server
function M.findings(server)
  ---@param cards codex.Card[]
  server:request("annotations/all", {}, function(cards)
    local items = {}
    for index, card in ipairs(cards) do
      local words = (card.outdated and "(outdated) " or "") .. text.fit(card.text, MAX_TEXT_CELLS)
      items[index] = { filename = server:absolute(card.path), lnum = card.start + 1, text = words }
    end
    show("findings", items)
  end)
end

---@param server codex.Server
---@param id? string A turn's. By default it is the latest with changes.
function M.changes(server, id)
  ---@param review codex.Review
  server:request("reviews/open", { id = id }, function(review)
    local items = {}
    for _, file in ipairs(review.files) do
      local lines = text.lines(file.after)
      for _, hunk in ipairs(file.hunks) do
        local first = hunk.after.count > 0 and vim.trim(lines[hunk.after.start + 1]) or file.note or ""
        table.insert(items, {
          filename = server:absolute(file.path),
          lnum = hunk[review.kind == "applied" and "after" or "before"].start + 1,
          text = ("+%d -%d %s"):format(hunk.after.count, hunk.before.count, text.fit(first, MAX_TEXT_CELLS)),
        })
      end
    end
    show("changes", items)
  end)
end

return M
