--- The conversation's text. Each exchange is a head, an answer and a foot, and only a part that changes is redrawn.
local links = require("codex-bridge.ui.links")
local surface = require("codex-bridge.ui.surface")
local text = require("codex-bridge.ui.text")

local api = vim.api

local RECENT_ACTIONS = 5
local SLICE_MS = 10
--- Neovim lays out a whole line for each redraw, so a longer one is shown broken at a space.
local MAX_LINE_BYTES = 8192

local namespace = api.nvim_create_namespace("codex-bridge.transcript")

local Transcript = {}
Transcript.__index = Transcript

function Transcript.new(server)
  local buf = surface.buffer(server, "codex-transcript", { keep = true })
  vim.bo[buf].syntax = "codexprose"
  return setmetatable({ buf = buf, blocks = {}, by_id = {}, queue = {} }, Transcript)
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
      #activity.recent > 0 and { "  View all details", "CodexLink", "details" }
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

--- The block at a zero-based row.
function Transcript:at(row)
  local first = 0
  for index, block in ipairs(self.blocks) do
    local after = first + #block.head + block.answer_rows + #block.foot
    if row < after or index == #self.blocks then
      return block
    end
    first = after
  end
end

--- The answer as Codex wrote it.
function Transcript.answer_of(block)
  return table.concat(block.pieces)
end

function Transcript:shorten_links(block)
  local first, has_links = self:row_of(block) + #block.head, Transcript.answer_of(block):find("](", 1, true)
  local lines = has_links and api.nvim_buf_get_lines(self.buf, first, first + block.answer_rows, true) or {}
  block.links, block.is_final = links.shorten(lines), true
  for _, link in ipairs(block.links) do
    surface.write(self.buf, first + link.row, first + link.row + 1, { lines[link.row + 1] })
  end
  links.highlight(self.buf, namespace, first, block.links)
end

--- Every place where Enter does something, in order, as `{ row, column, length, purpose or destination }`.
function Transcript:stops()
  local stops, first = {}, 0
  for _, block in ipairs(self.blocks) do
    for index, row in ipairs(block.head) do
      if row[3] then
        table.insert(stops, { row = first + index - 1, column = 0, length = #row[1], purpose = row[3] })
      end
    end
    for _, link in ipairs(block.links) do
      table.insert(stops, vim.tbl_extend("force", link, { row = first + #block.head + link.row }))
    end
    first = first + #block.head + block.answer_rows + #block.foot
  end
  return stops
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

--- Splits more of an answer into lines, the first of which continues its last one.
local function lines_for(block, added)
  local lines = {}
  for index, line in ipairs(text.lines(added)) do
    block.column = index == 1 and block.column or 0
    local space = line:find(" ", math.max(1, MAX_LINE_BYTES - block.column), true)
    while space do
      table.insert(lines, line:sub(1, space))
      line, block.column = line:sub(space + 1), 0
      space = line:find(" ", MAX_LINE_BYTES, true)
    end
    table.insert(lines, line)
    block.column = block.column + #line
  end
  table.insert(block.pieces, added)
  return lines
end

function Transcript:append(block, added)
  local lines, after = lines_for(block, added), self:row_of(block) + #block.head + block.answer_rows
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
    block = { head = {}, answer_rows = 0, foot = {}, links = {}, pieces = {}, column = 0 }
    self.by_id[exchange.id] = block
    table.insert(self.blocks, block)
  end
  local answer = exchange.answer
  block.exchange, exchange.answer = exchange, nil
  if answer and answer ~= Transcript.answer_of(block) then
    block.pieces, block.column, block.links, block.is_final = {}, 0, {}, false
    local first, lines = self:row_of(block) + #block.head, answer == "" and {} or lines_for(block, answer)
    api.nvim_buf_clear_namespace(self.buf, namespace, first, first + block.answer_rows)
    surface.write(self.buf, first, first + block.answer_rows, lines)
    block.answer_rows = #lines
  end
  self:draw(block)
  if not block.is_final and exchange.state ~= "queued" and exchange.state ~= "running" then
    self:shorten_links(block)
  end
end

--- Removes the blocks that are gone or out of order. The rest stay, and so does a cursor on them.
function Transcript:keep_only(exchanges)
  local kept, first = {}, 0
  for _, block in ipairs(self.blocks) do
    local after = first + #block.head + block.answer_rows + #block.foot
    if block.exchange.id == (exchanges[#kept + 1] or {}).id then
      table.insert(kept, block)
      first = after
    else
      self.by_id[block.exchange.id] = nil
      api.nvim_buf_clear_namespace(self.buf, namespace, first, after)
      surface.write(self.buf, first, after, {})
    end
  end
  self.blocks = kept
end

function Transcript:toggle(block)
  block.expanded = not block.expanded
  self:draw(block)
end

function Transcript:apply(event)
  if event.type == "transcript" then
    self:keep_only(event.exchanges)
  elseif event.type == "exchange" then
    self:upsert(event.exchange)
  elseif self.by_id[event.exchange] then
    self:append(self.by_id[event.exchange], event.text)
  end
end

--- Draws in slices, between which Neovim reads keys. `around` runs each slice.
function Transcript:on_event(event, around)
  local queue, was_idle = self.queue, #self.queue == 0
  table.insert(queue, event)
  for _, exchange in ipairs(event.exchanges or {}) do
    table.insert(queue, { type = "exchange", exchange = exchange })
  end
  local function slice()
    if api.nvim_buf_is_loaded(self.buf) then
      around(function()
        local deadline = vim.uv.hrtime() + SLICE_MS * 1e6
        repeat
          self:apply(table.remove(queue, 1))
        until #queue == 0 or vim.uv.hrtime() > deadline
      end)
      return #queue > 0 and vim.defer_fn(slice, 1)
    end
  end
  return was_idle and slice()
end

return Transcript
