--- The conversation's text. Each exchange is a head, an answer and a foot, and only a part that changes is redrawn.
local surface = require("codex-bridge.ui.surface")
local text = require("codex-bridge.ui.text")

local api = vim.api

local RECENT_ACTIONS = 5

local namespace = api.nvim_create_namespace("codex-bridge.transcript")

local Transcript = {}
Transcript.__index = Transcript

Transcript.ALL_DETAILS = "  View all details"

function Transcript.new(server)
  local buf = surface.buffer(server, "codex-transcript", { keep = true })
  vim.bo[buf].syntax = "codexprose"
  return setmetatable({ buf = buf, blocks = {}, by_id = {} }, Transcript)
end

local function head_of(block)
  local exchange, rows = block.exchange, {}
  for index, line in ipairs(text.lines(exchange.prompt)) do
    table.insert(rows, { (index == 1 and "› " or "  ") .. line, "CodexPrompt" })
  end
  if exchange.state == "queued" or exchange.archived then
    table.insert(rows, { exchange.archived and "  Archived" or "  Queued", "CodexHint" })
  end
  local activity = exchange.activity
  if activity.actions > 0 then
    local issues = activity.issues > 0 and " · " .. text.plural(activity.issues, "issue") or ""
    local summary = ("%s Activity · %s%s"):format(
      block.expanded and "▾" or "▸",
      text.plural(activity.actions, "action"),
      issues
    )
    table.insert(rows, { summary, "CodexHint", "activity" })
  end
  if block.expanded and activity.actions > 0 then
    for _, action in ipairs(vim.list_slice(activity.recent, math.max(1, #activity.recent - RECENT_ACTIONS + 1))) do
      table.insert(rows, {
        (action.failed and "  ✗ " or "  ✓ ") .. text.fit(action.title, 300),
        action.failed and "CodexError" or "CodexHint",
      })
    end
    table.insert(
      rows,
      #activity.recent > 0 and { Transcript.ALL_DETAILS, "CodexLink", "details" }
        or { "  Details are not kept after a restart.", "CodexHint" }
    )
  end
  table.insert(rows, { "" })
  return rows
end

local function foot_of(block)
  local exchange, rows = block.exchange, {}
  for index, line in ipairs(exchange.error and text.lines(exchange.error) or {}) do
    table.insert(rows, { (index == 1 and "✗ " or "  ") .. line, "CodexError" })
  end
  local worked = exchange.durationMs and "Worked for " .. text.duration(exchange.durationMs)
  local ending = ({
    completed = worked,
    interrupted = "Interrupted · R sends it again",
    failed = "Failed · R sends it again",
  })[exchange.state]
  if ending then
    table.insert(rows, { ending, "CodexHint" })
  end
  if #rows > 0 and block.answer_rows > 0 then
    table.insert(rows, 1, { "" })
  end
  if #rows > 0 or block.answer_rows > 0 then
    table.insert(rows, { "" })
  end
  return rows
end

--- The zero-based row at which the block starts.
function Transcript:row_of(wanted)
  local row = 0
  for _, block in ipairs(self.blocks) do
    if block == wanted then
      break
    end
    row = row + #block.head + block.answer_rows + #block.foot
  end
  return row
end

--- The block at a zero-based row, and what that row is for, if anything.
function Transcript:at(row)
  local first = 0
  for index, block in ipairs(self.blocks) do
    local after = first + #block.head + block.answer_rows + #block.foot
    if row < after or index == #self.blocks then
      return block, (block.head[row - first + 1] or {})[3]
    end
    first = after
  end
end

function Transcript:answer_of(block)
  local first = self:row_of(block) + #block.head
  return table.concat(api.nvim_buf_get_lines(self.buf, first, first + block.answer_rows, true), "\n")
end

function Transcript:replace_rows(first, old, new)
  if vim.deep_equal(old, new) then
    return new
  end
  -- Rows that stay are left alone, and so is a cursor on them.
  local same = 0
  while old[same + 1] and vim.deep_equal(old[same + 1], new[same + 1]) do
    same = same + 1
  end
  local changed = vim.list_slice(new, same + 1)
  api.nvim_buf_clear_namespace(self.buf, namespace, first + same, first + #old)
  surface.write(
    self.buf,
    first + same,
    first + #old,
    vim.tbl_map(function(row)
      return row[1]
    end, changed)
  )
  for index, row in ipairs(changed) do
    if row[2] then
      api.nvim_buf_set_extmark(
        self.buf,
        namespace,
        first + same + index - 1,
        0,
        { end_col = #row[1], hl_group = row[2] }
      )
    end
  end
  return new
end

function Transcript:draw(block)
  local first = self:row_of(block)
  block.head = self:replace_rows(first, block.head, head_of(block))
  block.foot = self:replace_rows(first + #block.head + block.answer_rows, block.foot, foot_of(block))
end

function Transcript:append(block, added)
  local lines, after = text.lines(added), self:row_of(block) + #block.head + block.answer_rows
  if block.answer_rows == 0 then
    surface.write(self.buf, after, after, lines)
    block.answer_rows = #lines
    return self:draw(block)
  end
  vim.bo[self.buf].modifiable = true
  api.nvim_buf_set_text(self.buf, after - 1, -1, after - 1, -1, lines)
  vim.bo[self.buf].modifiable = false
  block.answer_rows = block.answer_rows + #lines - 1
end

function Transcript:upsert(exchange)
  local block = self.by_id[exchange.id]
  if not block then
    block = { head = {}, answer_rows = 0, foot = {} }
    self.by_id[exchange.id] = block
    table.insert(self.blocks, block)
  end
  local answer = exchange.answer
  block.exchange, exchange.answer = exchange, nil
  if answer then
    local first, lines = self:row_of(block) + #block.head, answer == "" and {} or text.lines(answer)
    surface.write(self.buf, first, first + block.answer_rows, lines)
    block.answer_rows = #lines
  end
  self:draw(block)
end

function Transcript:reset(exchanges)
  local earlier = self.by_id
  self.blocks, self.by_id = {}, {}
  api.nvim_buf_clear_namespace(self.buf, namespace, 0, -1)
  surface.write(self.buf, 0, -1, { "" })
  for _, exchange in ipairs(exchanges) do
    self:upsert(exchange)
    if earlier[exchange.id] and earlier[exchange.id].expanded then
      self:toggle(self.by_id[exchange.id])
    end
  end
end

function Transcript:toggle(block)
  block.expanded = not block.expanded
  self:draw(block)
end

function Transcript:on_event(event)
  if event.type == "transcript" then
    self:reset(event.exchanges)
  elseif event.type == "exchange" then
    self:upsert(event.exchange)
  elseif self.by_id[event.exchange] then
    self:append(self.by_id[event.exchange], event.text)
  end
end

return Transcript
