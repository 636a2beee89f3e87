--- Tells of a result that came while the user was elsewhere. It never takes the focus, or the message line.
local say = require("codex-bridge.ui.say")
local surface = require("codex-bridge.ui.surface")
local text = require("codex-bridge.ui.text")

local api = vim.api

local SHOWN_MS = 12000
local TICK_MS = 200
--- How long a new error has the user's attention to itself.
local ERROR_MS = 3000

local M = {}

local namespace = api.nvim_create_namespace("codex-bridge.notice")
local timer = vim.uv.new_timer()
local latest, win
local remaining_ms, quiet_until, last_error = 0, 0, ""

local function hide()
  surface.close(win)
  win = nil
end

local function dismiss()
  remaining_ms = 0
  timer:stop()
  vim.on_key(nil, namespace)
  hide()
end

local function show()
  local line = text.fit(" Codex: " .. latest.text, vim.o.columns - 16) .. " · :Codex last "
  local buf = surface.buffer(latest.server, "codex-notice", {})
  surface.write(buf, 0, -1, { line })
  win = surface.window(buf, false, {
    relative = "editor",
    anchor = "SE",
    row = vim.o.lines - vim.o.cmdheight - (vim.o.laststatus > 0 and 1 or 0),
    col = vim.o.columns,
    width = api.nvim_strwidth(line),
    height = 1,
    focusable = false,
    style = "minimal",
    border = "none",
    zindex = 40,
  }, { winhighlight = "NormalFloat:PmenuSel", wrap = false })
end

local function tick()
  if remaining_ms <= 0 then
    return dismiss()
  end
  if vim.v.errmsg ~= last_error then
    last_error, quiet_until = vim.v.errmsg, vim.uv.now() + ERROR_MS
  end
  if vim.fn.getcmdwintype() ~= "" then
    return
  elseif vim.fn.mode():find("^[cr!]") or vim.uv.now() < quiet_until then
    if win then
      hide()
      vim.cmd(vim.fn.mode() == "c" and "redraw" or "")
    end
    return
  end
  remaining_ms = remaining_ms - TICK_MS
  return surface.is_open(win) or show()
end

local function on_key(_, typed)
  if typed == vim.keycode("<LeftMouse>") and surface.is_open(win) then
    local mouse, corner = vim.fn.getmousepos(), api.nvim_win_get_config(win)
    if mouse.screenrow == corner.row and mouse.screencol > corner.col - corner.width then
      vim.schedule(M.reopen)
    end
  end
end

function M.on_event(server, event)
  latest, remaining_ms, last_error = { server = server, turn = event.turn, text = event.text }, SHOWN_MS, vim.v.errmsg
  pcall(hide)
  vim.on_key(on_key, namespace)
  timer:start(0, TICK_MS, vim.schedule_wrap(tick))
end

function M.reopen()
  if not latest then
    return say.quietly("Nothing has finished in the background yet.")
  end
  dismiss()
  require("codex-bridge.actions").reopen(latest.server, latest.turn)
end

return M
