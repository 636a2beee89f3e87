--- Offers the named inline prompts as code actions. That takes a language client, so one joins only those buffers that
--- have a real one already: elsewhere, a user's LspAttach mappings would replace `gd` and `K` with nothing behind them.
local config = require("codex-bridge.config")

local NAME = "codex-bridge-actions"
local COMMAND = "codex-bridge.inline"

local M = {}

---@param params lsp.CodeActionParams
---@return lsp.CodeAction[]
local function actions_for(params)
  local actions = {}
  for name in vim.spairs(config.options.prompts) do
    local named, title = assert(config.named_prompt(name)), "Codex: " .. name
    local kind = named.diagnostics and "quickfix.codex" or "refactor.codex." .. name
    local is_wanted = not params.context.only
      or vim.iter(params.context.only):any(function(wanted)
        return vim.startswith(kind .. ".", wanted .. ".")
      end)
    if named.inline and is_wanted then
      local command = { title = title, command = COMMAND, arguments = { name, params.range } }
      table.insert(actions, { title = title, kind = kind, command = command })
    end
  end
  return actions
end

--- A server that lives inside Neovim, and holds nothing that a restart could lose.
---@param dispatchers vim.lsp.rpc.Dispatchers
---@return table
local function serve(dispatchers)
  local is_closing, requests = false, 0
  local function terminate()
    is_closing = true
    vim.schedule(function()
      dispatchers.on_exit(0, 0)
    end)
  end
  return {
    request = function(method, params, reply, on_replied)
      requests = requests + 1
      local id = requests
      local result = method == "initialize" and { capabilities = { codeActionProvider = true } }
        or method == "textDocument/codeAction" and actions_for(params)
        or nil
      vim.schedule(function()
        reply(nil, result, id)
        return on_replied and on_replied(id)
      end)
      return true, id
    end,
    notify = function(method)
      return method ~= "exit" or terminate() or true
    end,
    is_closing = function()
      return is_closing
    end,
    terminate = terminate,
  }
end

---@param command lsp.Command
local function run(command)
  local name, range = command.arguments[1], command.arguments[2] --[[@as lsp.Range]]
  -- Neovim's own range for a Visual selection can end past the line, or inside a character.
  local lines = { range = 2, line1 = range.start.line + 1, line2 = range["end"].line + 1 }
  require("codex-bridge.commands").call(
    name --[[@as string]],
    nil,
    not vim.deep_equal(range.start, range["end"]) and lines or nil
  )
end

---@param buf integer
local function join(buf)
  local clients = vim.api.nvim_buf_is_loaded(buf) and vim.lsp.get_clients({ bufnr = buf }) or {}
  if #clients > 0 and #vim.lsp.get_clients({ bufnr = buf, name = NAME }) == 0 and vim.bo[buf].buftype == "" then
    -- Neovim warns of a buffer whose clients count columns differently.
    local encoding = clients[1].offset_encoding
    vim.lsp.start({ name = NAME, cmd = serve, offset_encoding = encoding, commands = { [COMMAND] = run } }, {
      bufnr = buf,
      reuse_client = function(client)
        return client.name == NAME and client.offset_encoding == encoding and not client:is_stopped()
      end,
    })
  end
end

function M.offer()
  vim.api.nvim_create_autocmd("LspAttach", {
    group = vim.api.nvim_create_augroup("codex-bridge.code_actions", {}),
    callback = vim.schedule_wrap(function(event)
      join(event.buf)
    end),
  })
  vim.iter(vim.api.nvim_list_bufs()):each(join)
end

return M
