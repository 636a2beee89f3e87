--- The floating reader for reviews, annotations and details. There is one at a time.
local document = require("codex-bridge.ui.document")
local surface = require("codex-bridge.ui.surface")
local text = require("codex-bridge.ui.text")

local api = vim.api

local MAX_WIDTH = 100

local M = {}

local win

function M.close()
  surface.close(win)
  win = nil
end

local function place()
  local width = math.max(10, math.min(MAX_WIDTH, vim.o.columns - 4))
  api.nvim_win_set_width(win, width)
  local height = math.max(1, math.min(api.nvim_win_text_height(win, {}).all, vim.o.lines - 5))
  local row, col = math.floor((vim.o.lines - height - 4) / 2), math.floor((vim.o.columns - width - 2) / 2)
  api.nvim_win_set_config(win, { relative = "editor", row = row, col = col, width = width, height = height })
end

--- `keys` are `{ key, label, run }`. Each closes the viewer before it runs.
function M.open(server, title, sections, keys)
  M.close()
  local buf = surface.buffer(server, "codex-review", {})
  local width = math.max(10, math.min(MAX_WIDTH, vim.o.columns - 4))
  local config = surface.float({
    relative = "editor",
    row = 0,
    col = 0,
    width = width,
    height = 1,
    title = " " .. text.fit(title, width - 2) .. " ",
  })
  local opened = surface.window(buf, true, config, { breakindent = true })
  win = opened
  vim.cmd.stopinsert()

  local hints = {}
  for _, action in ipairs(keys) do
    table.insert(hints, action.key .. " " .. action.label)
    surface.map(buf, "n", action.key, action.label, function()
      M.close()
      action.run()
    end)
  end
  table.insert(hints, "q close")
  local hint = { kind = "hint", text = table.concat(text.fill(hints, " · ", width - 2), "\n") }
  document.draw(buf, vim.list_extend({ hint }, sections))
  document.attach(server, buf, M.close)
  surface.map(buf, "n", "q <Esc>", "Close", M.close)
  surface.map_help(buf, "codex-bridge-review")
  place()

  api.nvim_create_autocmd("VimResized", { buffer = buf, callback = place })
  api.nvim_create_autocmd("WinLeave", {
    buffer = buf,
    callback = vim.schedule_wrap(function()
      surface.close(opened)
    end),
  })
end

return M
