local M = {}

local FRAMES = { "⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏" }

M.FRAME_MS = 150

---@return string
function M.spinner()
  return FRAMES[math.floor(vim.uv.now() / M.FRAME_MS) % #FRAMES + 1]
end

---@param text string
---@return string[]
function M.lines(text)
  return vim.split(text, "\n", { plain = true })
end

--- For a title, a bar or virtual text: one line, no control characters, and at most `width` cells.
---@param text string
---@param width integer
---@return string
function M.fit(text, width)
  text = text:sub(1, math.max(width, 1) * 8):gsub("%c", " ")
  if vim.api.nvim_strwidth(text) <= width then
    return text
  end
  local count = math.max(0, width - 1)
  while vim.api.nvim_strwidth(vim.fn.strcharpart(text, 0, count, true)) >= math.max(width, 1) do
    count = count - 1
  end
  return vim.fn.strcharpart(text, 0, count, true) .. "…"
end

--- For 'winbar', where `%` would start an item.
---@param text string
---@return string
function M.literal(text)
  return (text:gsub("%c", " "):gsub("%%", "%%%%"))
end

--- Fills rows with whole pieces. Past `max_rows`, the last one ends in an ellipsis.
---@param pieces string[]
---@param separator string
---@param width integer
---@param max_rows? integer
---@return string[]
function M.fill(pieces, separator, width, max_rows)
  local rows = {}
  for _, piece in ipairs(pieces) do
    local joined = rows[#rows] and rows[#rows] .. separator .. piece
    if joined and vim.api.nvim_strwidth(joined) <= width then
      rows[#rows] = joined
    elseif #rows == max_rows then
      rows[#rows] = M.fit(joined, width)
      break
    else
      table.insert(rows, M.fit(piece, width))
    end
  end
  return rows
end

--- A short form of prose. The whole text is always a key press away.
---@param text string
---@param width integer
---@param max_rows integer
---@return string[]
function M.wrap(text, width, max_rows)
  local words = vim.split(text:sub(1, width * (max_rows + 1) * 8), "[%s%c]+", { trimempty = true })
  local pieces = {}
  for _, word in ipairs(words) do
    -- A path, or a script without spaces, is broken wherever the row ends.
    while vim.api.nvim_strwidth(word) > math.max(width, 2) do
      local head = vim.fn.matchstr(word, ([[^.*\%%<%dv]]):format(math.max(width, 2) + 2))
      head = head ~= "" and head or word
      table.insert(pieces, head)
      word = word:sub(#head + 1)
    end
    table.insert(pieces, word)
  end
  return M.fill(pieces, " ", width, max_rows)
end

---@param milliseconds integer
---@return string
function M.duration(milliseconds)
  local seconds = math.floor(milliseconds / 1000)
  return seconds < 60 and seconds .. "s" or ("%dm %ds"):format(seconds / 60, seconds % 60)
end

---@param count integer
---@param noun string
---@return string
function M.plural(count, noun)
  return ("%d %s%s"):format(count, noun, count == 1 and "" or "s")
end

return M
