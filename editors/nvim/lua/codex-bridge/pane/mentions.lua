--- What a prompt's `@` mentions attach. They stay in its text, so a recalled prompt attaches the same things anew.
local buffers = require("codex-bridge.host.buffers")
local windows = require("codex-bridge.host.windows")

local api = vim.api

local MAX_PLACES = 200
local MAX_TERMINAL_LINES = 500

--- As src/editor/api.ts has it.
---@alias codex.Attachment table<string, any>

local M = {}

---@return integer buf
---@return string path
local function source_file()
  local win = windows.source()
  local buf = win and api.nvim_win_get_buf(win)
  local path = buf and buffers.path_of(buf)
  if not buf or not path then
    error("No window shows a file.", 0)
  end
  return buf, path
end

---@param title string
---@param places { path: string?, line: integer, text: string }[]
---@return codex.Attachment[]
local function listed(title, places)
  if #places == 0 then
    error(("There is nothing to attach for @%s."):format(title), 0)
  end
  return { { kind = "places", title = title, places = vim.list_slice(places, 1, MAX_PLACES), total = #places } }
end

--- The terminal that shows in this tab page, else the one that was used last.
---@return integer?
local function terminal_buffer()
  local terminals = vim.tbl_filter(function(info)
    return vim.bo[info.bufnr].buftype == "terminal"
  end, vim.fn.getbufinfo({ bufloaded = 1 }))
  local function rank(info)
    return vim.fn.bufwinid(info.bufnr) ~= -1 and math.huge or info.lastused
  end
  table.sort(terminals, function(a, b)
    return rank(a) > rank(b)
  end)
  return terminals[1] and terminals[1].bufnr
end

--- To attach a file that has one of these names, write `@./name`.
---@type table<string, { detail: string, collect: fun(): codex.Attachment[] }>
M.NAMED = {
  buffer = {
    detail = "The current file",
    collect = function()
      return { { kind = "file", path = select(2, source_file()) } }
    end,
  },
  buffers = {
    detail = "Every open file",
    collect = function()
      return vim
        .iter(vim.fn.getbufinfo({ buflisted = 1 }))
        :map(function(info)
          local path = buffers.path_of(info.bufnr) or vim.bo[info.bufnr].buftype == "" and vim.uv.fs_realpath(info.name)
          return path and { kind = "file", path = path, optional = true } or nil
        end)
        :totable()
    end,
  },
  selection = {
    detail = "The lines last selected",
    collect = function()
      local buf, path = source_file()
      local first, last = api.nvim_buf_get_mark(buf, "<")[1], api.nvim_buf_get_mark(buf, ">")[1]
      if first == 0 then
        error("Nothing has been selected in " .. vim.fs.basename(path) .. ".", 0)
      end
      return { { kind = "file", path = path, start = first - 1, ["end"] = last - 1 } }
    end,
  },
  diagnostics = {
    detail = "Those of every open file",
    collect = function()
      local all = vim.diagnostic.get()
      table.sort(all, function(a, b)
        return a.severity < b.severity or (a.severity == b.severity and a.lnum < b.lnum)
      end)
      local places = vim.iter(all):map(function(one)
        local words = vim.diagnostic.severity[one.severity]:lower() .. ": " .. one.message
        local path = buffers.path_of(one.bufnr) or api.nvim_buf_get_name(one.bufnr)
        return { path = path, line = one.lnum, text = words }
      end)
      return listed("diagnostics", places:totable())
    end,
  },
  quickfix = {
    detail = "The quickfix list",
    collect = function()
      local places = vim.iter(vim.fn.getqflist()):map(function(item)
        local name = item.bufnr > 0 and api.nvim_buf_get_name(item.bufnr) or nil
        return {
          path = name and (vim.uv.fs_realpath(name) or name),
          line = math.max(0, item.lnum - 1),
          text = item.text,
        }
      end)
      return listed("quickfix", places:totable())
    end,
  },
  terminal = {
    detail = "The end of a terminal buffer",
    collect = function()
      local buf = terminal_buffer() or error("There is no terminal buffer.", 0)
      local last = api.nvim_buf_call(buf, function()
        return vim.fn.prevnonblank(vim.fn.line("$"))
      end)
      local lines = api.nvim_buf_get_lines(buf, math.max(0, last - MAX_TERMINAL_LINES), last, false)
      return { { kind = "text", title = "terminal", text = table.concat(lines, "\n") } }
    end,
  },
  diff = {
    detail = "The changes since Git's HEAD",
    collect = function()
      return { { kind = "diff" } }
    end,
  },
}

---@param server codex.Server
---@param name string
---@param lines string Such as `:3-6`, or empty
---@return codex.Attachment?
local function file_named(server, name, lines)
  local path = vim.fs.normalize(name, { expand_env = false })
  path = vim.fn.isabsolutepath(path) == 1 and path or vim.fs.normalize(server:absolute(path), { expand_env = false })
  local stat = vim.uv.fs_stat(path)
  if (stat and stat.type == "file") or buffers.find(path) then
    local first, last = lines:match("^:(%d+)%-?(%d*)")
    local start = first and math.max(0, first - 1)
    local is_image = vim.list_contains({ "png", "jpg", "jpeg", "gif", "webp" }, (path:match("%.(%w+)$") or ""):lower())
    return {
      kind = is_image and "image" or "file",
      path = path,
      start = start,
      ["end"] = tonumber(last) and math.max(0, last - 1) or start,
    }
  end
end

--- A word that names nothing, such as a decorator, is only text. Fails if a named thing is not there to attach.
---@param server codex.Server
---@param prompt string
---@return codex.Attachment[]
function M.attachments(server, prompt)
  local attachments, seen = {}, {}
  for at, word in (" " .. prompt):gmatch("[%s(]@()(%S+)") do
    local name, lines = prompt:sub(at - 1):match('^"([^"\n]+)"(%S*)')
    if not name then
      name, lines = word:gsub("[%.,;:!?)]+$", ""):match("^(.-)(:?[%d-]*)$")
      name, lines = lines:sub(1, 1) == ":" and name or name .. lines, lines:sub(1, 1) == ":" and lines or ""
    end
    if not seen[name .. lines] then
      seen[name .. lines] = true
      vim.list_extend(attachments, M.NAMED[name] and M.NAMED[name].collect() or { file_named(server, name, lines) })
    end
  end
  return attachments
end

--- How a prompt names this file.
---@param path string Relative to the workspace, or absolute
---@return string
function M.of_file(path)
  local name = M.NAMED[path] and "./" .. path or path
  return "@" .. (name:find("%s") and '"' .. name .. '"' or name)
end

return M
