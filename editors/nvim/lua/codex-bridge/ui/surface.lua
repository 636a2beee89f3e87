--- The scratch buffers and windows that every screen is made of.
local keys = require("codex-bridge.keys")
local say = require("codex-bridge.ui.say")

local api = vim.api

local M = {}

local HIGHLIGHTS = {
  CodexCard = "DiagnosticInfo",
  CodexCurrentCard = "Special",
  CodexOutdated = "DiagnosticWarn",
  CodexWorking = "DiagnosticHint",
  CodexReady = "DiagnosticOk",
  CodexError = "DiagnosticError",
  CodexQuestion = "DiagnosticWarn",
  CodexPrompt = "Title",
  CodexHeading = "Title",
  CodexHint = "Comment",
  CodexLink = "Underlined",
  CodexCode = "CursorLine",
  CodexCodeSpan = "String",
  CodexCommand = "Special",
}

for name, link in pairs(HIGHLIGHTS) do
  api.nvim_set_hl(0, name, { link = link, default = true })
end

local WINDOW_OPTIONS = {
  number = false,
  relativenumber = false,
  signcolumn = "auto",
  foldcolumn = "0",
  statuscolumn = "",
  colorcolumn = "",
  foldenable = false,
  list = false,
  -- A syntax file may hide characters, such as the quotes in JSON, of the very code that is being approved.
  conceallevel = 0,
  spell = false,
  wrap = true,
  linebreak = true,
  breakindent = true,
  breakindentopt = "list:-1,min:10",
  smoothscroll = true,
  scrolloff = 0,
  winfixbuf = true,
}

--- A wrapped row hangs below the text that follows one of these.
local ROW_MARKERS = [[^\s*\%(\%(\d\+[.)]\|[•│›✗✓☐☑▶$]\)\s\+\)\+]]

--- In a buffer that cannot be changed, each of these would give E21.
local EDITING_KEYS = {
  n = "a A c C d D i I J o O p P r R s S u U x X ~ < > = . & gi gI gJ gp gP gu gU g~ gq <C-A> <C-X> <C-R> <Del>",
  x = "A c C d D I J p P r R s S u U x X ~ < > = <Del>",
}

--- A key that the user has mapped globally keeps that mapping.
---@param buf integer
---@param mode string
---@param listed string[]
local function disarm(buf, mode, listed)
  local is_global = {}
  for _, mapping in ipairs(api.nvim_get_keymap(mode)) do
    is_global[vim.keycode(mapping.lhs or "")] = true
  end
  for _, key in ipairs(listed) do
    if not is_global[vim.keycode(key)] then
      keys.map_key(buf, mode, key, function()
        say.quietly(("%s does nothing here. %s"):format(key, keys.hints({ { "help", "lists the keys." } })))
      end, { nowait = false })
    end
  end
end

---@param server { root?: string }
---@param filetype string
---@param options { editable?: boolean, keep?: boolean }
---@return integer
function M.buffer(server, filetype, options)
  local buf = api.nvim_create_buf(false, true)
  vim.b[buf].codex_root = server.root
  vim.bo[buf].bufhidden = options.keep and "hide" or "wipe"
  vim.bo[buf].modifiable = options.editable == true
  -- Text from the model is never to be undone, and a prompt is never to be broken into lines.
  vim.bo[buf].undolevels = options.editable and vim.go.undolevels or -1
  vim.bo[buf].textwidth = 0
  vim.bo[buf].formatlistpat = ROW_MARKERS
  vim.bo[buf].filetype = filetype
  keys.note_users_own(buf)
  for mode, listed in pairs(options.editable and {} or EDITING_KEYS) do
    disarm(buf, mode, vim.split(listed, " "))
  end
  return buf
end

---@param win integer
---@param options? table<string, any>
function M.dress(win, options)
  for name, value in pairs(vim.tbl_extend("force", WINDOW_OPTIONS, options or {})) do
    vim.wo[win][0][name] = value
  end
end

---@param buf integer
---@param enter boolean
---@param config vim.api.keyset.win_config
---@param options? table<string, any>
---@return integer
function M.window(buf, enter, config, options)
  local win = api.nvim_open_win(buf, enter, config)
  M.dress(win, options)
  return win
end

---@param config vim.api.keyset.win_config
---@return vim.api.keyset.win_config
function M.float(config)
  local border = vim.o.winborder
  return vim.tbl_extend(
    "keep",
    config,
    { style = "minimal", border = (border == "" or border == "none") and "rounded" or nil }
  )
end

---@param win? integer
---@return boolean
function M.is_open(win)
  return win ~= nil and api.nvim_win_is_valid(win)
end

--- Neovim's own `lastused` counts whole seconds, so it cannot tell which of two files was left last.
---@type integer?
local last_left
api.nvim_create_autocmd("BufLeave", {
  group = api.nvim_create_augroup("codex-bridge.surface", {}),
  callback = function(event)
    last_left = vim.bo[event.buf].buflisted and event.buf or last_left
  end,
})

---@param win? integer
function M.close(win)
  if win and M.is_open(win) and not pcall(api.nvim_win_close, win, true) then
    -- It is the last window, so the file that was used last takes its place.
    local listed = vim.fn.getbufinfo({ buflisted = 1 })
    table.sort(listed, function(a, b)
      return a.lastused > b.lastused
    end)
    local buf = last_left and vim.fn.buflisted(last_left) == 1 and last_left or listed[1] and listed[1].bufnr
    vim.cmd(buf and "topleft sbuffer " .. buf or "topleft new")
    api.nvim_win_close(win, true)
  end
end

---@param buf integer
---@param first integer
---@param last integer
---@param lines string[]
function M.write(buf, first, last, lines)
  local modifiable = vim.bo[buf].modifiable
  vim.bo[buf].modifiable = true
  api.nvim_buf_set_lines(buf, first, last, false, lines)
  vim.bo[buf].modifiable = modifiable
end

---@param buf integer
---@return string
function M.text(buf)
  return table.concat(api.nvim_buf_get_lines(buf, 0, -1, true), "\n")
end

return M
