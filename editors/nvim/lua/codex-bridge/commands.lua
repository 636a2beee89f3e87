--- The subcommands of `:Codex`.
local annotations = require("codex-bridge.annotations")
local config = require("codex-bridge.config")
local conversations = require("codex-bridge.pane.conversations")
local history = require("codex-bridge.history")
local login = require("codex-bridge.login")
local mentions = require("codex-bridge.pane.mentions")
local notice = require("codex-bridge.ui.notice")
local panes = require("codex-bridge.pane")
local popup = require("codex-bridge.popup")
local questions = require("codex-bridge.pane.questions")
local quickfix = require("codex-bridge.quickfix")
local review = require("codex-bridge.review")
local say = require("codex-bridge.ui.say")
local target = require("codex-bridge.target")
local turns = require("codex-bridge.pane.turns")
local windows = require("codex-bridge.host.windows")
local workspaces = require("codex-bridge.workspaces")

--- `rest` is the text after the command's name, if there is any.
---@alias codex.Command fun(server: codex.Server, rest: string?, invocation: codex.Invocation): any

local M = {}

---@param method string
---@return codex.Command
local function conversation(method)
  return function(server)
    panes.of(server):connect()
    server:request("conversation/" .. method, {})
  end
end

--- Turns a setting on or off, or else to its opposite.
---@param setting "shell"|"planning"
---@return codex.Command
local function switch(setting)
  return function(server, state)
    local pane = panes.of(server)
    local now = pane.status[setting]
    if now == nil then
      now = config.options[setting]
    end
    pane:show()
    pane:configure({ [setting] = state == "on" or (state ~= "off" and not now) })
  end
end

---@param server codex.Server
---@param path string
---@return string
local function mention_of(server, path)
  return mentions.of_file(vim.fs.relpath(server.root, path) or path)
end

---@param typed string
---@return string
local function path_from(typed)
  return vim.fs.abspath((typed:gsub("\\ ", " ")))
end

