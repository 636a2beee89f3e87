--- Keeps a popup in its split and off its target: below it, else above it, else near the cursor.
local text = require("codex-bridge.ui.text")

local api = vim.api

local MAX_WIDTH = 80
local BORDER = 2

local M = {}

---@param source integer
---@return integer
function M.width(source)
  local info = vim.fn.getwininfo(source)[1]
  return math.max(8, math.min(MAX_WIDTH, info.width - info.textoff - BORDER))
end

--- The window's row at which a line starts or ends. `nil` when that is out of sight.
---@param source integer
---@param line integer
---@param at_end boolean
---@return integer?
local function row_of(source, line, at_end)
  local buf = api.nvim_win_get_buf(source)
  local content = api.nvim_buf_get_lines(buf, line, line + 1, false)[1]
  local row = content and vim.fn.screenpos(source, line + 1, at_end and math.max(1, #content) or 1).row or 0
  local info = vim.fn.getwininfo(source)[1]
  return row > 0 and row - info.winrow - info.winbar or nil
end

---@param popup codex.Popup
---@param max_rows number
function M.beside(popup, max_rows)
  local source, width = popup.source, M.width(popup.source)
  local info = vim.fn.getwininfo(source)[1]
  api.nvim_win_set_width(popup.win, width)
  local height = math.max(1, math.min(api.nvim_win_text_height(popup.win, {}).all, max_rows, info.height - BORDER))
  local outer = height + BORDER
  local top, bottom = row_of(source, popup.first, false), row_of(source, popup.last, true)
  local row = bottom and bottom + outer < info.height and bottom + 1
    or top and top >= outer and top - outer
    or math.min((row_of(source, api.nvim_win_get_cursor(source)[1] - 1, true) or 0) + 1, info.height - outer)
  api.nvim_win_set_config(popup.win, {
    relative = "win",
    win = source,
    row = math.max(0, row),
    col = math.max(0, math.min(info.textoff, info.width - width - BORDER)),
    width = width,
    height = height,
    title = " " .. text.fit(popup.title, width - 2) .. " ",
  })
  M.show_all(popup.win)
end

--- Puts the cursor on the last line, and that at the bottom. `zb` loses it behind a line that is taller than the window.
---@param win integer
function M.show_end(win)
  local info = vim.fn.getwininfo(win)[1]
  local last, rows = api.nvim_buf_line_count(info.bufnr), 0
  local top = last + 1
  while top > 1 and rows < info.height do
    top = top - 1
    rows = rows + api.nvim_win_text_height(win, { start_row = top - 1, end_row = top - 1 }).all
  end
  api.nvim_win_call(win, function()
    local skipcol = math.max(0, rows - info.height) * (info.width - info.textoff)
    vim.fn.winrestview({ lnum = last, col = 0, topline = top, skipcol = skipcol })
  end)
end

--- A window that has just grown to fit its text may still be scrolled.
---@param win integer
function M.show_all(win)
  if api.nvim_win_text_height(win, {}).all <= vim.fn.winheight(win) then
    api.nvim_win_call(win, function()
      vim.fn.winrestview({ topline = 1, skipcol = 0 })
    end)
  end
end

return M
