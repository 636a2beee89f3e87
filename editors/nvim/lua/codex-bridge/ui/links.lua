--- Following a Markdown link in an answer.
local say = require("codex-bridge.ui.say")
local windows = require("codex-bridge.host.windows")

--- Further links of one text stay as Markdown, which Enter follows too.
local MAX_SHORTENED_LINKS = 200

local M = {}

--- Each as `{ first, after, label, destination }`, with one-based byte columns. `a[1](x)` and code spans hold none.
local function in_line(line)
  local found = {}
  local prose = line:gsub("`[^`]+`", function(code)
    return ("c"):rep(#code)
  end)
  for first, middle, after in prose:gmatch("()%[[^][]+%]()%([^()]+%)()") do
    if not prose:sub(first - 1, first - 1):find("[%w_)%]]") then
      local destination = line:sub(middle + 1, after - 2):gsub("^<(.*)>$", "%1")
      table.insert(
        found,
        { first = first, after = after, label = line:sub(first + 1, middle - 2), destination = destination }
      )
    end
  end
  return found
end

--- Leaves only each link's label in `lines`, as Neovim wraps a line as if a concealed destination were still there.
--- Returns the links as `{ row, column, length, destination }`, zero-based.
function M.shorten(lines)
  local links, in_fence = {}, false
  for row, line in ipairs(lines) do
    in_fence = in_fence ~= (line:find("^%s*```") ~= nil)
    if not in_fence and #links < MAX_SHORTENED_LINKS and line:find("](", 1, true) then
      local short, after = "", 1
      for _, link in ipairs(vim.list_slice(in_line(line), 1, MAX_SHORTENED_LINKS - #links)) do
        short = short .. line:sub(after, link.first - 1)
        table.insert(links, { row = row - 1, column = #short, length = #link.label, destination = link.destination })
        short, after = short .. link.label, link.after
      end
      lines[row] = short .. line:sub(after)
    end
  end
  return links
end

function M.highlight(buf, namespace, first_row, links)
  for _, link in ipairs(links) do
    local mark = { end_col = link.column + link.length, hl_group = "CodexLink" }
    vim.api.nvim_buf_set_extmark(buf, namespace, first_row + link.row, link.column, mark)
  end
end

--- The link under the cursor: one of these shortened ones, or one that is still Markdown.
function M.at_cursor(shortened)
  local column = vim.fn.col(".")
  for _, link in ipairs(shortened) do
    if link.row == vim.fn.line(".") - 1 and link.column < column and column <= link.column + link.length then
      return link
    end
  end
  for _, link in ipairs(in_line(vim.api.nvim_get_current_line())) do
    if link.first <= column and column < link.after then
      return link
    end
  end
end

local function file_location(server, destination)
  local name, line = destination:match("^(.-)[:#]L?(%d+)[-:L%d]*$")
  for _, path in ipairs({ name or destination, vim.uri_decode(name or destination) }) do
    local real = vim.uv.fs_realpath(vim.fn.isabsolutepath(path) == 1 and path or server:absolute(path))
    local inside = real and vim.uv.fs_stat(real).type == "file" and vim.fs.relpath(server.root, real)
    if inside then
      return { path = inside, start = math.max(0, (tonumber(line) or 1) - 1) }
    end
  end
end

--- `leave` is called just before the user is taken to a file.
function M.follow(server, destination, leave)
  if destination:lower():find("^codex%-bridge:") then
    return server:request("annotations/find", { id = destination }, function(card)
      if not card then
        return say.quietly("That annotation is no longer there.")
      end
      leave()
      windows.jump(server, card, card.id)
      require("codex-bridge.annotations").show(server, card)
    end)
  elseif destination:find("^https?://") then
    -- The address is concealed, and the model chose it.
    return vim.fn.confirm("Open " .. vim.fn.strtrans(destination) .. "?", "&Open\n&Cancel", 2) == 1
      and vim.ui.open(destination)
  end
  local location = file_location(server, destination)
  if not location then
    return say.quietly("That link leads to no file in the workspace.")
  end
  leave()
  windows.jump(server, location)
end

return M
