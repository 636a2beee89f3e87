--- The text within one Markdown block, without its marks. They are left out rather than hidden with 'conceallevel',
--- because Neovim wraps a line as if its concealed parts were still there.
local STYLES = {
  emphasis = "@markup.italic",
  strong_emphasis = "@markup.strong",
  strikethrough = "@markup.strikethrough",
  code_span = "CodexCodeSpan",
}
local MARKS = { emphasis_delimiter = true, code_span_delimiter = true }
local LABELS = { link_text = true, image_description = true }
local ENTITIES = { ["&amp;"] = "&", ["&lt;"] = "<", ["&gt;"] = ">", ["&quot;"] = '"', ["&nbsp;"] = " " }

local M = {}

--- Only the outer language is parsed: each injection would cost a parser of its own.
---@param source string
---@param language string
---@return TSNode
function M.parse(source, language)
  return vim.treesitter.get_string_parser(source, language, { injections = { [language] = "" } }):parse()[1]:root()
end

---@param node TSNode
---@return integer first
---@return integer after
function M.bytes(node)
  local _, _, first, _, _, after = node:range(true)
  return first, after --[[@as integer]]
end

---@param node TSNode
---@param source string
---@return string
function M.text_of(node, source)
  local first, after = M.bytes(node)
  return source:sub(first + 1, after)
end

--- `a[1](x)` is code that lacks its backticks.
---@param node TSNode
---@param source string
---@return TSNode? label
---@return string? destination
local function link_in(node, source)
  local label, destination
  for _, child in ipairs(node:named_children()) do
    label = LABELS[child:type()] and child or label
    destination = child:type() == "link_destination" and M.text_of(child, source):gsub("^<(.*)>$", "%1") or destination
  end
  local first = M.bytes(node)
  if label and destination and not source:sub(first, first):find("[%w_)%]]") then
    return label, destination
  end
end

--- Each row's spans.
---@param source string
---@param group? string The colour of all of it
---@return codex.Span[][]
function M.rows(source, group)
  local rows = { {} }
  ---@param content string
  ---@param groups string[]
  ---@param destination? string
  local function add(content, groups, destination)
    for line, newline in content:gmatch("([^\n]*)(\n?)") do
      if line ~= "" then
        table.insert(rows[#rows], { text = line, groups = groups, destination = destination })
      end
      rows[#rows + 1] = newline ~= "" and {} or nil
    end
  end
  ---@param node TSNode
  ---@param groups string[]
  ---@param destination? string
  ---@return nil
  local function visit(node, groups, destination)
    local kind = node:type()
    if kind == "backslash_escape" then
      return add(M.text_of(node, source):sub(2), groups, destination)
    elseif kind == "entity_reference" then
      return add(ENTITIES[M.text_of(node, source)] or M.text_of(node, source), groups, destination)
    elseif kind == "uri_autolink" then
      local address = M.text_of(node, source):sub(2, -2)
      return add(address, { "CodexLink" }, address)
    elseif kind == "inline_link" or kind == "image" then
      local label, target = link_in(node, source)
      if label then
        return visit(label, { "CodexLink", unpack(groups) }, target)
      end
    end
    local inner = STYLES[kind] and vim.list_extend({ unpack(groups) }, { STYLES[kind] }) or groups
    local at, after = M.bytes(node)
    if not node:parent() then
      at, after = 0, #source
    end
    for _, child in ipairs(node:named_children()) do
      local first, child_after = M.bytes(child)
      add(source:sub(at + 1, first), inner, destination)
      -- One tilde means "about" or a home folder far more often than it strikes text out.
      if child:type() == "strikethrough" and kind ~= "strikethrough" and source:sub(first + 2, first + 2) ~= "~" then
        add(M.text_of(child, source), inner, destination)
      elseif not MARKS[child:type()] then
        visit(child, inner, destination)
      end
      at = child_after
    end
    add(source:sub(at + 1, after), inner, destination)
  end
  if source:find("[*_`~\\<&%[]") then
    visit(M.parse(source, "markdown_inline"), { group })
  else
    add(source, { group })
  end
  return rows
end

return M
