--- Lays a table out for a width. Cells wrap, and where even that leaves no room, each row becomes a short list.
local MIN_COLUMN_CELLS = 12
local SEPARATOR = { text = " │ ", groups = { "CodexHint" } }
local SEPARATOR_CELLS = 3

---@alias codex.Cell codex.Span[]

local M = {}

---@param spans codex.Span[]
---@return integer
local function width_of(spans)
  local width = 0
  for _, span in ipairs(spans) do
    width = width + vim.api.nvim_strwidth(span.text)
  end
  return width
end

---@param cell codex.Cell
---@param width integer
---@return codex.Span[][]
local function wrapped(cell, width)
  local rows, used, gap = { {} }, 0, ""
  for _, span in ipairs(cell) do
    for space, whole, trailing in span.text:gmatch("(%s*)(%S*)(%s*)") do
      gap = space ~= "" and " " or gap
      local word = whole
      while word ~= "" do
        if used > 0 and used + #gap + vim.api.nvim_strwidth(word) > width then
          rows[#rows + 1], used = {}, 0
        end
        local head = vim.fn.matchstr(word, ([[^.\{-1,}\ze\%%(.\%%>%dv\|$\)]]):format(width + 1))
        local piece = (used > 0 and gap or "") .. head
        table.insert(rows[#rows], { text = piece, groups = span.groups, destination = span.destination })
        used, word, gap = used + vim.api.nvim_strwidth(piece), word:sub(#head + 1), ""
      end
      gap = trailing ~= "" and " " or gap
    end
  end
  return rows
end

--- The widest column gives way first.
---@param rows codex.Cell[][]
---@param room integer
---@return integer[]?
local function column_widths(rows, room)
  local widths, total = {}, SEPARATOR_CELLS * (#rows[1] - 1)
  for column = 1, #rows[1] do
    widths[column] = 1
    for _, row in ipairs(rows) do
      widths[column] = math.min(room, math.max(widths[column], width_of(row[column] or {})))
    end
    total = total + widths[column]
  end
  for _ = room + 1, total do
    local widest = math.max(unpack(widths))
    if widest <= MIN_COLUMN_CELLS then
      return nil
    end
    widths[vim.fn.index(widths, widest) + 1] = widest - 1
  end
  return widths
end

---@param rows codex.Cell[][]
---@return codex.Span[][]
local function as_lists(rows)
  local lines = {}
  for index = 2, #rows do
    for column, heading in ipairs(rows[1]) do
      local line = vim.list_extend({ { text = column == 1 and "• " or "  " } }, heading)
      table.insert(line, { text = ": " })
      table.insert(lines, vim.list_extend(line, rows[index][column] or {}))
    end
  end
  return lines
end

---@param rows codex.Cell[][] The headings come first
---@param right_aligned table<integer, boolean>
---@param room integer
---@return codex.Span[][]
function M.lay_out(rows, right_aligned, room)
  local widths = column_widths(rows, room)
  if not widths then
    return as_lists(rows)
  end
  local lines = {}
  for index, row in ipairs(rows) do
    local cells, height = {}, 1
    for column, width in ipairs(widths) do
      cells[column] = width_of(row[column] or {}) <= width and { row[column] } or wrapped(row[column], width)
      height = math.max(height, #cells[column])
    end
    for level = 1, height do
      local line = {}
      for column, width in ipairs(widths) do
        local spans = cells[column][level] or {}
        local padding = { text = (" "):rep(width - width_of(spans)) }
        line[#line + 1] = column > 1 and SEPARATOR or nil
        line[#line + 1] = right_aligned[column] and padding or nil
        vim.list_extend(line, spans)
        line[#line + 1] = not right_aligned[column] and column < #widths and padding or nil
      end
      table.insert(lines, line)
    end
    if index == 1 then
      local rules = vim.tbl_map(function(width)
        return ("─"):rep(width)
      end, widths)
      table.insert(lines, { { text = table.concat(rules, "─┼─"), groups = { "CodexHint" } } })
    end
  end
  return lines
end

return M
