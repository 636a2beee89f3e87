--- One `codex-bridge lsp` process, which serves one workspace. It starts with the first request.
--- It shares only its framing with language servers: Neovim has no client for it, so `:lsp` and LspAttach never see it.
local config = require("codex-bridge.config")
local say = require("codex-bridge.ui.say")

local PROTOCOL = 2

---@class codex.Request
---@field method string
---@field params table
---@field on_result? fun(result: any): any
---@field on_error fun(message: string): any

---@class codex.Server
---@field root string
---@field is_ready boolean
---@field private rpc? vim.lsp.rpc.PublicClient
---@field private on_start fun()
---@field private waiting codex.Request[]
---@field private pending table<codex.Request, true>
local Server = {}
Server.__index = Server

---@param root string
---@param on_start fun()
---@return codex.Server
function Server.new(root, on_start)
  return setmetatable({ root = root, is_ready = false, on_start = on_start, waiting = {}, pending = {} }, Server)
end

---@param path string Relative to the workspace
---@return string
function Server:absolute(path)
  return vim.fs.joinpath(self.root, path)
end

---@private
---@param event codex.Event
function Server:dispatch(event)
  for _, listener in ipairs(require("codex-bridge.routes").LISTENERS[event.type] or {}) do
    listener(self, event)
  end
end

---@param method string
---@param params table
---@return any result
---@return lsp.ResponseError? failure
local function answer(method, params)
  local ok, result = pcall(require("codex-bridge.routes").REQUESTS[method], params)
  if not ok then
    return nil, vim.lsp.rpc.rpc_response_error(vim.lsp.protocol.ErrorCodes.RequestFailed, tostring(result))
  end
  return result == nil and vim.NIL or result
end

---@return table
local function settings()
  local options = config.options
  local model, effort = (options.inline_model or ""):lower():match("(%S+)%s*(%S*)")
  return {
    protocol = PROTOCOL,
    stateDirectory = config.state_directory(),
    allowSensitivePaths = options.allow_sensitive_paths,
    autoApply = options.auto_apply,
    reviewEdits = not options.auto_apply,
    shell = options.shell,
    saveUnsaved = options.save_unsaved,
    inlineModel = model and { model = model, effort = effort ~= "" and effort or nil },
    follow = options.follow,
    mcpServers = options.mcp_servers,
    features = options.features,
  }
end

---@private
---@param message string
function Server:fail_all(message)
  local pending = self.pending
  self.rpc, self.is_ready, self.waiting, self.pending = nil, false, {}, {}
  for request in pairs(pending) do
    request.on_error(message)
  end
end

function Server:start()
  if self.rpc then
    return
  end
  local command = config.command()
  local ok, rpc = pcall(vim.lsp.rpc.start, command, {
    server_request = answer,
    on_error = vim.schedule_wrap(function(_, failure)
      say.error("The connection to the server failed: " .. tostring(failure))
    end),
    notification = vim.schedule_wrap(function(_, params)
      for _, event in ipairs(params.events or {}) do
        self:dispatch(event)
      end
    end),
    on_exit = vim.schedule_wrap(function()
      self:fail_all("The server stopped. The next command starts it again.")
      self:dispatch({ type = "exit" })
    end),
  })
  if not ok then
    return self:fail_all(("Cannot run %s. See :checkhealth codex-bridge"):format(command[1]))
  end
  self.rpc = rpc
  local greeting =
    { rootUri = vim.uri_from_fname(self.root), capabilities = vim.empty_dict(), initializationOptions = settings() }
  rpc.request("initialize", greeting, function()
    if self.rpc ~= rpc then
      return
    end
    local waiting = self.waiting
    self.is_ready, self.waiting = true, {}
    self.on_start()
    for _, request in ipairs(waiting) do
      self:send(request)
    end
  end)
end

---@private
---@param request codex.Request
function Server:send(request)
  self.rpc.request("codex/" .. request.method, request.params, function(failure, result)
    if not self.pending[request] then
      return
    end
    self.pending[request] = nil
    if failure then
      request.on_error(failure.message)
    elseif request.on_result then
      request.on_result(result ~= vim.NIL and result or nil)
    end
  end)
end

--- Never waits.
---@param method string
---@param params table
---@param on_result? fun(result: any): any
---@param on_error? fun(message: string): any Without it, a failure is shown to the user.
---@return nil
function Server:request(method, params, on_result, on_error)
  local request = {
    method = method,
    params = next(params) and params or vim.empty_dict(),
    on_result = on_result,
    on_error = on_error or say.error,
  }
  self.pending[request] = true
  if self.is_ready then
    return self:send(request)
  end
  table.insert(self.waiting, request)
  self:start()
end

return Server
