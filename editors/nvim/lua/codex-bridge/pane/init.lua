--- The conversation pane: a transcript above a composer, one for each workspace.
local Transcript = require("codex-bridge.pane.transcript")
local config = require("codex-bridge.config")
local editing = require("codex-bridge.ui.editing")
local picker = require("codex-bridge.ui.picker")
local placement = require("codex-bridge.ui.placement")
local say = require("codex-bridge.ui.say")
local surface = require("codex-bridge.ui.surface")
local text = require("codex-bridge.ui.text")

local api = vim.api

local WIDE_COLUMNS = 100
local WINBAR_ROWS = 1
local MIN_COMPOSER_ROWS = 3
local MAX_COMPOSER_SHARE = 0.7

local M = {}

local Pane = {}
Pane.__index = Pane

local panes = {}

local function describe(choice)
  return choice.model .. (choice.effort and " " .. choice.effort or "")
end

function Pane:is_visible()
  return surface.is_open(self.transcript_win) and surface.is_open(self.composer_win)
end

function Pane:draw_bars()
  local status = self.status
  if not self:is_visible() or status.phase == "idle" then
    self.clock:stop()
  end
  if not self:is_visible() then
    return
  end
  local model = (status.current and describe(status.current) or "")
    .. (status.next and " → " .. describe(status.next) or "")
  local line = status.error and "✗ " .. status.error or "⏎ send · C-j new line · Tab transcript"
  if status.phase == "restoring" then
    line = text.spinner() .. " Restoring the conversation. Sending is off."
  elseif status.phase == "running" then
    local seconds, microseconds = vim.uv.gettimeofday()
    local elapsed = text.duration(math.max(0, seconds * 1000 + microseconds / 1000 - status.startedAt))
    local room = api.nvim_win_get_width(self.composer_win) - #elapsed - 18
    line = ("%s %s · %s · C-c stop"):format(text.spinner(), text.fit(status.operation, math.max(8, room)), elapsed)
  end
  local header = " Codex  %@v:lua.require'codex-bridge.pane'.pick_model@" .. text.literal(model) .. "%X%<"
  vim.wo[self.transcript_win][0].winbar = header
  vim.wo[self.composer_win][0].winbar = " " .. text.literal(line) .. "%<"
end

function Pane:fit_composer()
  if self:is_visible() then
    local room = vim.fn.winheight(self.transcript_win) + vim.fn.winheight(self.composer_win)
    local wanted = math.max(MIN_COMPOSER_ROWS, api.nvim_win_text_height(self.composer_win, {}).all)
    api.nvim_win_set_height(
      self.composer_win,
      math.max(1, math.min(wanted, math.floor(room * MAX_COMPOSER_SHARE))) + WINBAR_ROWS
    )
    placement.show_all(self.composer_win)
  end
end

--- The transcript ends in an empty line. While the cursor is on that, the window follows the output.
function Pane:is_following()
  if not self:is_visible() then
    return not self.view
  end
  local is_selecting = api.nvim_get_current_win() == self.transcript_win and vim.fn.mode():find("^[vV\22]")
  return not is_selecting and vim.fn.line(".", self.transcript_win) == vim.fn.line("$", self.transcript_win)
end

--- A window that has grown would otherwise show blank rows below the latest output.
function Pane:fill_window()
  if self:is_visible() and self:is_following() then
    api.nvim_win_call(self.transcript_win, function()
      vim.cmd("normal! zb")
    end)
  end
end

function Pane:follow()
  self.view = nil
  if self:is_visible() then
    api.nvim_win_set_cursor(self.transcript_win, { api.nvim_buf_line_count(self.transcript.buf), 0 })
  end
end

function Pane:hide()
  if surface.is_open(self.transcript_win) then
    local is_at_end = api.nvim_win_get_cursor(self.transcript_win)[1] == api.nvim_buf_line_count(self.transcript.buf)
    self.view = not is_at_end and api.nvim_win_call(self.transcript_win, vim.fn.winsaveview) or nil
  end
  local wins = { self.composer_win, self.transcript_win }
  self.transcript_win, self.composer_win = nil, nil
  vim.iter(wins):each(surface.close)
end

