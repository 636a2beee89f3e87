--- A list that narrows as the user types, and takes typing before its items have come. `vim.ui.select` does neither.
local keys = require("codex-bridge.keys")
local surface = require("codex-bridge.ui.surface")
local text = require("codex-bridge.ui.text")

local api = vim.api

local MAX_ROWS = 10
local MAX_WIDTH = 90

local namespace = api.nvim_create_namespace("codex-bridge.picker")

local M = {}

--- Items are `{ label, detail?, is_current? }`. Returns the function that supplies them; `nil` closes the list.
---@param server codex.Server
---@param title string
---@param on_choice fun(item: table): any
---@return fun(items: table[]?)
function M.open(server, title, on_choice)
  local origin, was_inserting = api.nvim_get_current_win(), vim.fn.mode() == "i"
  local cursor = api.nvim_win_get_cursor(origin)
  local buf = surface.buffer(server, "codex-picker", { editable = true })
  local width = math.min(MAX_WIDTH, vim.o.columns - 4)
  local place = {
    relative = "editor",
    row = 2,
    col = math.floor((vim.o.columns - width) / 2) - 1,
    width = width,
    height = 2,
    zindex = 60,
  }
  local win = surface.window(
    buf,
    true,
    surface.float(vim.tbl_extend("force", place, { title = " " .. title .. " " })),
    { wrap = false }
  )
  local timer = vim.uv.new_timer() --[[@as uv.uv_timer_t]]
  local items, matching, selected, query = nil, {}, 1, nil

  local function draw()
    if not surface.is_open(win) then
      return
    end
    local typed = vim.fn.tolower(vim.trim(surface.text(buf)))
    if items and typed ~= query then
      query, selected = typed, 1
      matching = vim.tbl_filter(function(item)
        return vim.fn.tolower(item.label):find(typed, 1, true) ~= nil
      end, items)
      for index, item in ipairs(matching) do
        selected = typed == "" and item.is_current and index or selected
      end
    end
    local rows, height = {}, math.max(1, math.min(MAX_ROWS, vim.o.lines - 8))
    for index = math.max(1, selected - height + 1), math.min(#matching, math.max(selected, height)) do
      local item = matching[index]
      local label =
        text.fit((index == selected and "› " or "  ") .. item.label .. (item.is_current and " ✓" or ""), width)
      local room = width - api.nvim_strwidth(label)
      local detail = room > 12 and text.fit("  " .. (item.detail or ""), room) or ""
      table.insert(rows, { { label, index == selected and "PmenuSel" or "NormalFloat" }, { detail, "CodexHint" } })
    end
    if #rows == 0 then
      rows = { { { items and "  No match" or "  " .. text.spinner() .. " Loading", "CodexHint" } } }
    end
    api.nvim_buf_set_extmark(buf, namespace, 0, 0, { id = 1, virt_lines = rows, right_gravity = false })
    api.nvim_win_set_height(win, #rows + 1)
  end

  local function close()
    if not timer:is_closing() then
      timer:close()
      local had_focus = api.nvim_get_current_win() == win
      surface.close(win)
      if had_focus and surface.is_open(origin) then
        api.nvim_set_current_win(origin)
        -- Leaving Insert mode moves the cursor one to the left.
        pcall(api.nvim_win_set_cursor, origin, { cursor[1], cursor[2] + (was_inserting and 0 or 1) })
      end
      vim.cmd(had_focus and not was_inserting and "stopinsert" or "")
    end
  end

  for alternatives, step in pairs({ ["<Down> <C-n> <C-r> <Tab>"] = 1, ["<Up> <C-p> <S-Tab>"] = -1 }) do
    for key in alternatives:gmatch("%S+") do
      keys.map_key(buf, "i", key, function()
        draw()
        selected = (selected - 1 + step) % math.max(1, #matching) + 1
        draw()
      end)
    end
  end
  for _, key in ipairs({ "<Esc>", "<C-c>", "<C-g>" }) do
    keys.map_key(buf, "ni", key, close)
  end
  keys.map_key(buf, "ni", "<CR>", function()
    draw()
    local item = matching[selected]
    if item then
      close()
      vim.schedule(function()
        on_choice(item)
      end)
    end
  end)
  api.nvim_create_autocmd({ "TextChanged", "TextChangedI" }, { buffer = buf, callback = draw })
  api.nvim_create_autocmd("WinLeave", { buffer = buf, callback = vim.schedule_wrap(close) })
  timer:start(0, text.FRAME_MS, vim.schedule_wrap(draw))
  vim.cmd.startinsert()

  return function(supplied)
    if not supplied then
      return close()
    end
    items = supplied
    if not timer:is_closing() then
      timer:stop()
    end
    draw()
  end
end

return M
