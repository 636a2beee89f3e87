--- The transcript's keys and links. Motions, search and yank are Neovim's own.
local keys = require("codex-bridge.keys")
local links = require("codex-bridge.ui.links")
local quickfix = require("codex-bridge.quickfix")
local review = require("codex-bridge.review")
local rows = require("codex-bridge.pane.rows")
local say = require("codex-bridge.ui.say")
local turns = require("codex-bridge.pane.turns")
local viewer = require("codex-bridge.ui.viewer")

local api = vim.api

local M = {}

---@param content string
---@param what string
local function copy(content, what)
  vim.fn.setreg(vim.v.register, content)
  say.quietly("Copied " .. what .. ".")
end

---@param server codex.Server
---@param activity codex.Activity
local function show_details(server, activity)
  local sections = {}
  if activity.actions > #activity.recent then
    sections[1] = { kind = "hint", text = ("The latest %d of %d"):format(#activity.recent, activity.actions) }
  end
  for _, action in ipairs(activity.recent) do
    local words = ("%s %s\n%s"):format(action.failed and "✗" or "✓", action.title, action.detail)
    table.insert(sections, { kind = "note", text = vim.trim(words) })
  end
  viewer.open(server, "Activity", sections, {})
end

---@param run fun(pane: codex.Pane, block: codex.Block)
---@return fun(pane: codex.Pane, block: codex.Block)
local function if_changed(run)
  return function(pane, block)
    return (block.exchange.changes and run or function()
      say.quietly("This turn changed no file.")
    end)(pane, block)
  end
end

---@type { key: string, label: string, run: fun(pane: codex.Pane, block: codex.Block) }[]
local TURN_ACTIONS = {
  {
    key = "review_turn",
    label = "Review the changes",
    run = if_changed(function(pane, block)
      review.open(pane.server, block.exchange.changes.turn)
    end),
  },
  {
    key = "undo_turn",
    label = "Undo or redo the changes",
    run = if_changed(function(pane, block)
      turns.revert(pane, block.exchange.changes.undone and "redo" or "undo", block.exchange.changes.turn)
    end),
  },
  {
    key = "quickfix",
    label = "Put the changes in the quickfix list",
    run = if_changed(function(pane, block)
      quickfix.changes(pane.server, block.exchange.changes.turn)
    end),
  },
  {
    key = "copy_answer",
    label = "Copy the answer",
    run = function(pane, block)
      copy(pane.transcript.answer_of(block), "the answer")
    end,
  },
  {
    key = "copy_prompt",
    label = "Copy the prompt",
    run = function(_, block)
      copy(block.exchange.prompt, "the prompt")
    end,
  },
  {
    key = "copy_all",
    label = "Copy the whole conversation",
    run = function(pane)
      local parts = vim.tbl_map(function(one)
        return ("You: %s\n\nCodex: %s\n"):format(one.exchange.prompt, pane.transcript.answer_of(one))
      end, pane.transcript.blocks)
      copy(table.concat(parts, "\n"), "the conversation")
    end,
  },
  {
    key = "reuse",
    label = "Put the prompt in the composer",
    run = function(pane, block)
      pane:offer_draft(block.exchange.prompt)
    end,
  },
  {
    key = "resend",
    label = "Send the prompt again",
    run = function(pane, block)
      if block.exchange.state ~= "failed" and block.exchange.state ~= "interrupted" then
        return say.quietly("Only a failed or interrupted prompt is sent again.")
      end
      pane:send(block.exchange.prompt)
    end,
  },
}

---@param pane codex.Pane
---@return codex.RowActions
function M.row_actions(pane)
  return {
    toggle = function(block)
      local cursor = api.nvim_win_get_cursor(0)
      block.expanded = not block.expanded
      pane.transcript:draw_frame(block)
      pcall(api.nvim_win_set_cursor, 0, cursor)
    end,
    details = function(block)
      show_details(pane.server, block.exchange.activity)
    end,
    output = function(part)
      local output = table.concat(rows.output_lines(part.text), "\n")
      viewer.open(
        pane.server,
        "Output",
        { { kind = "heading", text = "$ " .. part.title }, { kind = "note", text = output } },
        {}
      )
    end,
    review = function(block)
      review.open(pane.server, block.exchange.changes.turn)
    end,
  }
end

---@param transcript codex.Transcript
local function map_motions(transcript)
  for prefix, direction in pairs({ next_ = 1, previous_ = -1 }) do
    keys.map(transcript.buf, "n", prefix .. "link", function()
      local stops, row, column = transcript:stops(), vim.fn.line(".") - 1, vim.fn.col(".") - 1
      local stop = (direction == 1 and vim.iter(stops) or vim.iter(stops):rev()):find(function(candidate)
        return (candidate.row == row and candidate.column - column or candidate.row - row) * direction > 0
      end) or stops[direction == 1 and 1 or #stops]
      return stop and api.nvim_win_set_cursor(0, { stop.row + 1, stop.column })
    end)
    keys.map(transcript.buf, "n", prefix .. "prompt", function()
      local blocks = vim.iter(transcript.blocks)
      local block = (direction == 1 and blocks or blocks:rev()):find(function(candidate)
        return (transcript:row_of(candidate.head) + 1 - vim.fn.line(".")) * direction > 0
      end)
      return block and vim.cmd(("normal! %dG0"):format(transcript:row_of(block.head) + 1))
    end)
  end
  for _, key in ipairs({ "/", "?" }) do
    keys.map_key(transcript.buf, "nx", key, key .. [[\V\C]], { desc = "Codex: search for literal text" })
  end
end

---@param pane codex.Pane
function M.attach(pane)
  local transcript, buf = pane.transcript, pane.transcript.buf
  ---@param name string
  ---@param run fun(pane: codex.Pane, block: codex.Block)
  local function on_block(name, run)
    keys.map(buf, "n", name, function()
      local block = transcript:at(vim.fn.line(".") - 1)
      return block and run(pane, block)
    end)
  end
  for _, action in ipairs(TURN_ACTIONS) do
    on_block(action.key, action.run)
  end
  on_block("menu", function(_, block)
    local function format_item(action)
      return action.label
    end
    vim.ui.select(TURN_ACTIONS, { prompt = "This turn", format_item = format_item }, function(action)
      return action and action.run(pane, block)
    end)
  end)
  keys.map(buf, "n", "open", function()
    local stop = links.at_cursor(transcript:stops())
    if stop and stop.run then
      stop.run()
    elseif stop then
      links.follow(pane.server, stop.destination, function() end)
    end
  end)
  map_motions(transcript)
  keys.map_key(buf, "x", "<CR>", function()
    vim.cmd(('normal! "%syG'):format(vim.v.register))
    pane:focus_composer(pane.was_inserting)
  end, { desc = "Codex: copy, and go back to the composer" })
  keys.map(buf, "n", "write", function()
    pane:focus_composer(true)
  end)
end

return M
