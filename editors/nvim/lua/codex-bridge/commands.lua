--- The subcommands of `:Codex`.
local say = require("codex-bridge.ui.say")

local M = {}

local function module(name)
  return require("codex-bridge." .. name)
end

local function pane(server)
  return module("pane").of(server)
end

local function conversation(method)
  return function(server)
    pane(server):connect()
    server:request("conversation/" .. method, {})
  end
end

local function stepping(direction, overlapping)
  return function()
    module("annotations").step(direction, overlapping)
  end
end

--- Each gets the server, the text after its name (if any), and the invocation.
local COMMANDS = {
  inline = function(server, prompt, invocation)
    module("popup").inline(server, module("target").selected(invocation), prompt)
  end,
  prompt = function(server, prompt, invocation)
    local selection = module("target").selected(invocation)
    if selection then
      module("host.windows").hold_selection(vim.api.nvim_get_current_win(), selection.range)
    end
    if not prompt then
      return pane(server):focus_composer(true)
    end
    pane(server):show()
    pane(server):send(prompt)
  end,
  pane = function(server)
    pane(server):focus_composer(false)
  end,
  hide = function(server)
    pane(server):hide()
  end,
  interrupt = conversation("interrupt"),
  clear = conversation("clear"),
  new = function(server)
    conversation("startNew")(server)
    pane(server):focus_composer(true)
  end,
  activity = function(server)
    local transcript = pane(server).transcript
    pane(server):show()
    return transcript.blocks[1] and transcript:toggle(transcript.blocks[#transcript.blocks])
  end,
  model = function(server, choice)
    if not choice then
      return module("pane").pick_model()
    end
    local model, effort = unpack(vim.split(choice:lower(), "%s+"))
    pane(server):connect()
    server:request("conversation/chooseModel", { model = model, effort = effort })
  end,
  history = function(server)
    module("history").open(server, false)
  end,
  transactions = function(server)
    module("history").open(server, true)
  end,
  export = function(server, file)
    if not file then
      return say.error("Name a new file: :Codex export history.json")
    end
    local path = vim.fs.abspath((file:gsub("\\ ", " ")))
    server:request("history/export", { path = path }, function()
      say.quietly("Exported. The file holds your prompts and source.")
    end)
  end,
  last = function()
    module("ui.notice").reopen()
  end,
  open = function()
    module("annotations").open()
  end,
  next = stepping(1, false),
  previous = stepping(-1, false),
  ["next-overlap"] = stepping(1, true),
  ["previous-overlap"] = stepping(-1, true),
  dismiss = function()
    module("annotations").dismiss()
  end,
  ["dismiss-all"] = function()
    module("annotations").dismiss_all()
  end,
}

local TAKES_TEXT = { inline = true, prompt = true, model = true, export = true }

function M.run(invocation)
  if vim.fn.has("nvim-0.11") == 0 then
    return say.error("This plugin needs Neovim 0.11 or newer.")
  end
  local name, rest = invocation.args:match("^%s*(%S*)%s*(.-)%s*$")
  name = name == "" and (invocation.range > 0 and "inline" or "prompt") or name:lower()
  if not COMMANDS[name] then
    return say.error(("There is no :Codex %s. To ask something, use :Codex prompt."):format(name))
  elseif rest ~= "" and not TAKES_TEXT[name] then
    return say.error((":Codex %s takes no argument."):format(name))
  end
  COMMANDS[name](module("workspaces").current(), rest ~= "" and rest or nil, invocation)
end

function M.complete(lead, line)
  local name = line:match("Codex%s+(%S+)%s")
  if name then
    return name == "export" and vim.fn.getcompletion(lead, "file") or {}
  end
  local names = vim.tbl_filter(function(candidate)
    return vim.startswith(candidate, lead:lower())
  end, vim.tbl_keys(COMMANDS))
  table.sort(names)
  return names
end

return M
