--- The inline popup beside a target: first its prompt, then its job's progress and result. There is one at a time.
local Page = require("codex-bridge.ui.page")
local actions = require("codex-bridge.actions")
local buffers = require("codex-bridge.host.buffers")
local editing = require("codex-bridge.ui.editing")
local keys = require("codex-bridge.keys")
local markdown = require("codex-bridge.markdown")
local placement = require("codex-bridge.ui.placement")
local say = require("codex-bridge.ui.say")
local surface = require("codex-bridge.ui.surface")
local targets = require("codex-bridge.target")
local text = require("codex-bridge.ui.text")
local windows = require("codex-bridge.host.windows")

local api = vim.api

local MAX_PROMPT_ROWS = 6
local MAX_RESULT_ROWS = 12
--- More than fills those rows.
local MAX_RENDERED_BYTES = 4096
--- The popup's border and hints, and a line of its target.
local OTHER_ROWS = 6

---@class codex.Popup
---@field server codex.Server
---@field source integer The window of its target
---@field source_buf integer
---@field first integer The target's lines, counted from 0
---@field last integer
---@field title string
---@field win integer
---@field buf integer
---@field id? string Its discussion, once the server has made that
---@field is_prompt? boolean
---@field draft? string
---@field unsent? string A prompt that waits for the discussion
---@field offered? codex.Action[]

local M = {}

local namespace = api.nvim_create_namespace("codex-bridge.popup")
local group = api.nvim_create_augroup("codex-bridge.popup", {})
---@type codex.Popup?
local open

--- `:quit` closes the window a moment before the popup hears of it.
---@param popup codex.Popup
---@return boolean
local function is_showing(popup)
  return open == popup and surface.is_open(popup.win)
end

---@param popup codex.Popup
local function remove(popup)
  if open == popup then
    open = nil
    api.nvim_clear_autocmds({ group = group })
    if api.nvim_get_current_win() == popup.win then
      vim.cmd.stopinsert()
    end
    surface.close(popup.win)
    pcall(api.nvim_buf_delete, popup.buf, { force = true })
    pcall(api.nvim_buf_clear_namespace, popup.source_buf, namespace, 0, -1)
  end
end

---@param popup codex.Popup
---@return nil
local function place(popup)
  if not surface.is_open(popup.source) then
    return remove(popup)
  elseif is_showing(popup) then
    placement.beside(popup, popup.is_prompt and MAX_PROMPT_ROWS or math.huge)
  end
end

---@param popup codex.Popup
---@param draft string
local function keep_draft(popup, draft)
  popup.draft = draft
  if popup.id then
    popup.server:request("inline/draft", { id = popup.id, text = draft })
  end
end

--- Closing never cancels a job, and never drops typed text unasked. Returns whether the popup is gone.
---@return boolean
function M.close()
  local popup = open
  if popup and popup.is_prompt then
    local draft = api.nvim_buf_is_valid(popup.buf) and surface.text(popup.buf) or ""
    local can_edit = surface.is_open(popup.win)
    local choice = not draft:find("%S") and 1
      or not can_edit and 3
      or vim.fn.confirm("This prompt has not been sent.", "&Delete\n&Edit\n&Save draft", 1)
    if choice == 0 or choice == 2 then
      api.nvim_set_current_win(popup.win)
      return false
    end
    keep_draft(popup, choice == 3 and draft or "")
  end
  if popup then
    remove(popup)
  end
  return true
end

---@param popup codex.Popup
---@param buf integer
local function set_buffer(popup, buf)
  local old = popup.buf
  popup.buf = buf
  vim.wo[popup.win][0].winfixbuf = false
  api.nvim_win_set_buf(popup.win, buf)
  surface.dress(popup.win)
  api.nvim_buf_delete(old, { force = true })
  keys.map(buf, "n", "close", M.close)
  keys.map_help(buf, "codex-bridge-inline")
end

