--- The allow-listed actions, and what the buffer's own language servers know.
local windows = require("codex-bridge.host.windows")

local api = vim.api

local ANSWER_WAIT_MS = 10000

local M = {}

local QUERIES = {
  go_to_definition = "definition",
  go_to_declaration = "declaration",
  go_to_implementation = "implementation",
  go_to_type_definition = "typeDefinition",
  find_references = "references",
  hover = "hover",
}

---@param count integer
---@return fun()
local function diagnostic_motion(count)
  return function()
    if not vim.diagnostic.jump({ count = count }) then
      error("This file has no diagnostics.", 0)
    end
  end
end

local MOTIONS = {
  next_diagnostic = diagnostic_motion(1),
  previous_diagnostic = diagnostic_motion(-1),
  jump_back = function()
    vim.cmd("silent normal! \15")
  end,
  jump_forward = function()
    vim.cmd("silent normal! 1\t")
  end,
}

--- Calls back once, with the results by client, or with `nil` if there is no such server or it takes too long.
---@param buf integer
---@param method string
---@param params table|function
---@param wait_ms integer
---@param callback fun(results: table?)
---@return nil
function M.ask(buf, method, params, wait_ms, callback)
  if #vim.lsp.get_clients({ bufnr = buf, method = method }) == 0 then
    return callback(nil)
  end
  local is_answered = false
  local function once(results)
    if not is_answered then
      is_answered = true
      callback(results)
    end
  end
  vim.defer_fn(once, wait_ms)
  vim.lsp.buf_request_all(buf, method, params, once)
end

---@param result lsp.Location|lsp.Location[]
---@param client vim.lsp.Client
---@return table[]
local function locations_in(result, client)
  local items = vim.lsp.util.locations_to_items(vim.islist(result) and result or { result }, client.offset_encoding)
  return vim.tbl_map(function(item)
    local character = vim.str_utfindex(item.text, "utf-16", item.col - 1, false)
    return { path = item.filename, line = item.lnum - 1, character = character }
  end, items)
end

---@param win integer
---@param name string
---@return table
local function query(win, name)
  -- Neovim runs each request from a server in a coroutine, so this wait blocks nothing.
  local thread = coroutine.running()
  local function params(client)
    local position = vim.lsp.util.make_position_params(win, client.offset_encoding)
    return vim.tbl_extend("force", position, name == "references" and { context = { includeDeclaration = true } } or {})
  end
  local resume = vim.schedule_wrap(function(results)
    coroutine.resume(thread, results)
  end)
  M.ask(api.nvim_win_get_buf(win), "textDocument/" .. name, params, ANSWER_WAIT_MS, resume)
  local results = coroutine.yield()
  if not results then
    error(("No language server answered the %s request for this file."):format(name), 0)
  end
  local found = {}
  for id, response in pairs(results) do
    local result = response.result ~= vim.NIL and response.result
    if result and name == "hover" then
      vim.list_extend(found, vim.lsp.util.convert_input_to_markdown_lines(result.contents))
    elseif result then
      vim.list_extend(found, locations_in(result, assert(vim.lsp.get_client_by_id(id))))
    end
  end
  return name == "hover" and { text = table.concat(found, "\n") } or { locations = found }
end

---@param request { action: string }
---@return table
function M.act(request)
  local win = windows.source() or error("No window shows a file.", 0)
  if QUERIES[request.action] then
    return query(win, QUERIES[request.action])
  end
  windows.check_idle()
  local ok, failure = unpack(api.nvim_win_call(win, function()
    return { pcall(MOTIONS[request.action]) }
  end))
  return ok and vim.empty_dict() or error(failure, 0)
end

return M
