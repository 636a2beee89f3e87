--- The keys of the plugin's own buffers, by name. The `keymaps` option and a user's FileType mappings outrank them.
local config = require("codex-bridge.config")

local M = {}

--- Spaces separate a name's alternatives.
M.DEFAULTS = {
  help = "g?",
  close = "q <Esc>",
  open = "<CR> <2-LeftMouse>",
  switch = "<Tab> <S-Tab>",
  cancel = "<C-c>",
  -- Prompts
  send = "<CR> <C-CR>",
  new_line = "<C-j> <S-CR> <M-CR>",
  older_prompt = "<C-p>",
  newer_prompt = "<C-n>",
  search_prompts = "<M-r>",
  queue = "<M-q>",
  -- The pane
  hide = "q",
  model = "<M-m>",
  plan = "<M-p>",
  conversations = "<M-c>",
  write = "i a",
  next_prompt = "]p",
  previous_prompt = "[p",
  next_link = "]l",
  previous_link = "[l",
  copy_answer = "gy",
  copy_prompt = "gp",
  copy_all = "gY",
  reuse = "r",
  resend = "R",
  review_turn = "gr",
  undo_turn = "U",
  quickfix = "gq",
  menu = "m",
  -- Results
  view = "v <CR>",
  apply = "a",
  decline = "d",
  undo = "u",
  refine = "r",
  recheck = "R",
  pin = "p",
  hand_off = "A",
  -- The review
  accept_hunk = "ga",
  reject_hunk = "gd",
  keep_this_side = "dp",
  take_other_side = "do",
  accept_all = "gA",
  reject_all = "gD",
  explain = "K",
  next_change = "]c",
  previous_change = "[c",
  next_file = "]f",
  previous_file = "[f",
  -- Cards
  previous_card = "<",
  next_card = ">",
  choose_card = "c",
  ask = "i",
  dismiss = "x",
  resolve = "d",
  -- The history
  source = "o",
  expand = "l",
  collapse = "h",
  next_view = "v",
  scope = "w",
  search = "/",
  forget = "D",
  scroll_down = "<C-d> <PageDown>",
  scroll_up = "<C-u> <PageUp>",
}

---@param name string
---@return string[]
function M.of(name)
  local chosen = config.options.keymaps[name]
  if chosen == nil then
    return vim.split(M.DEFAULTS[name], " ")
  end
  return type(chosen) == "table" and chosen or chosen and { chosen } or {}
end

--- The name's first key, as a hint shows it.
---@param name string
---@return string?
function M.label(name)
  local key = M.of(name)[1]
  return key == "<CR>" and "⏎" or key and (key:gsub("^<(.+)>$", "%1"))
end

--- Each hint is a key's name and its words. A key that is turned off is left out.
---@param hints [string, string][]
---@return string[]
function M.hint_list(hints)
  local shown = {}
  for _, hint in ipairs(hints) do
    local label = M.label(hint[1])
    shown[#shown + 1] = label and label .. " " .. hint[2]
  end
  return shown
end

---@param hints [string, string][]
---@return string
function M.hints(hints)
  return table.concat(M.hint_list(hints), " · ")
end

--- Call it once the buffer has its filetype, and before it has any of our keys.
---@param buf integer
function M.note_users_own(buf)
  local own = {}
  for _, mode in ipairs({ "n", "i", "x" }) do
    for _, mapping in ipairs(vim.api.nvim_buf_get_keymap(buf, mode)) do
      own[mode .. vim.fn.keytrans(vim.keycode(mapping.lhs or ""))] = true
    end
  end
  vim.b[buf].codex_own_keys = own
end

--- Maps a literal key, unless the user has mapped it in this buffer.
---@param buf integer
---@param modes string One letter for each
---@param key string
---@param action string|function
---@param options? vim.keymap.set.Opts
function M.map_key(buf, modes, key, action, options)
  local own = vim.b[buf].codex_own_keys or {}
  for mode in modes:gmatch(".") do
    if not own[mode .. vim.fn.keytrans(vim.keycode(key))] then
      vim.keymap.set(mode, key, action, vim.tbl_extend("force", { buffer = buf, nowait = true }, options or {}))
    end
  end
end

---@param buf integer
---@param modes string One letter for each
---@param name string
---@param action string|function
---@param options? vim.keymap.set.Opts
function M.map(buf, modes, name, action, options)
  options = vim.tbl_extend("force", { desc = "Codex: " .. name:gsub("_", " ") }, options or {})
  for _, key in ipairs(M.of(name)) do
    -- In Insert mode, a key that types a character must go on doing so.
    local types = vim.fn.strchars(key) == 1 and modes ~= "i"
    M.map_key(buf, types and modes:gsub("i", "") or modes, key, action, options)
  end
end

---@param buf integer
---@param tag string
function M.map_help(buf, tag)
  M.map(buf, "n", "help", function()
    vim.cmd.help(tag)
  end)
end

return M
