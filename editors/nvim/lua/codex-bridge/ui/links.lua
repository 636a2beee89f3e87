--- Following a Markdown link in an answer.
local say = require("codex-bridge.ui.say")
local windows = require("codex-bridge.host.windows")

local M = {}

---@param stops codex.Stop[]
---@return codex.Stop?
function M.at_cursor(stops)
  local row, column = vim.fn.line(".") - 1, vim.fn.col(".")
  return vim.iter(stops):find(function(stop)
    return stop.row == row and stop.column < column and column <= stop.column + stop.length
  end)
end

---@param server codex.Server
---@param destination string
---@return codex.Location?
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

---@param server codex.Server
---@param destination string
---@param leave fun() Called just before the user is taken to a file
---@return nil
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
    if vim.fn.confirm("Open " .. vim.fn.strtrans(destination) .. "?", "&Open\n&Cancel", 2) == 1 then
      vim.ui.open(destination)
    end
    return
  end
  local location = file_location(server, destination)
  if not location then
    return say.quietly("That link leads to no file in the workspace.")
  end
  leave()
  windows.jump(server, location)
end

return M
