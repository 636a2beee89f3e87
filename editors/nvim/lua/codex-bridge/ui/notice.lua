--- Tells of a result that came while the user was elsewhere, or gives a long message. It never takes the focus.
local say = require("codex-bridge.ui.say")
local surface = require("codex-bridge.ui.surface")
local text = require("codex-bridge.ui.text")

local api = vim.api

local SHOWN_MS = 12000
local TICK_MS = 200
--- How long a new error has the user's attention to itself.
local ERROR_MS = 3000
local MAX_WIDTH = 80
local MAX_ROWS = 8

local M = {}

local namespace = api.nvim_create_namespace("codex-bridge.notice")
local timer = vim.uv.new_timer() --[[@as uv.uv_timer_t]]
--- `latest` is the last result, and `message` a long message that is showing in its place.
local latest, message, win
local is_waiting, remaining_ms, quiet_until, last_error = false, 0, 0, ""

local function hide()
  -- The command-line window lets no other close. The next tick tries again.
  if vim.fn.getcmdwintype() == "" then
    surface.close(win)
    win = nil
  end
end

local function dismiss()
  message, is_waiting, remaining_ms = nil, false, 0
  timer:stop()
  vim.on_key(nil, namespace)
  hide()
end

local function show()
  local words = message or text.fit(latest.text, 2 * MAX_WIDTH) .. " · :Codex last"
  local width =
    math.min(vim.o.columns, message and MAX_WIDTH or math.huge, vim.fn.strwidth(text.fit(words, vim.o.columns)) + 9)
  local buf = surface.buffer({}, "codex-notice", {})
  local rows = vim.tbl_map(function(row)
    return " " .. row
  end, text.wrap("Codex: " .. words, width - 2, MAX_ROWS))
  surface.write(buf, 0, -1, rows)
  win = surface.window(buf, false, {
    relative = "editor",
    anchor = "SE",
    row = vim.o.lines - vim.o.cmdheight,
    col = vim.o.columns,
    width = width,
    height = #rows,
    focusable = false,
    style = "minimal",
    border = "none",
    zindex = 40,
  }, { winhighlight = "NormalFloat:PmenuSel", wrap = false })
end

local function tick()
  if vim.fn.getcmdwintype() ~= "" then
    return
  end
  if remaining_ms <= 0 and is_waiting then
    -- The result has been waiting for the message to go.
    message, is_waiting, remaining_ms = nil, false, SHOWN_MS
    hide()
  elseif remaining_ms <= 0 then
    return dismiss()
  end
  if vim.v.errmsg ~= last_error then
    last_error, quiet_until = vim.v.errmsg, vim.uv.now() + ERROR_MS
  end
  if vim.fn.mode():find("^[cr!]") or vim.uv.now() < quiet_until then
    if win then
      hide()
      vim.cmd(vim.fn.mode() == "c" and "redraw" or "")
    end
    return
  end
  remaining_ms = remaining_ms - TICK_MS
  return surface.is_open(win) or show()
end

---@param _ string
---@param typed string
local function on_key(_, typed)
  if message and typed == vim.keycode("<Esc>") then
    remaining_ms = 0
  elseif not message and typed == vim.keycode("<LeftMouse>") and surface.is_open(win) then
    local mouse, corner = vim.fn.getmousepos(), api.nvim_win_get_config(win)
    local rows_up = corner.row - mouse.screenrow
    if rows_up >= 0 and rows_up < corner.height and mouse.screencol > corner.col - corner.width then
      vim.schedule(M.reopen)
    end
  end
end

local function start()
  remaining_ms, last_error = SHOWN_MS, vim.v.errmsg
  hide()
  vim.on_key(on_key, namespace)
  timer:start(0, TICK_MS, vim.schedule_wrap(tick))
end

---@param words string
function M.tell(words)
  message = words
  start()
end

---@param server codex.Server
---@param event codex.Event
---@param is_in_view boolean Whether the user sees the result already
function M.on_event(server, event, is_in_view)
  latest = { server = server, turn = event.turn, text = event.text }
  if is_in_view then
    return
  elseif not message then
    start()
  else
    is_waiting = true
  end
end

--- A result that the user has opened needs no notice any more.
---@param turn string
function M.seen(turn)
  if latest and latest.turn == turn and not message then
    dismiss()
  end
end

function M.reopen()
  if not latest then
    return say.quietly("Nothing has finished in the background yet.")
  end
  dismiss()
  require("codex-bridge.actions").reopen(latest.server, latest.turn)
end

return M
