--- What the transcript shows of an exchange, apart from its Markdown.
local Page = require("codex-bridge.ui.page")
local keys = require("codex-bridge.keys")
local text = require("codex-bridge.ui.text")

local RECENT_ACTIONS = 5
local OUTPUT_ROWS = 8
local MAX_ROW_CELLS = 300

local COMMAND_MARKS = { completed = { " ✓", "CodexReady" }, failed = { " ✗", "CodexError" } }

--- What Enter does on the transcript's own links.
---@class codex.RowActions
---@field toggle fun(block: codex.Block)
---@field details fun(block: codex.Block)
---@field output fun(part: codex.Part)
---@field review fun(block: codex.Block)

local M = {}

---@generic T
---@param action fun(subject: T)
---@param subject T
---@return fun()
local function bound(action, subject)
  return function()
    action(subject)
  end
end

---@param block codex.Block
---@param actions codex.RowActions
---@return codex.Page
function M.head(block, actions)
  local page, exchange = Page.new(), block.exchange
  if exchange.prompt ~= "" then
    page:add_text(exchange.prompt, "CodexPrompt", "› ")
  end
  if exchange.state == "queued" or exchange.archived then
    page:add_text(exchange.archived and "  Archived" or "  Queued", "CodexHint")
  end
  local activity = exchange.activity
  if activity.actions > 0 then
    local issues = activity.issues > 0 and " · " .. text.plural(activity.issues, "issue") or ""
    local summary = ("Activity · %s%s"):format(text.plural(activity.actions, "action"), issues)
    page:add_text(summary, "CodexHint", block.expanded and "▾ " or "▸ ", bound(actions.toggle, block))
  end
  if block.expanded and activity.actions > 0 then
    for _, action in ipairs(vim.list_slice(activity.recent, math.max(1, #activity.recent - RECENT_ACTIONS + 1))) do
      local title = text.fit(action.title, MAX_ROW_CELLS)
      page:add_text(title, action.failed and "CodexError" or "CodexHint", action.failed and "  ✗ " or "  ✓ ")
    end
    if #activity.recent > 0 then
      page:add_text("  View all details", "CodexLink", nil, bound(actions.details, block))
    else
      page:add_text("  Details are not kept after a restart.", "CodexHint")
    end
  end
  return page
end

---@param block codex.Block
---@param actions codex.RowActions
---@return codex.Page
function M.foot(block, actions)
  local page, exchange = Page.new(), block.exchange
  local again = keys.hint_list({ { "resend", "sends it again" } })
  local ending = ({
    completed = exchange.durationMs and "Worked for " .. text.duration(exchange.durationMs),
    interrupted = table.concat({ "Interrupted", unpack(again) }, " · "),
    failed = table.concat({ "Failed", unpack(again) }, " · "),
  })[exchange.state]
  if exchange.error or ending or exchange.changes then
    page:add({})
  end
  if exchange.error then
    page:add_text(exchange.error, "CodexError", "✗ ")
  end
  if ending then
    page:add_text(ending, "CodexHint")
  end
  if exchange.changes then
    local files = text.plural(exchange.changes.files, "file")
    local hints = exchange.changes.undone and { { "undo_turn", "redo" } }
      or { { "review_turn", "review" }, { "undo_turn", "undo" } }
    local summary = (exchange.changes.undone and "Undid " or "Changed ") .. files
    page:add_text(
      table.concat({ summary, unpack(keys.hint_list(hints)) }, " · "),
      "CodexReady",
      nil,
      bound(actions.review, block)
    )
  end
  page:add({})
  return page
end

--- As a terminal would leave it: without colours, and with only the last state of a line that was overwritten.
---@param output string
---@return string[]
function M.output_lines(output)
  -- A spinner is wiped by going to the first column and erasing the line. A NUL stands for the erased line.
  local erased = output:gsub("\27%[[01]?G", "\r"):gsub("\r\27%[[02]?K", "\r\0"):gsub("\27%[2K", "\r\0")
  local plain = erased:gsub("\27%[[0-?]*[ -/]*[@-~]", ""):gsub("\27%][^\a\27\n]*[\a\27]\\?", "")
  local lines = vim.tbl_map(function(line)
    return (line:gsub("\r+$", ""):reverse():match("^[^\r]*"):reverse():gsub("[%z\1-\8\11-\31]", ""))
  end, text.lines(plain))
  while lines[1] and not lines[#lines]:find("%S") do
    table.remove(lines)
  end
  return lines
end

---@param page codex.Page
---@param part codex.Part
---@param actions codex.RowActions
local function add_command(page, part, actions)
  local mark, title = COMMAND_MARKS[part.state] or { "" }, text.fit(part.title or "", MAX_ROW_CELLS)
  page:add({
    { text = "$ " .. title, groups = { "CodexCommand" }, run = bound(actions.output, part) },
    { text = mark[1], groups = { mark[2] } },
  })
  local tail = part.text:sub(-OUTPUT_ROWS * MAX_ROW_CELLS)
  local lines = M.output_lines(tail)
  if #lines > OUTPUT_ROWS or #tail < #part.text then
    page:add_text("  … all the output", "CodexLink", nil, bound(actions.output, part))
  end
  for _, line in ipairs(vim.list_slice(lines, math.max(1, #lines - OUTPUT_ROWS + 1))) do
    page:add_text(text.fit(line, MAX_ROW_CELLS), "CodexHint", "  ")
  end
end

--- A part that is not Markdown.
---@param part codex.Part
---@param actions codex.RowActions
---@return codex.Page
function M.part(part, actions)
  local page = Page.new()
  page:add({})
  if part.kind == "command" then
    add_command(page, part, actions)
  elseif part.kind == "checklist" then
    for _, line in ipairs(text.lines(part.text)) do
      page:add_text(line, vim.startswith(line, "☑") and "CodexHint" or nil)
    end
  else
    page:add_text(part.text, part.state == "failed" and "CodexError" or "CodexQuestion")
  end
  return page
end

return M
