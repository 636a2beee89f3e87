--- The floating reader for reviews, annotations and details. There is one at a time.
local document = require("codex-bridge.ui.document")
local keys = require("codex-bridge.keys")
local surface = require("codex-bridge.ui.surface")
local text = require("codex-bridge.ui.text")

local api = vim.api

local MAX_WIDTH = 100

local M = {}

---@class codex.Action
---@field key string The name of its key
---@field label string
---@field run fun()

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

---@param server codex.Server
---@param title string
---@param sections codex.Section[]
---@param actions codex.Action[] Each closes the viewer before it runs
function M.open(server, title, sections, actions)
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
  local opened = surface.window(buf, true, config)
  win = opened
  vim.cmd.stopinsert()

  local hints = {}
  for _, action in ipairs(actions) do
    table.insert(hints, { action.key, action.label })
    keys.map(buf, "n", action.key, function()
      M.close()
      action.run()
    end)
  end
  table.insert(hints, { "close", "close" })
  local hint = { kind = "hint", text = table.concat(text.fill(keys.hint_list(hints), " · ", width - 2), "\n") }
  document.draw(win, vim.list_extend({ hint }, sections))
  document.attach(server, buf, M.close)
  keys.map(buf, "n", "close", M.close)
  keys.map_help(buf, "codex-bridge-inline")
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
