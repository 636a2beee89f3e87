--- The scratch buffers and windows that every screen is made of.
local api = vim.api

local M = {}

local HIGHLIGHTS = {
  CodexCard = "DiagnosticInfo",
  CodexCurrentCard = "Special",
  CodexOutdated = "DiagnosticWarn",
  CodexWorking = "DiagnosticHint",
  CodexReady = "DiagnosticOk",
  CodexError = "DiagnosticError",
  CodexPrompt = "Title",
  CodexHeading = "Title",
  CodexHint = "Comment",
  CodexLink = "Underlined",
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
  smoothscroll = true,
  scrolloff = 0,
  winfixbuf = true,
}

function M.buffer(server, filetype, options)
  local buf = api.nvim_create_buf(false, true)
  vim.b[buf].codex_root = server.root
  vim.bo[buf].bufhidden = options.keep and "hide" or "wipe"
  vim.bo[buf].modifiable = options.editable == true
  -- Text from the model is never to be undone, and a prompt is never to be broken into lines.
  vim.bo[buf].undolevels = options.editable and vim.go.undolevels or -1
  vim.bo[buf].textwidth = 0
  vim.bo[buf].filetype = filetype
  return buf
end

function M.dress(win, options)
  for name, value in pairs(vim.tbl_extend("force", WINDOW_OPTIONS, options or {})) do
    vim.wo[win][0][name] = value
  end
end

function M.window(buf, enter, config, options)
  local win = api.nvim_open_win(buf, enter, config)
  M.dress(win, options)
  return win
end

function M.float(config)
  local border = vim.o.winborder
  return vim.tbl_extend(
    "keep",
    config,
    { style = "minimal", border = (border == "" or border == "none") and "rounded" or nil }
  )
end

function M.is_open(win)
  return win ~= nil and api.nvim_win_is_valid(win)
end

function M.close(win)
  if M.is_open(win) and not pcall(api.nvim_win_close, win, true) then
    -- It is the last window.
    vim.cmd("topleft new")
    api.nvim_win_close(win, true)
  end
end

function M.write(buf, first, last, lines)
  local modifiable = vim.bo[buf].modifiable
  vim.bo[buf].modifiable = true
  api.nvim_buf_set_lines(buf, first, last, false, lines)
  vim.bo[buf].modifiable = modifiable
end

function M.text(buf)
  return table.concat(api.nvim_buf_get_lines(buf, 0, -1, true), "\n")
end

--- `keys` has spaces between its alternatives.
function M.map(buf, modes, keys, description, action, options)
  for key in keys:gmatch("%S+") do
    vim.keymap.set(
      modes,
      key,
      action,
      vim.tbl_extend("force", { buffer = buf, nowait = true, desc = description }, options or {})
    )
  end
end

function M.map_help(buf, tag)
  M.map(buf, "n", "g?", "Help", function()
    vim.cmd.help(tag)
  end)
end

return M
