--- What an inline request is about: the selection, else the enclosing function, else the line.
local language = require("codex-bridge.host.language")
local positions = require("codex-bridge.host.positions")
local text = require("codex-bridge.ui.text")

local SYMBOL_WAIT_MS = 1000
local MAX_QUOTED_DIAGNOSTICS = 20
local MAX_DIAGNOSTIC_CELLS = 500

---@class codex.Target
---@field kind string
---@field start integer
---@field end integer
---@field range? lsp.Range

local M = {}

local FUNCTION_NODES = {
  arrow_function = true,
  constructor_declaration = true,
  func_literal = true,
  ["function"] = true,
  function_declaration = true,
  function_definition = true,
  function_expression = true,
  function_item = true,
  generator_function_declaration = true,
  method = true,
  method_declaration = true,
  method_definition = true,
  singleton_method = true,
}

local kinds = vim.lsp.protocol.SymbolKind
local FUNCTION_SYMBOLS = { [kinds.Function] = true, [kinds.Method] = true, [kinds.Constructor] = true }

---@param kind string
---@param first integer
---@param last integer
---@return codex.Target
local function lines(kind, first, last)
  return { kind = kind, start = first, ["end"] = last }
end

--- A range that ends at the start of a line does not include that line.
---@param first integer
---@param row integer
---@param column integer
---@return integer
local function last_row(first, row, column)
  return column == 0 and row > first and row - 1 or row
end

--- The Visual selection, or the command's range. It leaves Visual mode. `false` is for a block.
---@param invocation codex.Invocation
---@return codex.Target|false|nil
function M.selected(invocation)
  local kind, from, to = vim.fn.mode(), vim.fn.getpos("v"), vim.fn.getpos(".")
  if kind:find("^[vV\22]") then
    vim.cmd("normal! \27")
  elseif invocation.range == 0 then
    return nil
  else
    kind, from, to = vim.fn.visualmode(), vim.fn.getpos("'<"), vim.fn.getpos("'>")
    if invocation.range == 1 or from[2] ~= invocation.line1 or to[2] ~= invocation.line2 then
      kind, from, to = "V", { 0, invocation.line1, 1 }, { 0, invocation.line2, 1 }
    end
  end
  if kind == "\22" then
    return false
  end
  local range = positions.selection(0, kind, from, to)
  return vim.tbl_extend(
    "force",
    lines(kind == "V" and "lines" or "characters", range.start.line, math.max(from[2], to[2]) - 1),
    { range = range }
  )
end

--- The diagnostics of the selected lines, or else of the cursor's, as a list to end a prompt with.
---@param invocation codex.Invocation
---@return string
function M.quoted_diagnostics(invocation)
  local from, to = vim.fn.line("v"), vim.fn.line(".")
  local first = invocation.range > 0 and invocation.line1 or math.min(from, to)
  local last = invocation.range > 0 and invocation.line2 or math.max(from, to)
  return vim
    .iter(vim.diagnostic.get(0))
    :filter(function(diagnostic)
      return diagnostic.lnum < last and first <= diagnostic.end_lnum + 1
    end)
    :take(MAX_QUOTED_DIAGNOSTICS)
    :map(function(diagnostic)
      return ("\n- Line %d: %s"):format(diagnostic.lnum + 1, text.fit(diagnostic.message, MAX_DIAGNOSTIC_CELLS))
    end)
    :join("")
end

---@param buf integer
---@param row integer
---@param column integer
---@return codex.Target?
local function by_syntax(buf, row, column)
  local parser = vim.treesitter.get_parser(buf, nil, { error = false })
  if not parser then
    return nil
  end
  parser:parse({ row, row + 1 })
  -- In the indentation, the cursor is not yet inside the function that starts on its line.
  column = math.max(column, #positions.line(buf, row):match("^%s*"))
  local node = parser:named_node_for_range({ row, column, row, column }, { ignore_injections = false })
  while node and not FUNCTION_NODES[node:type()] do
    node = node:parent()
  end
  if node then
    local first, _, last, last_column = node:range()
    return lines("function", first, last_row(first, last, last_column))
  end
end

---@param symbols any
---@param row integer
---@param best? codex.Target
---@return codex.Target?
local function innermost(symbols, row, best)
  for _, symbol in ipairs(type(symbols) == "table" and symbols or {}) do
    local range = symbol.range or symbol.location.range
    local first, last = range.start.line, last_row(range.start.line, range["end"].line, range["end"].character)
    if FUNCTION_SYMBOLS[symbol.kind] and first <= row and row <= last and (not best or first >= best.start) then
      best = lines("function", first, last)
    end
    best = innermost(symbol.children, row, best)
  end
  return best
end

--- Calls back at once where tree-sitter knows, and otherwise once a language server has had its say.
---@param win integer
---@param callback fun(target: codex.Target)
---@return nil
function M.at_cursor(win, callback)
  local buf, cursor = vim.api.nvim_win_get_buf(win), vim.api.nvim_win_get_cursor(win)
  local row = cursor[1] - 1
  local found = by_syntax(buf, row, cursor[2])
  if found then
    return callback(found)
  end
  local params = { textDocument = vim.lsp.util.make_text_document_params(buf) }
  language.ask(buf, "textDocument/documentSymbol", params, SYMBOL_WAIT_MS, function(results)
    for _, response in pairs(results or {}) do
      found = innermost(response.result, row, found)
    end
    callback(found or lines("line", row, row))
  end)
end

return M
