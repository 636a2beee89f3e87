--- The transcript's keys. Motions, search and yank are Neovim's own.
local links = require("codex-bridge.ui.links")
local say = require("codex-bridge.ui.say")
local surface = require("codex-bridge.ui.surface")
local viewer = require("codex-bridge.ui.viewer")

local api = vim.api

local M = {}

local function copy(content, what)
  vim.fn.setreg(vim.v.register, content)
  say.quietly("Copied " .. what .. ".")
end

local function show_details(server, activity)
  local sections = {}
  if activity.actions > #activity.recent then
    sections[1] = { kind = "hint", text = ("The latest %d of %d"):format(#activity.recent, activity.actions) }
  end
  for _, action in ipairs(activity.recent) do
    table.insert(sections, {
      kind = "note",
      text = vim.trim(("%s %s\n%s"):format(action.failed and "✗" or "✓", action.title, action.detail)),
    })
  end
  viewer.open(server, "Activity", sections, {})
end

local function turn_actions(pane, block)
  local transcript, prompt = pane.transcript, block.exchange.prompt
  return {
    {
      key = "gy",
      label = "Copy the answer",
      run = function()
        copy(transcript.answer_of(block), "the answer")
      end,
    },
    {
      key = "gp",
      label = "Copy the prompt",
      run = function()
        copy(prompt, "the prompt")
      end,
    },
    {
      key = "gY",
      label = "Copy the whole conversation",
      run = function()
        local parts = vim.tbl_map(function(one)
          return ("You: %s\n\nCodex: %s\n"):format(one.exchange.prompt, transcript.answer_of(one))
        end, transcript.blocks)
        copy(table.concat(parts, "\n"), "the conversation")
      end,
    },
    {
      key = "r",
      label = "Put the prompt in the composer",
      run = function()
        pane:offer_draft(prompt)
      end,
    },
    {
      key = "R",
      label = "Send the prompt again",
      run = function()
        if block.exchange.state ~= "failed" and block.exchange.state ~= "interrupted" then
          return say.quietly("Only a failed or interrupted prompt is sent again. Use r to reuse this one.")
        end
        pane:send(prompt)
      end,
    },
  }
end

function M.attach(pane)
  local transcript, buf = pane.transcript, pane.transcript.buf
  local function on_block(keys, description, run)
    surface.map(buf, "n", keys, description, function()
      local block = transcript:at(vim.fn.line(".") - 1)
      return block and run(block)
    end)
  end

  for index, action in ipairs(turn_actions(pane, { exchange = {} })) do
    on_block(action.key, action.label, function(block)
      turn_actions(pane, block)[index].run()
    end)
  end
  on_block("m", "Choose an action for this turn", function(block)
    local function format_item(action)
      return action.label
    end
    vim.ui.select(turn_actions(pane, block), { prompt = "This turn", format_item = format_item }, function(action)
      return action and action.run()
    end)
  end)
  on_block("<CR> <2-LeftMouse>", "Open the link or the activity", function(block)
    local stop = links.at_cursor(transcript:stops()) or {}
    local purpose, destination = stop.purpose, stop.destination
    if purpose == "activity" then
      local cursor = api.nvim_win_get_cursor(0)
      transcript:toggle(block)
      api.nvim_win_set_cursor(0, cursor)
    elseif purpose == "details" then
      show_details(pane.server, block.exchange.activity)
    elseif destination then
      links.follow(pane.server, destination, function() end)
    end
  end)

  for bracket, direction in pairs({ ["]"] = 1, ["["] = -1 }) do
    surface.map(buf, "n", bracket .. "l", "Move between links", function()
      local stops, row, column = transcript:stops(), vim.fn.line(".") - 1, vim.fn.col(".") - 1
      local stop = (direction == 1 and vim.iter(stops) or vim.iter(stops):rev()):find(function(candidate)
        return (candidate.row == row and candidate.column - column or candidate.row - row) * direction > 0
      end) or stops[direction == 1 and 1 or #stops]
      return stop and api.nvim_win_set_cursor(0, { stop.row + 1, stop.column })
    end)
    surface.map(buf, "n", bracket .. "p", "Move between prompts", function()
      local blocks = vim.iter(transcript.blocks)
      local block = (direction == 1 and blocks or blocks:rev()):find(function(candidate)
        return (transcript:row_of(candidate) + 1 - vim.fn.line(".")) * direction > 0
      end)
      return block and vim.cmd(("normal! %dG0"):format(transcript:row_of(block) + 1))
    end)
  end
  for _, key in ipairs({ "/", "?" }) do
    surface.map(buf, { "n", "x" }, key, "Search for literal text", key .. [[\V\C]])
  end
  surface.map(buf, "x", "<CR>", "Copy, and go back to the composer", "yG<Tab>", { remap = true })
  surface.map(buf, "n", "i a", "Write in the composer", function()
    pane:focus_composer(true)
  end)
end

return M