---@type table<string, codex.Command>
local COMMANDS = {
  inline = function(server, prompt, invocation)
    popup.inline(server, target.selected(invocation), prompt)
  end,
  prompt = function(server, prompt, invocation)
    local selection = target.selected(invocation)
    if selection then
      windows.hold_selection(vim.api.nvim_get_current_win(), selection.range)
    end
    if not prompt then
      return panes.of(server):focus_composer(true)
    end
    panes.of(server):show()
    panes.of(server):send(prompt)
  end,
  attach = function(server, what, invocation)
    local selection, path = target.selected(invocation), require("codex-bridge.host.buffers").path_of(0)
    local mention = vim.bo.buftype == "terminal" and "@terminal" or vim.bo.buftype == "quickfix" and "@quickfix"
    if what and mentions.NAMED[what] then
      mention = "@" .. what
    elseif what and vim.fn.filereadable(path_from(what)) == 0 then
      return say.error(("There is no file %s."):format(what))
    elseif what or path then
      local lines = not what and selection and (":%d-%d"):format(selection.start + 1, selection["end"] + 1) or ""
      mention = mention_of(server, what and path_from(what) or path --[[@as string]]) .. lines
    end
    panes.of(server):add_to_draft(mention or "@buffer")
  end,
  pane = function(server)
    panes.of(server):focus_composer(false)
  end,
  toggle = function(server)
    local pane = panes.of(server)
    return pane:is_in_this_tab() and (pane:hide() or true) or pane:focus_composer(true)
  end,
  hide = function(server)
    panes.of(server):hide()
  end,
  interrupt = conversation("interrupt"),
  clear = conversation("clear"),
  new = function(server)
    panes.of(server):focus_composer(true)
    server:request("conversation/startNew", {})
  end,
  conversations = function(server)
    conversations.pick(panes.of(server))
  end,
  answer = function(server, number)
    questions.answer(panes.of(server), tonumber(number))
  end,
  shell = switch("shell"),
  plan = switch("planning"),
  undo = function(server)
    turns.revert(panes.of(server), "undo")
  end,
  redo = function(server)
    turns.revert(panes.of(server), "redo")
  end,
  review = function(server)
    review.open(server)
  end,
  changes = function(server)
    quickfix.changes(server)
  end,
  findings = quickfix.findings,
  activity = function(server)
    local transcript = panes.of(server).transcript
    local block = transcript.blocks[#transcript.blocks]
    panes.of(server):show()
    if block then
      block.expanded = not block.expanded
      transcript:draw_frame(block)
    end
  end,
  model = function(server, choice)
    if not choice then
      return panes.pick_model()
    end
    local model, effort = unpack(vim.split(choice:lower(), "%s+"))
    panes.of(server):connect()
    server:request("conversation/chooseModel", { model = model, effort = effort })
  end,
  login = function(server, arguments)
    login.run(server, vim.split(arguments or "", "%s+", { trimempty = true }))
  end,
  history = function(server)
    history.open(server, false)
  end,
  transactions = function(server)
    history.open(server, true)
  end,
  export = function(server, file)
    if not file then
      return say.error("Name a new file: :Codex export history.json")
    end
    server:request("history/export", { path = path_from(file) }, function()
      say.quietly("Exported. The file holds your prompts and source.")
    end)
  end,
  last = notice.reopen,
  open = function()
    annotations.open()
  end,
  next = function(server)
    annotations.visit(server, 1)
  end,
  previous = function(server)
    annotations.visit(server, -1)
  end,
  ["next-overlap"] = function()
    annotations.step_overlap(1)
  end,
  ["previous-overlap"] = function()
    annotations.step_overlap(-1)
  end,
  dismiss = annotations.dismiss,
  ["dismiss-all"] = annotations.dismiss_all,
}

--- What may follow a name. After any other words, the name is just the first word of a prompt.
local ARGUMENTS = {
  inline = { "." },
  prompt = { "." },
  export = { "." },
  attach = { "." },
  model = { "^%S+$", "^%S+%s+%S+$" },
  login = { "^%-", "^status$" },
  answer = { "^%d+$" },
  shell = { "^on$", "^off$" },
  plan = { "^on$", "^off$" },
}

---@param name string
---@return boolean
function M.exists(name)
  return COMMANDS[name:lower()] ~= nil
end

--- Runs a command, or a named prompt.
---@param name string
---@param rest? string
---@param invocation? codex.Invocation
---@return nil
function M.call(name, rest, invocation)
  invocation = invocation or { range = 0 }
  local server, named = workspaces.current(), config.named_prompt(name)
  if not named then
    return COMMANDS[name](server, rest, invocation)
  end
  local has_range = invocation.range > 0 or vim.fn.mode():find("^[vV\22]") ~= nil
  local prompt = named.prompt .. (named.diagnostics and target.quoted_diagnostics(invocation) or "")
  local is_inline = named.inline or (named.inline == nil and has_range)
  COMMANDS[is_inline and "inline" or "prompt"](server, prompt, invocation)
end

---@param invocation codex.Invocation
function M.run(invocation)
  local words = vim.trim(invocation.args)
  local first, rest = words:match("^(%S*)%s*(.*)$")
  local name = first:lower()
  local fits = rest == ""
    or vim.iter(ARGUMENTS[name] or {}):any(function(pattern)
      return rest:find(pattern) ~= nil
    end)
  if COMMANDS[name] and fits then
    M.call(name, rest ~= "" and rest or nil, invocation)
  elseif rest == "" and config.named_prompt(first) then
    M.call(first, nil, invocation)
  elseif rest == "" and first:find("^[%w-]+$") then
    -- One word is more likely a mistyped command than a prompt.
    say.error(("There is no :Codex %s. To send that one word, use :Codex prompt."):format(name))
  else
    M.call(invocation.range > 0 and "inline" or "prompt", words ~= "" and words or nil, invocation)
  end
end

---@param lead string
---@param line string
---@return string[]
function M.complete(lead, line)
  local name = line:match("Codex%s+(%S+)%s")
  local candidates = not name and vim.list_extend(vim.tbl_keys(COMMANDS), vim.tbl_keys(config.options.prompts))
    or name == "attach" and vim.tbl_keys(mentions.NAMED)
    or (name == "shell" or name == "plan") and { "on", "off" }
    or {}
  local found = vim.tbl_filter(function(candidate)
    return vim.startswith(candidate:lower(), lead:lower())
  end, candidates)
  table.sort(found)
  return vim.list_extend(found, (name == "export" or name == "attach") and vim.fn.getcompletion(lead, "file") or {})
end

return M
