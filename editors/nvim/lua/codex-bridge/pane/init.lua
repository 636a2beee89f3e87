--- The conversation pane: a transcript above a composer, one for each workspace.
local Transcript = require("codex-bridge.pane.transcript")
local bars = require("codex-bridge.pane.bars")
local completion = require("codex-bridge.pane.completion")
local config = require("codex-bridge.config")
local conversations = require("codex-bridge.pane.conversations")
local editing = require("codex-bridge.ui.editing")
local keys = require("codex-bridge.keys")
local manners = require("codex-bridge.pane.manners")
local mentions = require("codex-bridge.pane.mentions")
local models = require("codex-bridge.pane.models")
local picker = require("codex-bridge.ui.picker")
local placement = require("codex-bridge.ui.placement")
local questions = require("codex-bridge.pane.questions")
local reading = require("codex-bridge.pane.reading")
local say = require("codex-bridge.ui.say")
local surface = require("codex-bridge.ui.surface")
local text = require("codex-bridge.ui.text")

local api = vim.api

local WIDE_COLUMNS = 100
local TALL_ROWS = 30
local WINBAR_ROWS = 1
local MIN_COMPOSER_ROWS = 3
local MAX_COMPOSER_SHARE = 0.7
local STACKED_SHARE = 0.65

local M = {}

---@class codex.Pane
---@field server codex.Server
---@field status codex.Status
---@field transcript codex.Transcript
---@field composer integer
---@field transcript_win? integer
---@field composer_win? integer
---@field waiting? { id: string, path: string } The edit that waits for review
---@field filling? codex.Filling
---@field asked? table What the end of the transcript shows
---@field was_inserting? boolean
---@field models? table[]
---@field is_connected? boolean
---@field private clock uv.uv_timer_t
---@field private view? vim.fn.winsaveview.ret Where the user was reading, while the pane is hidden
---@field private resumes_before_end? boolean
---@field private recall fun(prompt: string)
local Pane = {}
Pane.__index = Pane

---@type table<codex.Server, codex.Pane>
local panes = {}

---@return boolean
function Pane:is_visible()
  return surface.is_open(self.transcript_win) and surface.is_open(self.composer_win)
end

---@return boolean
function Pane:is_in_this_tab()
  return self:is_visible() and api.nvim_win_get_tabpage(self.transcript_win) == api.nvim_get_current_tabpage()
end

---@return boolean
function Pane:is_waiting()
  return self.waiting ~= nil or #(self.status.questions or {}) > 0
end

function Pane:draw_bars()
  if not self:is_visible() or self.status.phase == "idle" then
    self.clock:stop()
  end
  if self:is_visible() then
    local composer = vim.wo[self.composer_win][0]
    vim.wo[self.transcript_win][0].winbar = bars.header(self.status)
    local places = { [self.composer_win] = "composer", [self.transcript_win] = "transcript" }
    local waiting_in = self:is_waiting() and (places[api.nvim_get_current_win()] or "elsewhere") or nil
    composer.winbar = bars.progress(self.status, waiting_in, api.nvim_win_get_width(self.composer_win))
    composer.statusline = bars.composer_hints(self.status)
  end
end

function Pane:fit_composer()
  if self:is_visible() then
    local room = vim.fn.winheight(self.transcript_win) + vim.fn.winheight(self.composer_win)
    local least = vim.o.lines >= TALL_ROWS and MIN_COMPOSER_ROWS or 1
    local wanted = math.max(least, api.nvim_win_text_height(self.composer_win, {}).all)
    local height = math.max(1, math.min(wanted, math.floor(room * MAX_COMPOSER_SHARE)))
    api.nvim_win_set_height(self.composer_win, height + WINBAR_ROWS)
    placement.show_all(self.composer_win)
  end
end

--- The transcript ends in an empty line. While the cursor is on that, the window follows the output.
---@return boolean
function Pane:is_following()
  if not self:is_visible() then
    return not self.view
  end
  local is_selecting = api.nvim_get_current_win() == self.transcript_win and vim.fn.mode():find("^[vV\22]")
  return not is_selecting and vim.fn.line(".", self.transcript_win) == vim.fn.line("$", self.transcript_win)
end

function Pane:follow()
  self.view = nil
  if self:is_visible() and api.nvim_win_get_buf(self.transcript_win) == self.transcript.buf then
    placement.show_end(self.transcript_win)
  end
end

function Pane:on_resize()
  self:fit_composer()
  if self:is_visible() then
    self.transcript:set_width(api.nvim_win_get_width(self.transcript_win))
    return self:is_following() and self:follow()
  end
end

function Pane:hide()
  if surface.is_open(self.transcript_win) then
    local is_at_end = api.nvim_win_get_cursor(self.transcript_win)[1] == api.nvim_buf_line_count(self.transcript.buf)
    self.view = not is_at_end and api.nvim_win_call(self.transcript_win, vim.fn.winsaveview) or nil
  end
  local wins = { self.composer_win, self.transcript_win }
  if api.nvim_get_current_win() == self.composer_win then
    vim.cmd.stopinsert()
  end
  self.transcript_win, self.composer_win = nil, nil
  vim.iter(wins):each(surface.close)
