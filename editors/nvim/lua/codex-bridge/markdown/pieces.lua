--- Cuts a long or growing Markdown text into pieces that render by themselves, so that none takes long.
local M = {}

--- Past this, a block is cut before a line that starts at the margin, unless it is code or a table.
local SOFT_LIMIT_BYTES = 1024
--- Past this, anything is cut.
local HARD_LIMIT_BYTES = 4096

---@class codex.Piece
---@field text string
---@field rest string What follows, beginning with whatever reopens a code block or a table that was cut
---@field is_spaced? boolean Whether a blank row belongs between the two

---@param source string
---@return codex.Piece
local function within_line(source)
  local space = source:sub(1, HARD_LIMIT_BYTES):match("^.*() ")
  local cut = space or HARD_LIMIT_BYTES - 1 + vim.str_utf_start(source, HARD_LIMIT_BYTES)
  return { text = source:sub(1, cut), rest = source:sub(cut + 1) }
end

--- The first piece, if no text that is yet to come could change how it looks.
---@param source string
---@return codex.Piece?
function M.first(source)
  local fence, reopening, previous = nil, "", "\n"
  local last_start, last_reopening
  local start = 1
  for line in source:sub(1, HARD_LIMIT_BYTES):gmatch("[^\n]*\n?") do
    local is_spaced, is_row = not previous:find("%S"), line:find("^%s*|") ~= nil
    local may_cut = is_spaced or start > SOFT_LIMIT_BYTES and not is_row
    if start > 1 and not fence and may_cut and line:find("^%S") then
      return { text = source:sub(1, start - 1), rest = source:sub(start), is_spaced = is_spaced }
    elseif line ~= "" and start > #reopening + 1 then
      last_start, last_reopening = start, (fence or is_row) and reopening or ""
    end
    local marks, label = line:match("^%s*(```+)([^`]*)$")
    if not marks then
      marks, label = line:match("^%s*(~~~+)(.*)$")
    end
    if fence and marks and vim.startswith(marks, fence) and not label:find("%S") then
      fence, reopening = nil, ""
    elseif marks and not fence then
      fence, reopening = marks, line
    elseif not fence and line:find("^%s*|[%s:|-]+$") then
      reopening = previous .. line
    end
    previous, start = line, start + #line
  end
  if #source <= HARD_LIMIT_BYTES then
    return nil
  elseif last_start and last_start > #last_reopening + 1 then
    return { text = source:sub(1, last_start - 1), rest = last_reopening .. source:sub(last_start) }
  end
  local piece = within_line(source)
  if fence and #piece.text > #reopening + 1 then
    piece.rest = reopening .. piece.rest
  end
  return piece
end

return M
