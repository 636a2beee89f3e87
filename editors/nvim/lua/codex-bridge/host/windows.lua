--- Where the user is, and taking them somewhere else.
local buffers = require("codex-bridge.host.buffers")
local positions = require("codex-bridge.host.positions")

local api = vim.api

--- One more than the engine reports, so that it can tell when there are more.
local MAX_DIAGNOSTICS = 51

local M = {}

local namespace = api.nvim_create_namespace("codex-bridge.selection")
local last_source
--- A selection that outlives Visual mode, for as long as its buffer and cursor stay as they are.
local held

---@param win? integer
---@return boolean?
local function is_source(win)
  return win
    and api.nvim_win_is_valid(win)
    and api.nvim_win_get_tabpage(win) == api.nvim_get_current_tabpage()
    and api.nvim_win_get_config(win).relative == ""
    and vim.bo[api.nvim_win_get_buf(win)].buftype == ""
end

api.nvim_create_autocmd({ "WinLeave", "WinEnter" }, {
  group = api.nvim_create_augroup("codex-bridge.windows", {}),
  callback = function(event)
    local win = api.nvim_get_current_win()
    if event.event == "WinLeave" and is_source(win) then
      last_source = win
    elseif is_source(win) then
      api.nvim_buf_clear_namespace(0, namespace, 0, -1)
    end
  end,
})

--- The window with a file that the user is in, or was last in.
---@param except? integer
---@return integer?
function M.source(except)
  local candidates = { api.nvim_get_current_win(), last_source or -1, unpack(api.nvim_tabpage_list_wins(0)) }
  return vim.iter(candidates):find(function(win)
    return win ~= except and is_source(win)
  end)
end

---@param win integer
---@param range lsp.Range
function M.hold_selection(win, range)
  held = {
    win = win,
    range = range,
    version = buffers.version(api.nvim_win_get_buf(win)),
    cursor = api.nvim_win_get_cursor(win),
  }
end

---@param win integer
---@param buf integer
---@return lsp.Range?
local function selection_in(win, buf)
  local mode = vim.fn.mode()
  if win == api.nvim_get_current_win() and (mode == "v" or mode == "V") then
    return positions.selection(buf, mode, vim.fn.getpos("v"), vim.fn.getpos("."))
  end
  local is_held = held and held.win == win and held.version == buffers.version(buf)
  return is_held and vim.deep_equal(held.cursor, api.nvim_win_get_cursor(win)) and held.range or nil
end

---@param buf integer
---@return table[]
local function diagnostics_in(buf)
  local all = vim.diagnostic.get(buf)
  table.sort(all, function(a, b)
    return a.severity < b.severity or (a.severity == b.severity and a.lnum < b.lnum)
  end)
  return vim.tbl_map(function(one)
    return {
      range = {
        start = positions.from_bytes(buf, one.lnum, one.col),
        ["end"] = positions.from_bytes(buf, one.end_lnum, one.end_col),
      },
      severity = vim.diagnostic.severity[one.severity]:lower(),
      message = one.message,
    }
  end, vim.list_slice(all, 1, MAX_DIAGNOSTICS))
end

---@return table
function M.state()
  local state = { windows = {}, diagnostics = {}, foreground = require("codex-bridge.popup").foreground() }
  for _, win in ipairs(api.nvim_tabpage_list_wins(0)) do
    local path = buffers.path_of(api.nvim_win_get_buf(win))
    if path then
      table.insert(
        state.windows,
        { path = path, firstLine = vim.fn.line("w0", win) - 1, lastLine = vim.fn.line("w$", win) - 1 }
      )
    end
  end
  local win = M.source()
  local buf = win and api.nvim_win_get_buf(win)
  local path = buf and buffers.path_of(buf)
  if win and buf and path then
    local row, column = unpack(api.nvim_win_get_cursor(win))
    local cursor = positions.from_bytes(buf, row - 1, column)
    state.active = { path = path, cursor = cursor, selection = selection_in(win, buf), card = vim.w[win].codex_card }
    state.diagnostics = diagnostics_in(buf)
  end
  return state
end

--- Shows a place in the source window, and returns that window. The focus stays where it is.
---@param path string
---@param position? lsp.Position
---@param split? string
---@return integer
function M.show(path, position, split)
  local buf, win = buffers.load(path), M.source()
  local side = ({ horizontal = "below", vertical = "right" })[split]
  vim.bo[buf].buflisted = true
  if side or not win then
    win = api.nvim_open_win(buf, false, { split = side or "left", win = win or -1 })
  else
    api.nvim_win_call(win, function()
      vim.cmd("normal! m'")
      vim.cmd("silent hide buffer " .. buf)
    end)
  end
  if position then
    api.nvim_win_set_cursor(win, positions.to_cursor(buf, position))
    api.nvim_win_call(win, function()
      vim.cmd("normal! zv")
    end)
  end
  last_source = win
  return win
end

--- Goes to a location of the engine's, at the user's own wish.
---@param server codex.Server
---@param location codex.Location
---@param card? string
function M.jump(server, location, card)
  local win = M.show(server:absolute(location.path), { line = location.start, character = 0 })
  api.nvim_set_current_win(win)
  if card then
    require("codex-bridge.cards").make_current(win, card)
  end
end

---@param win integer
---@param range lsp.Range
---@param takes_focus boolean
---@return nil
local function select_range(win, range, takes_focus)
  local buf = api.nvim_win_get_buf(win)
  local from, to = positions.to_cursor(buf, range.start), positions.to_cursor(buf, range["end"])
  if not takes_focus then
    api.nvim_buf_set_extmark(
      buf,
      namespace,
      from[1] - 1,
      from[2],
      { end_row = to[1] - 1, end_col = to[2], hl_group = "Visual" }
    )
    return M.hold_selection(win, range)
  end
  if vim.o.selection ~= "exclusive" then
    local before = positions.line(buf, to[1] - 1):sub(1, to[2])
    to = to[2] == 0 and { to[1] - 1, #positions.line(buf, to[1] - 2) }
      or { to[1], #before - #vim.fn.matchstr(before, ".$") }
  end
  api.nvim_set_current_win(win)
  vim.cmd("normal! v")
  api.nvim_win_set_cursor(win, to)
end

--- Keys that the user is typing must never land in a file that the model chose.
function M.check_idle()
  if vim.bo.filetype == "codex-diff" then
    error("The user is reviewing, so they were not moved. Name the place in your answer instead.", 0)
  end
  local mode = api.nvim_get_mode().mode
  if not vim.b.codex_root and not mode:find("^[vV\22]") and mode ~= "n" and mode ~= "nt" then
    error("The user is typing, so they were not moved. Name the place in your answer instead.", 0)
  end
end

---@param request { path: string, range?: lsp.Range, select?: boolean, split?: string, card?: string }
function M.reveal(request)
  M.check_idle()
  local in_plugin = vim.b.codex_root ~= nil
  if not in_plugin and vim.fn.mode():find("^[vV\22]") then
    vim.cmd("normal! \27")
  end
  local win = M.show(request.path, request.range and request.range.start, request.split)
  api.nvim_buf_clear_namespace(api.nvim_win_get_buf(win), namespace, 0, -1)
  if request.card then
    require("codex-bridge.cards").make_current(win, request.card)
  end
  if request.select then
    select_range(win, request.range, not in_plugin)
  elseif not in_plugin then
    api.nvim_set_current_win(win)
  end
end

return M
