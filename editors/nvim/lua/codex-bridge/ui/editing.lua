--- What the inline prompt and the composer share: sending, new lines and recalling earlier prompts.
local keys = require("codex-bridge.keys")
local surface = require("codex-bridge.ui.surface")
local text = require("codex-bridge.ui.text")

local api = vim.api

local M = {}

--- While the completion menu shows, a key that we have mapped is the menu's. Returns whether it was.
---@param key string
---@return boolean
function M.give_to_menu(key)
  if vim.fn.pumvisible() == 1 then
    api.nvim_feedkeys(vim.keycode(key), "ni", false)
  end
  return vim.fn.pumvisible() == 1
end

--- Closing the completion menu writes its word again, which would land in a buffer that had just been emptied. So while
--- it shows, this closes it and has the named key pressed anew. Returns whether it did.
---@param name string
---@return boolean
function M.retry_without_menu(name)
  if vim.fn.pumvisible() == 1 then
    api.nvim_feedkeys(vim.keycode(keys.of(name)[1]), "mi", false)
  end
  return M.give_to_menu("<C-y>")
end

--- Replaces the text as an undo step of its own.
---@param buf integer
---@param new_text string
---@param cursor? [integer, integer] By default it goes to the end
function M.replace(buf, new_text, cursor)
  local lines = text.lines(new_text)
  api.nvim_buf_call(buf, function()
    vim.cmd("let &l:undolevels = &l:undolevels")
    surface.write(buf, 0, -1, lines)
    vim.cmd("let &l:undolevels = &l:undolevels")
  end)
  for _, win in ipairs(vim.fn.win_findbuf(buf)) do
    api.nvim_win_set_cursor(win, cursor or { #lines, #lines[#lines] })
  end
end

--- How many screen rows the cursor is from the first (1) or the last (-1).
---@param direction integer
---@return integer
local function row_offset(direction)
  local win, line = api.nvim_get_current_win(), direction == 1 and 1 or vim.fn.line("$")
  local edge = vim.fn.screenpos(win, line, direction == 1 and 1 or math.max(1, #vim.fn.getline(line)))
  local here = vim.fn.screenpos(win, vim.fn.line("."), math.max(1, math.min(vim.fn.col("."), #vim.fn.getline("."))))
  return edge.row == 0 and 1 or here.row - edge.row
end

---@param server codex.Server
---@param buf integer
---@param method string Asks the server for the earlier prompts, newest first
---@param send fun(prompt: string)
---@return fun(prompt: string) recall Shows a prompt as if it had been recalled, with the draft one step newer
function M.attach(server, buf, method, send)
  --- While recalling: the prompts, the one shown (0 for the draft), and the draft with its cursor.
  local recall

  local function is_recalling()
    return recall ~= nil and recall.index > 0 and (not recall.prompts or recall.shown == surface.text(buf))
  end

  local function show()
    recall.index = math.max(0, math.min(recall.index, #recall.prompts))
    recall.shown = recall.prompts[recall.index] or recall.draft
    M.replace(buf, recall.shown, recall.index == 0 and recall.cursor or nil)
  end

  local function step(direction)
    if recall and recall.index > 0 then
      recall.index = recall.index + direction
      return recall.prompts and show()
    elseif direction == 1 then
      local started = { index = 1, draft = surface.text(buf), cursor = api.nvim_win_get_cursor(0) }
      recall = started
      server:request(method, {}, function(prompts)
        started.prompts = prompts
        if recall == started and api.nvim_buf_is_valid(buf) and surface.text(buf) == started.draft then
          show()
        elseif recall == started then
          recall = nil
        end
      end)
    end
  end

  local ways = { [1] = { "older_prompt", "<C-p>", "<Up>", "gk" }, [-1] = { "newer_prompt", "<C-n>", "<Down>", "gj" } }
  for direction, way in pairs(ways) do
    local name, menu_key, arrow, motion = unpack(way)
    keys.map(buf, "ni", name, function()
      return M.give_to_menu(menu_key) or step(direction)
    end)
    keys.map_key(buf, "i", arrow, function()
      if M.give_to_menu(menu_key) then
        return
      elseif is_recalling() or row_offset(direction) == 0 then
        return step(direction)
      end
      api.nvim_feedkeys(vim.keycode("<C-o>" .. motion), "ni", false)
    end)
  end

  keys.map(buf, "i", "new_line", "<CR>")
  keys.map(buf, "ni", "send", function()
    local has_chosen = vim.fn.complete_info({ "selected" }).selected ~= -1
    if (has_chosen and M.give_to_menu("<C-y>")) or M.retry_without_menu("send") then
      return
    end
    local prompt = surface.text(buf)
    if prompt:find("%S") then
      recall = nil
      send(prompt)
    end
  end)

  return function(prompt)
    recall = recall and recall.index > 0 and recall or { draft = surface.text(buf) }
    recall.prompts, recall.index = { prompt }, 1
    show()
  end
end

return M
