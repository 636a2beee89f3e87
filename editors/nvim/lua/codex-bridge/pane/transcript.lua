--- The conversation's text, as a run of segments. Only a segment that changes is redrawn, and of a streaming answer
--- only its last piece.
local Page = require("codex-bridge.ui.page")
local markdown = require("codex-bridge.markdown")
local pieces = require("codex-bridge.markdown.pieces")
local rows = require("codex-bridge.pane.rows")
local surface = require("codex-bridge.ui.surface")

local api = vim.api

local SLICE_MS = 3

--- The kinds of part that are Markdown, and their colours.
local PROSE = { message = {}, plan = {}, reasoning = { group = "CodexHint" } }

local namespace = api.nvim_create_namespace("codex-bridge.transcript")

---@class codex.Segment
---@field rows integer
---@field stops codex.Stop[]
---@field lines? string[] As last drawn whole

---@class codex.PartSegment: codex.Segment
---@field part codex.Part
---@field settled integer Its rows that more text cannot change
---@field pending string The text after those
---@field is_spaced boolean Whether a blank row comes before that text
---@field has_table? boolean

---@class codex.Block
---@field exchange codex.Exchange
---@field head codex.Segment
---@field parts codex.PartSegment[]
---@field foot codex.Segment
---@field expanded? boolean

---@class codex.Transcript
---@field buf integer
---@field width integer
---@field blocks codex.Block[]
---@field private closing codex.Segment What waits for the user, below the last exchange
---@field private actions codex.RowActions
---@field private around fun(draw: fun())
---@field private by_id table<string, codex.Block>
---@field private events codex.Event[]
---@field private stale codex.PartSegment[] Those whose text is ahead of their rows
---@field private is_working? boolean
local Transcript = {}
Transcript.__index = Transcript

---@return codex.Segment
local function new_segment()
  return { rows = 0, stops = {} }
end

---@param server codex.Server
---@param actions codex.RowActions
---@param around fun(draw: fun()) Runs each slice of drawing
---@return codex.Transcript
function Transcript.new(server, actions, around)
  -- Loading the parsers now keeps that delay out of the first answer.
  markdown.render("*", 1)
  local buf = surface.buffer(server, "codex-transcript", { keep = true })
  local fields = { buf = buf, width = 60, actions = actions, around = around, closing = new_segment() }
  return setmetatable(vim.tbl_extend("error", fields, { blocks = {}, by_id = {}, events = {}, stale = {} }), Transcript)
end