end

---@param on_models fun(models: table[])
---@param on_error fun(message: string)
---@return nil
function Pane:with_models(on_models, on_error)
  if self.models then
    return on_models(self.models)
  end
  self.server:request("conversation/models", {}, function(listed)
    self.models = listed
    on_models(listed)
  end, on_error)
end

--- Has the server send the transcript and status, once for each run of the server.
function Pane:connect()
  if not self.is_connected then
    self.is_connected = true
    self.server:request("conversation/open", {}, nil, function(message)
      self.is_connected = false
      self:set_status({ phase = "idle", error = message })
      say.error(message)
    end)
    self:with_models(function() end, function() end)
  end
end

---@return vim.api.keyset.win_config
local function place()
  local side = config.options.pane_side
  if (side == "left" or side == "right") and vim.o.columns >= WIDE_COLUMNS then
    return { win = -1, split = side, width = math.min(config.options.pane_width, math.floor(vim.o.columns / 2)) }
  end
  return { win = -1, split = side == "above" and side or "below", height = math.floor(vim.o.lines * STACKED_SHARE) }
end

function Pane:show()
  self:connect()
  if self:is_in_this_tab() then
    return
  end
  self:hide()
  local shared = { winfixwidth = true, winfixbuf = false, fillchars = "eob: ", statusline = " " }
  self.transcript_win = surface.window(self.transcript.buf, false, place(), shared)
  local below = { split = "below", win = self.transcript_win, height = MIN_COMPOSER_ROWS }
  self.composer_win =
    surface.window(self.composer, false, below, vim.tbl_extend("force", shared, { winfixheight = true }))
  vim.cmd(vim.o.equalalways and "horizontal wincmd =" or "")
  local shown = self.transcript_win --[[@as integer]]
  api.nvim_create_autocmd("WinClosed", {
    pattern = { tostring(self.transcript_win), tostring(self.composer_win) },
    once = true,
    callback = vim.schedule_wrap(function()
      return self.transcript_win == shown and self:hide()
    end),
  })
  self:set_status(self.status)
  self:fit_composer()
  self.transcript:set_width(api.nvim_win_get_width(shown))
  if self.view then
    api.nvim_win_call(shown, function()
      vim.fn.winrestview(self.view --[[@as vim.fn.winrestview.dict]])
    end)
  else
    self:follow()
  end
end

---@param insert? boolean
---@return nil
function Pane:focus_composer(insert)
  self:show()
  api.nvim_set_current_win(self.composer_win)
  if not insert then
    return vim.cmd.stopinsert()
  end
  local at_end = vim.fn.charcol(".") >= vim.fn.charcol("$") - 1 and not self.resumes_before_end
  self.resumes_before_end = nil
  vim.cmd(at_end and "startinsert!" or "startinsert")
end

--- Loads text for the user to look over. Replacing a draft needs their consent, and `u` brings it back.
---@param draft string
function Pane:offer_draft(draft)
  self:focus_composer(false)
  local existing = surface.text(self.composer)
  vim.cmd.redraw()
  local is_free = not existing:find("%S") or existing == draft
  if is_free or vim.fn.confirm("Replace the unsent draft?", "&Replace\n&Keep", 2) == 1 then
    editing.replace(self.composer, draft, { 1, 0 })
    self:fit_composer()
  end
end

---@param word string
function Pane:add_to_draft(word)
  local draft = surface.text(self.composer)
  editing.replace(self.composer, draft .. (draft:find("%S$") and " " or "") .. word .. " ")
  self:focus_composer(false)
  api.nvim_win_set_cursor(0, { vim.fn.line("$"), 0 })
  vim.cmd("startinsert!")
end

---@param prompt string
---@param queues? boolean Whether it waits for a running turn to end, rather than steering it
---@return nil
function Pane:send(prompt, queues)
  ---@param message string
  local function refused(message)
    local typed = surface.text(self.composer)
    editing.replace(self.composer, typed == "" and prompt or prompt .. "\n" .. typed)
    say.error(message)
  end
  local ok, attachments = pcall(mentions.attachments, self.server, prompt)
  if not ok then
    return refused(tostring(attachments))
  end
  self:connect()
  self:follow()
  self.server:request(
    "conversation/send",
    { text = prompt, attachments = attachments, steer = not queues },
    nil,
    refused
  )
end

---@param status codex.Status
function Pane:set_status(status)
  self.status = status
  if status.phase ~= "idle" and not self.clock:is_active() then
    local function tick()
      self:draw_bars()
    end
    self.clock:start(text.FRAME_MS, text.FRAME_MS, vim.schedule_wrap(tick))
  end
  questions.draw(self)
  self:draw_bars()
end

