--- Which server a buffer belongs to, and keeping that server told about the buffer.
local Server = require("codex-bridge.server")
local buffers = require("codex-bridge.host.buffers")
local config = require("codex-bridge.config")

local SETTLE_MS = 120
--- A long file takes longer to send, so it must be still for longer.
local LINES_PER_MS = 20

local M = {}

local servers = {}
local timers = {}
local group = vim.api.nvim_create_augroup("codex-bridge.workspaces", {})

---@param root string
---@param path string
---@return boolean
local function contains(root, path)
  return vim.fs.relpath(root, path) ~= nil
end

---@param folder string
---@return boolean
local function holds_home(folder)
  return contains(folder, vim.uv.os_homedir() or "/")
end

--- Neither an empty `.git`, which Codex's sandbox can leave behind, nor a home folder under version control counts.
---@param path string
---@return string?
local function repository_of(path)
  local found = vim.fs.root(path, ".git")
  local is_real = found and (vim.fn.filereadable(found .. "/.git") + vim.fn.filereadable(found .. "/.git/HEAD") > 0)
  return found and is_real and not holds_home(found) and found or nil
end

---@return string root
---@return boolean is_repository
local function home_root()
  local cwd = vim.uv.fs_realpath(vim.fn.getcwd()) or vim.fn.getcwd()
  local repository = repository_of(cwd)
  return repository or cwd, repository ~= nil
end

---@param path? string
---@return string
local function root_of(path)
  local chosen = config.options.root and config.options.root(path)
  if chosen then
    return vim.uv.fs_realpath(chosen) or chosen
  end
  local home, is_repository = home_root()
  if not path or (is_repository and contains(home, path)) then
    return home
  end
  local is_project = contains(home, path) and not holds_home(home)
  return repository_of(path) or is_project and home or vim.fs.dirname(path)
end

---@param path string
local function announce(path)
  for root, server in pairs(servers) do
    if server.is_ready and contains(root, path) then
      server:request("bufferChanged", { path = path }, nil, function() end)
    end
  end
end

--- Tells the servers about the buffer once it has been still for a moment.
---@param buf integer
function M.touch(buf)
  local timer = timers[buf]
  if timer then
    timer:start(
      SETTLE_MS + math.floor(vim.api.nvim_buf_line_count(buf) / LINES_PER_MS),
      0,
      vim.schedule_wrap(function()
        local path = buffers.path_of(buf)
        return path and announce(path)
      end)
    )
  end
end

---@param buf integer
local function watch(buf)
  local path = buffers.path_of(buf)
  if path and not timers[buf] then
    local function touch()
      M.touch(buf)
    end
    timers[buf] = vim.uv.new_timer()
    vim.api.nvim_buf_attach(buf, false, {
      on_lines = touch,
      on_changedtick = touch,
      on_reload = touch,
      on_detach = function()
        timers[buf]:close()
        timers[buf] = nil
      end,
    })
  end
  M.touch(buf)
end

local function watch_all()
  vim.api.nvim_create_autocmd({ "BufReadPost", "BufNewFile", "BufWritePost", "BufFilePost" }, {
    group = vim.api.nvim_create_augroup("codex-bridge.watch", {}),
    callback = function(event)
      vim.schedule(function()
        watch(event.buf)
      end)
    end,
  })
  vim.iter(vim.api.nvim_list_bufs()):each(watch)
  if config.options.code_actions then
    require("codex-bridge.code_actions").offer()
  end
end

---@param root string
---@return codex.Server
local function at(root)
  servers[root] = servers[root] or Server.new(root, watch_all)
  return servers[root]
end

--- The server for where the user is. It is not started yet.
---@return codex.Server
function M.current()
  local source = require("codex-bridge.host.windows").source()
  return at(vim.b.codex_root or root_of(source and buffers.path_of(vim.api.nvim_win_get_buf(source))))
end

--- Starts the server, though not Codex, with the first file of the project that Neovim is in.
function M.autostart()
  local function consider(buf)
    local path = buffers.path_of(buf)
    local root = path and root_of(path)
    if root and not servers[root] and (config.options.root or root == home_root()) then
      at(root):start()
    end
  end
  vim.api.nvim_clear_autocmds({ group = group })
  vim.api.nvim_create_autocmd({ "BufReadPost", "BufNewFile" }, {
    group = group,
    callback = vim.schedule_wrap(function(event)
      consider(event.buf)
    end),
  })
  vim.schedule(function()
    vim.iter(vim.api.nvim_list_bufs()):each(consider)
  end)
end

return M
