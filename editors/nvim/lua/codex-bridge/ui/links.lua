--- Following a Markdown link in an answer.
local say = require("codex-bridge.ui.say")
local windows = require("codex-bridge.host.windows")

local M = {}

--- Each as `{ first, after, label, destination }`, with one-based byte columns. `a[1](x)` and code spans hold none.
function M.in_line(line)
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

--- The destination of the link under the cursor.
function M.at_cursor()
  local column = vim.fn.col(".")
  for _, link in ipairs(M.in_line(vim.api.nvim_get_current_line())) do
    if link.first <= column and column < link.after then
      return link.destination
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