function Pane:search_prompts()
  local supply = picker.open(self.server, "Search prompts", function(item)
    self.recall(item.label)
    self:fit_composer()
  end)
  self.server:request("conversation/prompts", {}, function(prompts)
    supply(vim.tbl_map(function(prompt)
      return { label = prompt }
    end, prompts))
  end)
end

---@param settings { shell?: boolean, planning?: boolean }
function Pane:configure(settings)
  self:connect()
  self.server:request("conversation/configure", settings)
end

---@private
---@param prompt string
---@param queues? boolean
---@return nil
function Pane:send_draft(prompt, queues)
  if self.status.phase == "restoring" then
    return say.quietly("The conversation is still being restored.")
  elseif prompt:find("%S") then
    editing.replace(self.composer, "")
    self:fit_composer()
    self:send(prompt, queues)
  end
end

---@private
function Pane:focus_transcript()
  if editing.give_to_menu("<C-n>") then
    return
  end
  self.was_inserting, self.resumes_before_end = vim.fn.mode() == "i", vim.fn.col(".") < vim.fn.col("$")
  local cursor = api.nvim_win_get_cursor(self.transcript_win)
  vim.cmd.stopinsert()
  api.nvim_set_current_win(self.transcript_win)
  -- Leaving Insert mode moves the cursor one to the left.
  api.nvim_win_set_cursor(0, { cursor[1], cursor[2] + (self.was_inserting and 1 or 0) })
end

function Pane:map_keys()
  ---@param buf integer
  ---@param modes string
  ---@param name string
  ---@param run fun(pane: codex.Pane)
  local function map(buf, modes, name, run)
    keys.map(buf, modes, name, function()
      run(self)
    end)
  end
  for _, buf in ipairs({ self.transcript.buf, self.composer }) do
    map(buf, "n", "hide", Pane.hide)
    map(buf, "ni", "model", models.pick)
    map(buf, "ni", "conversations", conversations.pick)
    map(buf, "ni", "plan", function()
      self:configure({ planning = not self.status.planning })
    end)
    map(buf, "ni", "cancel", function()
      self.server:request("conversation/interrupt", {})
    end)
    keys.map_help(buf, "codex-bridge-pane")
  end
  map(self.composer, "ni", "search_prompts", Pane.search_prompts)
  map(self.composer, "ni", "switch", Pane.focus_transcript)
  map(self.composer, "ni", "queue", function()
    if not editing.retry_without_menu("queue") then
      self:send_draft(surface.text(self.composer), true)
    end
  end)
  map(self.transcript.buf, "n", "switch", function()
    self:focus_composer(self.was_inserting)
  end)
  self.recall = editing.attach(self.server, self.composer, "conversation/prompts", function(prompt)
    self:send_draft(prompt)
  end)
  reading.attach(self)
  questions.attach(self)
end

---@param server codex.Server
---@return codex.Pane
function M.of(server)
  local pane = panes[server]
  if pane and api.nvim_buf_is_loaded(pane.composer) and api.nvim_buf_is_loaded(pane.transcript.buf) then
    return pane
  elseif pane then
    pane:hide()
  end
  pane = setmetatable({ server = server, status = { phase = "idle" }, clock = vim.uv.new_timer() }, Pane)
  pane.transcript = Transcript.new(server, reading.row_actions(pane), function(draw)
    local is_following = pane:is_following()
    draw()
    return is_following and pane:follow()
  end)
  pane.composer = surface.buffer(server, "codex-composer", { editable = true, keep = true })
  panes[server] = pane
  manners.name_buffers(pane, function(draft)
    M.of(server):offer_draft(draft)
  end)
  pane:map_keys()
  completion.attach(server, pane.composer)
  api.nvim_create_autocmd({ "TextChanged", "TextChangedI" }, {
    buffer = pane.composer,
    callback = function()
      pane:fit_composer()
    end,
  })
  return pane
end

local group = api.nvim_create_augroup("codex-bridge.pane", {})
api.nvim_create_autocmd("WinResized", {
  group = group,
  callback = function()
    vim.iter(vim.tbl_values(panes)):each(Pane.on_resize)
  end,
})
manners.attach(panes, group)

function M.pick_model()
  local pane = M.of(require("codex-bridge.workspaces").current())
  pane:connect()
  models.pick(pane)
end

---@param server codex.Server
---@param event codex.Event
function M.on_event(server, event)
  local pane = panes[server]
  if not pane or not api.nvim_buf_is_loaded(pane.transcript.buf) then
    return
  end
  local was_waiting = pane:is_waiting()
  if event.type == "exit" then
    pane.is_connected, pane.models, pane.waiting = false, nil, nil
    pane:set_status({ phase = "idle", error = "The server stopped. Sending starts it again." })
  elseif event.type == "status" then
    pane:set_status(event.status)
  elseif event.type == "review" then
    pane.waiting = event.waiting
    pane:set_status(pane.status)
  else
    pane.transcript:on_event(event)
  end
  if pane:is_waiting() and not was_waiting and not pane:is_in_this_tab() then
    say.error(pane.waiting and "An edit waits for :Codex review" or "A question waits for :Codex answer")
  end
end

return M