function Pane:with_models(on_models, on_error)
  if self.models then
    return on_models(self.models)
  end
  self.server:request("conversation/models", {}, function(models)
    self.models = models
    on_models(models)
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

function Pane:show()
  self:connect()
  if self:is_visible() and api.nvim_win_get_tabpage(self.transcript_win) == api.nvim_get_current_tabpage() then
    return
  end
  self:hide()
  local width = math.min(config.options.pane_width, math.floor(vim.o.columns / 2))
  local place = vim.o.columns >= WIDE_COLUMNS and { split = "right", width = width }
    or { split = "below", height = math.floor(vim.o.lines * 0.6) }
  local reading = { conceallevel = 2, concealcursor = "nc", winfixwidth = true, fillchars = "eob: ", statusline = " " }
  self.transcript_win =
    surface.window(self.transcript.buf, false, vim.tbl_extend("force", place, { win = -1 }), reading)
  local below = { split = "below", win = self.transcript_win, height = MIN_COMPOSER_ROWS }
  local writing = {
    winfixheight = true,
    winfixwidth = true,
    fillchars = "eob: ",
    statusline = " C-p recall · M-r search · M-m model%<",
  }
  self.composer_win = surface.window(self.composer, false, below, writing)
  vim.cmd(vim.o.equalalways and "horizontal wincmd =" or "")
  local shown = self.transcript_win
  api.nvim_create_autocmd("WinClosed", {
    pattern = { tostring(self.transcript_win), tostring(self.composer_win) },
    once = true,
    callback = vim.schedule_wrap(function()
      return self.transcript_win == shown and self:hide()
    end),
  })
  self:set_status(self.status)
  self:fit_composer()
  if self.view then
    api.nvim_win_call(self.transcript_win, function()
      vim.fn.winrestview(self.view)
    end)
  else
    self:follow()
  end
end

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
function Pane:offer_draft(draft)
  self:focus_composer(false)
  local existing = surface.text(self.composer)
  vim.cmd.redraw()
  if
    not existing:find("%S")
    or existing == draft
    or vim.fn.confirm("Replace the unsent draft?", "&Replace\n&Keep", 2) == 1
  then
    editing.replace(self.composer, draft, { 1, 0 })
    self:fit_composer()
  end
end

function Pane:send(prompt)
  self:connect()
  self:follow()
  self.server:request("conversation/send", { text = prompt }, nil, function(message)
    local typed = surface.text(self.composer)
    editing.replace(self.composer, typed == "" and prompt or prompt .. "\n" .. typed)
    say.error(message)
  end)
end

function Pane:set_status(status)
  self.status = status
  if status.phase ~= "idle" and not self.clock:is_active() then
    self.clock:start(
      text.FRAME_MS,
      text.FRAME_MS,
      vim.schedule_wrap(function()
        self:draw_bars()
      end)
    )
  end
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

function Pane:map_keys()
  local function map(buf, modes, keys, description, run)
    surface.map(buf, modes, keys, description, function()
      run(self)
    end)
  end
  for _, buf in ipairs({ self.transcript.buf, self.composer }) do
    map(buf, "n", "q", "Hide the pane", Pane.hide)
    map(buf, { "n", "i" }, "<M-m>", "Choose the model", require("codex-bridge.pane.models").pick)
    map(buf, { "n", "i" }, "<C-c>", "Interrupt the turn", function()
      self.server:request("conversation/interrupt", {})
    end)
    surface.map_help(buf, "codex-bridge-pane")
  end
  map(self.composer, { "n", "i" }, "<M-r>", "Search earlier prompts", Pane.search_prompts)
  map(self.composer, { "n", "i" }, "<Tab> <S-Tab>", "Go to the transcript", function()
    self.was_inserting, self.resumes_before_end = vim.fn.mode() == "i", vim.fn.col(".") < vim.fn.col("$")
    local reading = api.nvim_win_get_cursor(self.transcript_win)
    vim.cmd.stopinsert()
    api.nvim_set_current_win(self.transcript_win)
    -- Leaving Insert mode moves the cursor one to the left.
    api.nvim_win_set_cursor(0, { reading[1], reading[2] + (self.was_inserting and 1 or 0) })
  end)
  map(self.transcript.buf, "n", "<Tab> <S-Tab>", "Go to the composer", function()
    self:focus_composer(self.was_inserting)
  end)
  self.recall = editing.attach(self.server, self.composer, "conversation/prompts", function(prompt)
    if self.status.phase == "restoring" then
      return say.quietly("The conversation is still being restored.")
    end
    editing.replace(self.composer, "")
    self:fit_composer()
    self:send(prompt)
  end)
  require("codex-bridge.pane.reading").attach(self)
end

function M.of(server)
  local pane = panes[server]
  if pane and api.nvim_buf_is_loaded(pane.composer) and api.nvim_buf_is_loaded(pane.transcript.buf) then
    return pane
  elseif pane then
    pane:hide()
  end
  pane = setmetatable(
    { server = server, status = { phase = "idle" }, clock = vim.uv.new_timer(), transcript = Transcript.new(server) },
    Pane
  )
  pane.composer = surface.buffer(server, "codex-composer", { editable = true, keep = true })
  panes[server] = pane
  pane:map_keys()
  api.nvim_create_autocmd({ "TextChanged", "TextChangedI" }, {
    buffer = pane.composer,
    callback = function()
      pane:fit_composer()
    end,
  })
  return pane
end

api.nvim_create_autocmd("WinResized", {
  group = api.nvim_create_augroup("codex-bridge.pane", {}),
  callback = function()
    for _, pane in pairs(panes) do
      pane:fit_composer()
      pane:fill_window()
    end
  end,
})

function M.offer_draft(server, draft)
  M.of(server):offer_draft(draft)
end

function M.pick_model()
  local pane = M.of(require("codex-bridge.workspaces").current())
  pane:connect()
  require("codex-bridge.pane.models").pick(pane)
end

function M.on_event(server, event)
  local pane = panes[server]
  if not pane or not api.nvim_buf_is_loaded(pane.transcript.buf) then
    return
  elseif event.type == "exit" then
    pane.is_connected, pane.models = false, nil
    pane:set_status({ phase = "idle", error = "The server stopped. Sending starts it again." })
  elseif event.type == "status" then
    pane:set_status(event.status)
  else
    pane.transcript:on_event(event, function(draw)
      local is_following = pane:is_following()
      draw()
      return is_following and pane:follow()
    end)
  end
end

return M
