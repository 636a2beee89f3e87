--- What the inline prompt and the composer share: sending, new lines and recalling earlier prompts.
local surface = require("codex-bridge.ui.surface")
local text = require("codex-bridge.ui.text")

local api = vim.api

local M = {}

--- Replaces the text as an undo step of its own, and puts the cursor at `cursor` or the end.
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

local function row_offset(direction)
  local win, line = api.nvim_get_current_win(), direction == 1 and 1 or vim.fn.line("$")
  local edge = vim.fn.screenpos(win, line, direction == 1 and 1 or math.max(1, #vim.fn.getline(line)))
  local here = vim.fn.screenpos(win, vim.fn.line("."), math.max(1, math.min(vim.fn.col("."), #vim.fn.getline("."))))
  return edge.row == 0 and 1 or here.row - edge.row
end

--- `method` asks the server for the earlier prompts, newest first.
--- Returns a function that shows a prompt as if it had been recalled, with the draft one step newer.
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

  for direction, keys in pairs({ [1] = { "<C-p>", "<Up>", "gk" }, [-1] = { "<C-n>", "<Down>", "gj" } }) do
    local description = direction == 1 and "Recall an older prompt" or "Recall a newer prompt"
    surface.map(buf, { "n", "i" }, keys[1], description, function()
      step(direction)
    end)
    surface.map(buf, "i", keys[2], description, function()
      if is_recalling() or row_offset(direction) == 0 then
        return step(direction)
      end
      api.nvim_feedkeys(vim.keycode("<C-o>" .. keys[3]), "ni", false)
    end)
  end

  surface.map(buf, "i", "<S-CR> <M-CR> <C-j>", "Add a line", "<CR>")
  surface.map(buf, { "n", "i" }, "<CR> <C-CR>", "Send", function()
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