--- Calls `visit` with each segment and its zero-based first row, until that returns something.
---@private
---@generic T
---@param visit fun(segment: codex.Segment, first: integer, block: codex.Block?): T?
---@return T?
function Transcript:find(visit)
  local first = 0
  for _, block in ipairs(self.blocks) do
    for index = 0, #block.parts + 1 do
      local segment = index == 0 and block.head or block.parts[index] or block.foot
      local found = visit(segment, first, block)
      if found then
        return found
      end
      first = first + segment.rows
    end
  end
  return visit(self.closing, first, self.blocks[#self.blocks])
end

---@param wanted codex.Segment
---@return integer? row Zero-based
function Transcript:row_of(wanted)
  return self:find(function(segment, first)
    return segment == wanted and first or nil
  end)
end

---@param row integer Zero-based
---@return codex.Block?
function Transcript:at(row)
  return self:find(function(segment, first, block)
    return row < first + segment.rows and block or nil
  end) or self.blocks[#self.blocks]
end

--- Every place where Enter does something, in order.
---@return codex.Stop[]
function Transcript:stops()
  local stops = {}
  self:find(function(segment, first)
    for _, stop in ipairs(segment.stops) do
      table.insert(stops, vim.tbl_extend("force", stop, { row = first + stop.row }))
    end
  end)
  return stops
end

--- The answer as Codex wrote it.
---@param block codex.Block
---@return string
function Transcript.answer_of(block)
  local texts = {}
  for _, segment in ipairs(block.parts) do
    local kind = segment.part.kind
    texts[#texts + 1] = (kind == "message" or kind == "plan") and segment.part.text or nil
  end
  return table.concat(texts, "\n\n")
end

--- Replaces the segment's rows from its row `from` on.
---@private
---@param segment codex.Segment
---@param from integer
---@param page codex.Page
function Transcript:put(segment, from, page)
  local first = self:row_of(segment)
  if not first then
    return
  end
  page:draw(self.buf, namespace, first + from, first + segment.rows)
  segment.rows = from + #page.lines
  while #segment.stops > 0 and segment.stops[#segment.stops].row >= from do
    table.remove(segment.stops)
  end
  for _, stop in ipairs(page.stops) do
    stop.row = stop.row + from
    table.insert(segment.stops, stop)
  end
end

--- Rows that stay are left alone, and so is a cursor on them.
---@private
---@param segment codex.Segment
---@param page codex.Page
function Transcript:put_whole(segment, page)
  if not vim.deep_equal(segment.lines, page.lines) then
    segment.lines = page.lines
    self:put(segment, 0, page)
  end
end

--- Draws the next piece, and returns whether that was the last.
---@private
---@param segment codex.PartSegment
---@return boolean
function Transcript:draw_piece(segment)
  local prose = PROSE[segment.part.kind]
  if not prose then
    self:put_whole(segment, rows.part(segment.part, self.actions))
    return true
  end
  local piece, page = pieces.first(segment.pending), Page.new()
  local source = piece and piece.text or segment.pending
  if source:find("%S") then
    page.lines[1] = segment.is_spaced and "" or nil
    markdown.render(source, self.width, prose.group, page)
  end
  self:put(segment, segment.settled, page)
  segment.has_table = segment.has_table or page.has_table
  if piece then
    segment.settled, segment.pending, segment.is_spaced = segment.rows, piece.rest, piece.is_spaced == true
  end
  return not piece
end

---@private
---@param segment codex.PartSegment
function Transcript:start_over(segment)
  segment.settled, segment.pending, segment.is_spaced = 0, segment.part.text, true
  table.insert(self.stale, segment)
end

---@param block codex.Block
---@param id string
---@return codex.PartSegment?
local function part_of(block, id)
  return vim.iter(block.parts):rfind(function(segment)
    return segment.part.id == id
  end)
end

---@private
---@param block codex.Block
---@param part codex.Part
function Transcript:upsert_part(block, part)
  local segment = part_of(block, part.id)
  if not segment then
    segment = { rows = 0, stops = {}, part = part, settled = 0, pending = "", is_spaced = true }
    table.insert(block.parts, segment)
  elseif vim.deep_equal(segment.part, part) then
    return
  end
  segment.part = part
  self:start_over(segment)
end

---@param block codex.Block
function Transcript:draw_frame(block)
  self:put_whole(block.head, rows.head(block, self.actions))
  self:put_whole(block.foot, rows.foot(block, self.actions))
end

---@private
---@param exchange codex.Exchange
function Transcript:upsert(exchange)
  local block = self.by_id[exchange.id]
  if not block then
    block = { exchange = exchange, head = new_segment(), parts = {}, foot = new_segment() }
    self.by_id[exchange.id] = block
    table.insert(self.blocks, block)
  end
  local parts = exchange.parts
  block.exchange, exchange.parts = exchange, nil
  for index = parts and #block.parts or 0, 1, -1 do
    if block.parts[index].part.id ~= (parts and parts[index] or {}).id then
      self:put(block.parts[index], 0, Page.new())
      table.remove(block.parts, index)
    end
  end
  self:draw_frame(block)
  for _, part in ipairs(parts or {}) do
    self:upsert_part(block, part)
  end
end

--- Removes the blocks that are gone or out of order. The rest stay, and so does a cursor on them.
---@private
---@param exchanges codex.Exchange[]
function Transcript:keep_only(exchanges)
  local kept, first = {}, 0
  for _, block in ipairs(self.blocks) do
    local after = vim.iter(block.parts):fold(first + block.head.rows + block.foot.rows, function(sum, segment)
      return sum + segment.rows
    end)
    if block.exchange.id == (exchanges[#kept + 1] or {}).id then
      table.insert(kept, block)
      first = after
    else
      self.by_id[block.exchange.id] = nil
      Page.new():draw(self.buf, namespace, first, after)
    end
  end
  self.blocks = kept
end

---@private
---@param event codex.Event
function Transcript:apply(event)
  local block = self.by_id[event.exchange]
  if event.type == "transcript" then
    self:keep_only(event.exchanges)
  elseif event.type == "exchange" then
    self:upsert(event.exchange)
  elseif event.type == "closing" then
    self:put(self.closing, 0, event.page)
  elseif block and event.type == "part" then
    self:upsert_part(block, event.part)
  elseif block then
    local segment = part_of(block, event.part)
    if segment then
      segment.part.text = segment.part.text .. event.text
      segment.pending = PROSE[segment.part.kind] and segment.pending .. event.text or ""
      table.insert(self.stale, segment)
    end
  end
end

--- Draws in slices, between which Neovim reads keys.
---@private
function Transcript:work()
  if not api.nvim_buf_is_loaded(self.buf) then
    return
  end
  self.is_working = false
  self.around(function()
    local deadline = vim.uv.hrtime() + SLICE_MS * 1e6
    while (self.stale[1] or self.events[1]) and vim.uv.hrtime() < deadline do
      if not self.stale[1] then
        self:apply(table.remove(self.events, 1))
      elseif self:draw_piece(self.stale[1]) then
        table.remove(self.stale, 1)
      end
    end
  end)
  self:schedule()
end

---@private
function Transcript:schedule()
  if not self.is_working and (self.stale[1] or self.events[1]) then
    self.is_working = true
    vim.defer_fn(function()
      self:work()
    end, 1)
  end
end

---@param event codex.Event
function Transcript:on_event(event)
  table.insert(self.events, event)
  for _, exchange in ipairs(event.exchanges or {}) do
    table.insert(self.events, { type = "exchange", exchange = exchange })
  end
  self:schedule()
end

---@param page codex.Page
function Transcript:close_with(page)
  self:on_event({ type = "closing", page = page })
end

--- Tables are laid out anew.
---@param width integer
function Transcript:set_width(width)
  if width ~= self.width then
    self.width = width
    for _, block in ipairs(self.blocks) do
      for _, segment in ipairs(block.parts) do
        if segment.has_table then
          self:start_over(segment)
        end
      end
    end
    self:schedule()
  end
end

return Transcript
