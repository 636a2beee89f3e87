--- The inline popup beside a target: first its prompt, then its job's progress and result. There is one at a time.
local actions = require("codex-bridge.actions")
local buffers = require("codex-bridge.host.buffers")
local editing = require("codex-bridge.ui.editing")
local placement = require("codex-bridge.ui.placement")
local say = require("codex-bridge.ui.say")
local surface = require("codex-bridge.ui.surface")
local targets = require("codex-bridge.target")
local text = require("codex-bridge.ui.text")
local windows = require("codex-bridge.host.windows")

local api = vim.api

local MAX_TEXT_ROWS = 6

local M = {}

local namespace = api.nvim_create_namespace("codex-bridge.popup")
local group = api.nvim_create_augroup("codex-bridge.popup", {})
--- `{ server, source, first, last, title, id?, win, buf, is_prompt, unsent?, offered? }`
local open

--- `:quit` closes the window a moment before the popup hears of it.
local function is_showing(popup)
  return open == popup and surface.is_open(popup.win)
end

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

local function place(popup)
  if not surface.is_open(popup.source) then
    return remove(popup)
  elseif is_showing(popup) then
    placement.beside(popup, popup.is_prompt and MAX_TEXT_ROWS or math.huge)
  end
end

local function keep_draft(popup, draft)
  popup.draft = draft
  if popup.id then
    popup.server:request("inline/draft", { id = popup.id, text = draft })
  end
end

--- Closing never cancels a job, and never drops typed text unasked. Returns whether the popup is gone.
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

local function set_buffer(popup, buf)
  local old = popup.buf
  popup.buf = buf
  vim.wo[popup.win][0].winfixbuf = false
  api.nvim_win_set_buf(popup.win, buf)
  surface.dress(popup.win)
  api.nvim_buf_delete(old, { force = true })
  surface.map(buf, "n", "q <Esc>", "Close", M.close)
  surface.map_help(buf, "codex-bridge-inline")
end

local function draw_result(popup, view)
  local width, hints = api.nvim_win_get_width(popup.win), {}
  local offered = vim.tbl_filter(function(action)
    return action.name ~= "apply"
  end, actions.offered(popup.server, view))
  if view.state ~= "running" then
    local function review()
      actions.review(popup.server, view.id)
    end
    table.insert(offered, 1, { key = "v", label = view.state == "ready" and "review" or "view", run = review })
  end
  popup.offered = offered
  for _, action in ipairs(offered) do
    table.insert(hints, action.key .. " " .. action.label)
  end
  table.insert(hints, view.state == "running" and "Esc hide" or "Esc close")
  local prose = vim.tbl_map(function(section)
    return section.kind == "prose" and section.text or ""
  end, view.sections)
  local said = text.wrap(table.concat(prose, " "), width, MAX_TEXT_ROWS - 2)
  local rows = #said > 0 and said or text.wrap("› " .. view.prompt, width, 2)
  local first_hint = #rows
  surface.write(popup.buf, 0, -1, vim.list_extend(rows, text.fill(hints, " · ", width)))
  api.nvim_buf_set_extmark(popup.buf, namespace, first_hint, 0, { id = 1, end_row = #rows, hl_group = "CodexHint" })
  popup.title = view.status .. " · " .. view.place
  if view.location then
    popup.first, popup.last = view.location.start, view.location["end"]
  end
  place(popup)
end

local function refresh(popup)
  popup.server:request("history/view", { id = popup.id, view = "result" }, function(view)
    if is_showing(popup) and not popup.is_prompt and view.state ~= "draft" then
      draw_result(popup, view)
    end
  end, function()
    remove(popup)
  end)
end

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
  for keys, key in pairs({ ["v <CR>"] = "v", ["<C-c>"] = "<C-c>", d = "d", u = "u", r = "r", R = "R", p = "p", A = "A" }) do
    surface.map(buf, "n", keys, "See :help codex-bridge-inline", function()
      press(key)
    end)
  end
end

local show_prompt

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

local function submit(popup, prompt)
  vim.cmd.stopinsert()
  show_result(popup)
  surface.write(popup.buf, 0, -1, text.wrap("› " .. prompt, api.nvim_win_get_width(popup.win), 2))
  place(popup)
  send(popup, prompt)
end

function show_prompt(popup, draft)
  local buf = surface.buffer(popup.server, "codex-prompt", { editable = true, keep = true })
  popup.is_prompt = true
  set_buffer(popup, buf)
  editing.attach(popup.server, buf, "inline/prompts", function(prompt)
    submit(popup, prompt)
  end)
  surface.map(buf, { "n", "i" }, "<C-c>", "Close", M.close)
  surface.map(buf, "i", "<Esc>", "Close if empty", function()
    return surface.text(buf) == "" and "<Esc>q" or "<C-\\><C-n>"
  end, { expr = true, remap = true })
  editing.replace(buf, draft)
  place(popup)
  if api.nvim_get_current_win() == popup.win then
    vim.cmd("startinsert!")
  end
end

local function begin(server, first, last, title)
  local source = windows.source()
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

function M.about(server, card)
  start(server, card["end"], nil, function(chosen)
    chosen({ card = card.id })
  end)
end

--- Reopens a discussion. `options.prompt` asks for its prompt instead of its result, and may be the text for it.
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
      show_prompt(popup, view.draft ~= "" and view.draft or options.prompt ~= true and options.prompt or "")
      mark_target(popup, view)
    else
      show_result(popup)
      draw_result(popup, view)
    end
  end)
end

--- The discussion whose result the user is waiting for in its popup.
function M.foreground()
  return open and not open.is_prompt and api.nvim_get_current_win() == open.win and open.id or nil
end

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
