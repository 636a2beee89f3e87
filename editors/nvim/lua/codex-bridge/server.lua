--- One `codex-bridge lsp` process, which serves one workspace. It starts with the first request.
local config = require("codex-bridge.config")
local say = require("codex-bridge.ui.say")

local PROTOCOL = 1

local HOST = {
  snapshot = "buffers",
  unsavedPaths = "buffers",
  edit = "buffers",
  undo = "buffers",
  state = "windows",
  reveal = "windows",
  act = "language",
}

--- The modules whose `on_event` hears each kind of event. `exit` is our own.
local LISTENERS = {
  cards = { "cards" },
  current = { "cards" },
  discussion = { "popup", "history" },
  notice = { "ui.notice" },
  problem = { "ui.say" },
  transcript = { "pane" },
  exchange = { "pane" },
  answer = { "pane" },
  status = { "pane" },
  exit = { "pane", "popup", "cards" },
}

local Server = {}
Server.__index = Server

function Server.new(root, on_start)
  return setmetatable({ root = root, on_start = on_start, waiting = {}, pending = {} }, Server)
end

function Server:absolute(path)
  return vim.fs.joinpath(self.root, path)
end

function Server:dispatch(event)
  for _, name in ipairs(LISTENERS[event.type] or {}) do
    require("codex-bridge." .. name).on_event(self, event)
  end
end

local function host_handlers()
  local handlers = {}
  for name, module in pairs(HOST) do
    handlers["codex/" .. name] = function(_, params)
      local ok, result = pcall(require("codex-bridge.host." .. module)[name], params)
      if not ok then
        return nil, vim.lsp.rpc.rpc_response_error(vim.lsp.protocol.ErrorCodes.RequestFailed, tostring(result))
      end
      return result == nil and vim.NIL or result
    end
  end
  return handlers
end

function Server:fail_all(message)
  local pending = self.pending
  self.client_id, self.client, self.waiting, self.pending = nil, nil, {}, {}
  for request in pairs(pending) do
    request.on_error(message)
  end
end

function Server:start()
  if self.client_id then
    return
  end
  local command, options = config.command(), config.options
  if vim.fn.executable(command[1]) == 0 then
    return self:fail_all(("Cannot run %s. See :checkhealth codex-bridge"):format(command[1]))
  end
  local handlers = host_handlers()
  handlers["codex/events"] = function(_, params)
    for _, event in ipairs(params.events) do
      self:dispatch(event)
    end
  end
  self.client_id = vim.lsp.start({
    name = "codex-bridge",
    cmd = command,
    root_dir = self.root,
    handlers = handlers,
    commands = {
      ["codex-bridge.inline"] = function(action)
        require("codex-bridge.code_actions").run(self, action.arguments[1])
      end,
    },
    init_options = {
      protocol = PROTOCOL,
      stateDirectory = config.state_directory(),
      allowSensitivePaths = options.allow_sensitive_paths,
      autoApply = options.auto_apply,
      follow = options.follow,
      mcpServers = options.mcp_servers,
      features = options.features,
    },
    on_init = vim.schedule_wrap(function(client)
      local waiting = self.waiting
      self.client, self.waiting = client, {}
      self.on_start(self)
      for _, request in ipairs(waiting) do
        self:send(request)
      end
    end),
    on_exit = vim.schedule_wrap(function()
      self:fail_all("The server stopped. The next command starts it again.")
      self:dispatch({ type = "exit" })
    end),
  }, {
    attach = false,
    reuse_client = function()
      return false
    end,
  })
  if not self.client_id then
    self:fail_all("The server did not start. See :checkhealth codex-bridge")
  end
end

function Server:send(request)
  self.client:request("codex/" .. request.method, request.params, function(failure, result)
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

--- Never waits. Without `on_error`, a failure is shown to the user.
function Server:request(method, params, on_result, on_error)
  local request = {
    method = method,
    params = next(params) and params or vim.empty_dict(),
    on_result = on_result,
    on_error = on_error or say.error,
  }
  self.pending[request] = true
  if self.client then
    return self:send(request)
  end
  table.insert(self.waiting, request)
  self:start()
end

return Server