--- The start of the answer, as much as fits. The whole of it is a key press away.
---@param view codex.TurnView
---@param width integer
---@param max_rows integer
---@return codex.Page
local function answer_page(view, width, max_rows)
  local said = {}
  for _, section in ipairs(view.sections) do
    said[#said + 1] = section.kind == "prose" and section.text or nil
  end
  local source = table.concat(said, "\n\n")
  local page = source:find("%S") and markdown.render(source:sub(1, MAX_RENDERED_BYTES), width) or Page.new()
  if #page.lines == 0 then
    page.lines = text.wrap("› " .. view.prompt, width, 2)
  end
  return page:shortened(max_rows, width)
end

---@param popup codex.Popup
---@param view codex.TurnView
local function draw_result(popup, view)
  local width, hints = api.nvim_win_get_width(popup.win), {}
  local offered = actions.offered(popup.server, view)
  if view.state ~= "running" then
    local function review()
      actions.review(popup.server, view.id)
    end
    table.insert(offered, 1, { key = "view", label = view.state == "ready" and "review" or "view", run = review })
  end
  popup.offered = offered
  for _, action in ipairs(offered) do
    table.insert(hints, { action.key, action.label })
  end
  table.insert(hints, { "close", view.state == "running" and "hide" or "close" })
  local room = surface.is_open(popup.source) and api.nvim_win_get_height(popup.source) - OTHER_ROWS or 0
  local page = answer_page(view, width, math.max(2, math.min(MAX_RESULT_ROWS, room)))
  page:add_text(table.concat(text.fill(keys.hint_list(hints), " · ", width), "\n"), "CodexHint")
  page:draw(popup.buf, namespace, 0, -1)
  popup.title = view.status .. " · " .. view.place
  if view.location then
    popup.first, popup.last = view.location.start, view.location["end"]
  end
  place(popup)
end

---@param popup codex.Popup
local function refresh(popup)
  popup.server:request("history/view", { id = popup.id, view = "result" }, function(view)
    if is_showing(popup) and not popup.is_prompt and view.state ~= "draft" then
      draw_result(popup, view)
    end
  end, function()
    remove(popup)
  end)
end

---@param popup codex.Popup
local function show_result(popup)
  local buf = surface.buffer(popup.server, "codex-result", { keep = true })
  popup.is_prompt, popup.offered = false, {}
  set_buffer(popup, buf)
  api.nvim_buf_clear_namespace(popup.source_buf, namespace, 0, -1)
  local function press(key)
    local action = vim.iter(popup.offered):find(function(candidate)
      return candidate.key == key
    end)
    if action then
      remove(popup)
      action.run()
    end
  end
  for _, key in ipairs({ "view", "cancel", "decline", "undo", "refine", "recheck", "pin", "hand_off" }) do
    keys.map(buf, "n", key, function()
      press(key)
    end)
  end
end

local show_prompt

---@param popup codex.Popup
---@param prompt string
local function send(popup, prompt)
  if not popup.id then
    popup.unsent = prompt
    return
  end
  popup.server:request("inline/ask", { id = popup.id, text = prompt }, function()
    refresh(popup)
  end, function(message)
    if is_showing(popup) then
      show_prompt(popup, prompt)
    else
      keep_draft(popup, prompt)
    end
    say.error(message)
  end)
end

---@param popup codex.Popup
---@param prompt string
local function submit(popup, prompt)
  vim.cmd.stopinsert()
  show_result(popup)
  surface.write(popup.buf, 0, -1, text.wrap("› " .. prompt, api.nvim_win_get_width(popup.win), 2))
  place(popup)
  send(popup, prompt)
end

---@param popup codex.Popup
---@param draft string
function show_prompt(popup, draft)
  local buf = surface.buffer(popup.server, "codex-prompt", { editable = true, keep = true })
  popup.is_prompt = true
  set_buffer(popup, buf)
  editing.attach(popup.server, buf, "inline/prompts", function(prompt)
    submit(popup, prompt)
  end)
  keys.map(buf, "ni", "cancel", M.close)
  keys.map_key(buf, "i", "<Esc>", function()
    return surface.text(buf) == "" and "<Esc><Cmd>lua require('codex-bridge.popup').close()<CR>" or "<C-\\><C-n>"
  end, { expr = true, desc = "Codex: close if empty" })
  editing.replace(buf, draft)
  place(popup)
  if api.nvim_get_current_win() == popup.win then
    vim.cmd("startinsert!")
  end
end

---@param server codex.Server
---@param first integer
---@param last integer
---@param title string
---@return codex.Popup
local function begin(server, first, last, title)
  local source = windows.source() --[[@as integer]]
  local popup = {
    server = server,
    source = source,
    source_buf = api.nvim_win_get_buf(source),
    first = first,
    last = last,
    title = title,
  }
  popup.buf = surface.buffer(server, "codex-prompt", { keep = true })
  popup.win = surface.window(
    popup.buf,
    true,
    surface.float({ relative = "win", win = source, row = 0, col = 0, width = placement.width(source), height = 1 })
  )
  open = popup
  api.nvim_create_autocmd({ "TextChanged", "TextChangedI", "WinResized", "VimResized" }, {
    group = group,
    callback = function()
      place(popup)
    end,
  })
  api.nvim_create_autocmd("WinLeave", {
    group = group,
    callback = vim.schedule_wrap(function()
      if open == popup and api.nvim_get_current_win() ~= popup.win then
        M.close()
      end
    end),
  })
  return popup
end

---@param popup codex.Popup
---@param view codex.TurnView
local function mark_target(popup, view)
  popup.first, popup.last = view.target.start, view.target["end"]
  popup.title = view.target.label
  if popup.is_prompt then
    api.nvim_buf_set_extmark(popup.source_buf, namespace, popup.first, 0, {
      id = 1,
      end_row = popup.last,
      sign_text = "▌",
      sign_hl_group = "CodexWorking",
      strict = false,
    })
  end
  place(popup)
end

--- The popup takes typing at once. `choose` supplies the engine's target when it is known.
---@param server codex.Server
---@param row integer
---@param prompt? string
---@param choose fun(chosen: fun(target: table))
local function start(server, row, prompt, choose)
  if not M.close() then
    return
  end
  local popup = begin(server, row, row, "Codex")
  show_prompt(popup, "")
  local function refused(message)
    local typed = popup.unsent or open == popup and surface.text(popup.buf) or ""
    remove(popup)
    if typed ~= "" then
      vim.fn.setreg('"', typed)
    end
    say.error(message .. (typed ~= "" and " Your prompt is in the unnamed register." or ""))
  end
  choose(function(target)
    server:request("inline/create", { target = target }, function(id)
      popup.id = id
      if popup.unsent then
        return send(popup, popup.unsent)
      elseif open ~= popup then
        return keep_draft(popup, popup.draft or "")
      end
      server:request("history/view", { id = id, view = "result" }, function(view)
        return open == popup and popup.is_prompt and mark_target(popup, view)
      end)
    end, refused)
  end)
  if prompt and open == popup then
    submit(popup, prompt)
  end
end

--- Opens a prompt about the selection, or else about what the cursor is in. With `prompt`, it sends that at once.
---@param server codex.Server
---@param selection? codex.Target|false
---@param prompt? string
---@return nil
function M.inline(server, selection, prompt)
  local win, buf = api.nvim_get_current_win(), api.nvim_get_current_buf()
  local path = buffers.path_of(buf)
  if not path or win ~= windows.source() then
    return say.error("Inline assist needs a buffer with a file name.")
  elseif selection == false then
    return say.error("A block selection cannot be a target. Use v or V.")
  end
  local file = { path = path, version = buffers.version(buf) }
  start(server, selection and selection["end"] or vim.fn.line(".") - 1, prompt, function(chosen)
    local function in_file(target)
      chosen(vim.tbl_extend("force", target, file))
    end
    if selection then
      in_file(selection)
    else
      targets.at_cursor(win, in_file)
    end
  end)
end

---@param server codex.Server
---@param card codex.Card
function M.about(server, card)
  start(server, card["end"], nil, function(chosen)
    chosen({ card = card.id })
  end)
end

--- Reopens a discussion. `options.prompt` asks for its prompt instead of its result, and may be the text for it.
---@param server codex.Server
---@param id string
---@param options { prompt?: string|boolean }
function M.open(server, id, options)
  server:request("history/view", { id = id, view = "result" }, function(view)
    if not view.target then
      return say.error("The source of this discussion is gone or ambiguous. Select it again.")
    elseif not M.close() then
      return
    end
    windows.jump(server, view.target)
    local popup = begin(server, view.target.start, view.target["end"], view.target.label)
    popup.id = view.discussion
    if options.prompt and view.state ~= "running" then
      local given = options.prompt
      show_prompt(popup, view.draft ~= "" and view.draft or type(given) == "string" and given or "")
      mark_target(popup, view)
    else
      show_result(popup)
      draw_result(popup, view)
    end
  end)
end

--- The discussion whose result the user is waiting for in its popup.
---@return string?
function M.foreground()
  return open and not open.is_prompt and api.nvim_get_current_win() == open.win and open.id or nil
end

---@param server codex.Server
---@param event codex.Event
function M.on_event(server, event)
  if open and open.server == server and not open.is_prompt then
    if event.type == "exit" then
      remove(open)
    elseif event.id == open.id then
      refresh(open)
    end
  end
end

return M
