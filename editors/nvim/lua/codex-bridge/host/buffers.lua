--- The engine's reads and edits. Each runs in one piece, so no key press can come between a check and a change.
local api = vim.api

local MAX_BUFFER_BYTES = 8 * 1024 * 1024

local M = {}

local UTF8 = (function()
  local R, P = vim.lpeg.R, vim.lpeg.P
  local tail = R("\128\191")
  local three = P("\224") * R("\160\191") + P("\237") * R("\128\159") + R("\225\236", "\238\239") * tail
  local four = P("\240") * R("\144\191") + P("\244") * R("\128\143") + R("\241\243") * tail
  return (R("\0\127") + R("\194\223") * tail + three * tail + four * tail * tail) ^ 0 * -1
end)()

--- The physical path of a loaded buffer that holds a file.
---@param buf integer
---@return string?
function M.path_of(buf)
  if not api.nvim_buf_is_loaded(buf) or vim.bo[buf].buftype ~= "" then
    return nil
  end
  local name = api.nvim_buf_get_name(buf)
  if name == "" or name:find("^%a[%w+.-]*://") then
    return nil
  end
  return vim.fs.normalize(vim.uv.fs_realpath(name) or name, { expand_env = false })
end

---@param path string
---@return integer?
function M.find(path)
  path = vim.fs.normalize(path, { expand_env = false })
  return vim.iter(api.nvim_list_bufs()):find(function(buf)
    return M.path_of(buf) == path
  end)
end

--- Gives the file a buffer, without showing it or asking about a swap file.
---@param path string
---@return integer
function M.load(path)
  local buf = M.find(path)
  if not buf then
    buf = vim.fn.bufadd(path)
    local shortmess = vim.o.shortmess
    vim.opt.shortmess:append("A")
    local ok, failure = pcall(api.nvim_command, ("silent call bufload(%d)"):format(buf))
    vim.o.shortmess = shortmess
    if not ok and not api.nvim_buf_is_loaded(buf) then
      error(failure, 0)
    end
  end
  return buf
end

---@param buf integer
---@return string
function M.version(buf)
  -- Both options decide what the text is, and neither advances 'changedtick'.
  local options = vim.bo[buf]
  return ("%d:%d:%s:%s"):format(buf, api.nvim_buf_get_changedtick(buf), options.endofline, options.fileencoding)
end

---@param buf integer
---@return string
local function disk_stamp(buf)
  local stat = vim.uv.fs_stat(api.nvim_buf_get_name(buf))
  return stat and ("%d:%d:%d"):format(stat.mtime.sec, stat.mtime.nsec, stat.size) or "missing"
end

local group = api.nvim_create_augroup("codex-bridge.buffers", {})

-- Neovim tells of a change on disk only once, so a conflict is remembered for as long as the file stays as it is.
api.nvim_create_autocmd("FileChangedShellPost", {
  group = group,
  callback = function(event)
    if vim.bo[event.buf].modified and vim.v.fcs_reason ~= "mode" then
      vim.b[event.buf].codex_conflict = disk_stamp(event.buf)
    end
  end,
})
api.nvim_create_autocmd({ "BufReadPost", "BufWritePost" }, {
  group = group,
  callback = function(event)
    local options = vim.bo[event.buf]
    if event.match == api.nvim_buf_get_name(event.buf) then
      vim.b[event.buf].codex_conflict = nil
      -- Saving has given the file a final newline, which Neovim does not note.
      if event.event == "BufWritePost" and options.fixendofline and not options.binary then
        options.endofline = true
      end
    end
  end,
})

--- Reloads an unmodified buffer whose file has changed. Returns whether saving would overwrite such a change.
---@param buf integer
---@return boolean
local function conflicts_with_disk(buf)
  -- Without this listener, Neovim would stop to ask the user.
  local listener = api.nvim_create_autocmd("FileChangedShell", {
    buffer = buf,
    callback = function()
      vim.v.fcs_choice = ""
      if vim.v.fcs_reason == "changed" or vim.v.fcs_reason == "conflict" then
        vim.b[buf].codex_conflict = disk_stamp(buf)
      end
    end,
  })
  pcall(api.nvim_command, "silent checktime " .. buf)
  api.nvim_del_autocmd(listener)
  local stamp = disk_stamp(buf)
  if stamp == "missing" or stamp ~= vim.b[buf].codex_conflict then
    return false
  elseif not vim.bo[buf].modified then
    api.nvim_buf_call(buf, function()
      vim.cmd("silent keepalt keepjumps edit")
    end)
    vim.b[buf].codex_conflict = nil
  end
  return vim.bo[buf].modified
end

---@param buf integer
---@return { text: string, version: string, unsaved: boolean }
local function snapshot_of(buf)
  local name = vim.fs.basename(api.nvim_buf_get_name(buf))
  if api.nvim_buf_get_offset(buf, api.nvim_buf_line_count(buf)) > MAX_BUFFER_BYTES + 1 then
    error(("%s is larger than the limit of %d KiB."):format(name, MAX_BUFFER_BYTES / 1024), 0)
  end
  local text = table.concat(api.nvim_buf_get_lines(buf, 0, -1, true), "\n")
  local encoding = vim.bo[buf].fileencoding
  if (encoding ~= "" and encoding ~= "utf-8") or not UTF8:match(text) then
    error(name .. " is not UTF-8 text. Convert it to UTF-8 first.", 0)
  end
  -- An empty file and one empty line look alike, but for their size.
  local is_empty = text == "" and api.nvim_buf_call(buf, vim.fn.wordcount).bytes == 0
  local ending = vim.bo[buf].endofline and not is_empty and "\n" or ""
  return { text = text .. ending, version = M.version(buf), unsaved = vim.bo[buf].modified }
end

--- The text is left out when the server says that it has this version.
---@param request { path: string, load: boolean, known?: string }
---@return table?
function M.snapshot(request)
  local buf = request.load and M.load(request.path) or M.find(request.path)
  if buf then
    conflicts_with_disk(buf)
    local is_known = request.known == M.version(buf)
    return is_known and { version = request.known, unsaved = vim.bo[buf].modified } or snapshot_of(buf)
  end
end

---@return string[]
function M.unsavedPaths()
  local modified = vim.tbl_filter(function(buf)
    return vim.bo[buf].modified
  end, api.nvim_list_bufs())
  return vim.iter(modified):map(M.path_of):totable()
end

local function end_undo_step()
  vim.cmd("let &l:undolevels = &l:undolevels")
end

---@param buf integer
---@param path string
---@return string? failure
local function save(buf, path)
  local stat, folder = vim.uv.fs_lstat(path), vim.fs.dirname(path)
  if
    (stat and stat.type ~= "file") or vim.fs.normalize(vim.uv.fs_realpath(folder) or "") ~= vim.fs.normalize(folder)
  then
    return "its path no longer leads to a regular file."
  end
  -- A file without a final newline keeps it that way.
  local fixes = vim.bo[buf].fixendofline
  vim.bo[buf].fixendofline = false
  local ok, failure = pcall(api.nvim_command, "silent keepalt write")
  vim.bo[buf].fixendofline = fixes
  return not ok and (tostring(failure):match("E%d+:[^\n]*") or tostring(failure)) or nil
end

---@param request { path: string, version: string, changes: table[], finalNewline: boolean, save: boolean, deadline: number }
---@return table outcome
function M.edit(request)
  local buf = M.find(request.path)
  local seconds, microseconds = vim.uv.gettimeofday()
  local conflicts = buf and conflicts_with_disk(buf)
  local reason = (not buf or M.version(buf) ~= request.version) and "stale"
    or seconds * 1000 + microseconds / 1000 > request.deadline and "expired"
    or (not vim.bo[buf].modifiable or vim.bo[buf].readonly) and "readOnly"
    or request.save and conflicts and "changedOnDisk"
  if reason or not buf then
    return { applied = false, reason = reason }
  end
  local outcome, had_newline = { applied = true }, vim.bo[buf].endofline
  vim.bo[buf].buflisted = true
  api.nvim_buf_call(buf, function()
    end_undo_step()
    for index = #request.changes, 1, -1 do
      local change = request.changes[index]
      api.nvim_buf_set_lines(buf, change.start, change.start + change.removed, true, change.lines)
    end
    local is_blank = api.nvim_buf_line_count(buf) == 1 and vim.fn.getline(1) == ""
    if is_blank then
      api.nvim_buf_set_lines(buf, 0, -1, true, request.finalNewline and { "" } or {})
    end
    if vim.bo[buf].endofline ~= (request.finalNewline or is_blank) then
      vim.bo[buf].endofline = request.finalNewline or is_blank
      vim.bo[buf].modified = true
    end
    -- What a formatter does on saving belongs to the same undo step.
    outcome.saveError = request.save and save(buf, request.path) or nil
    end_undo_step()
    outcome.step = ("%d:%d:%s"):format(buf, vim.fn.changenr(), had_newline)
  end)
  outcome.after = snapshot_of(buf)
  vim.schedule(function()
    api.nvim_exec_autocmds(
      "User",
      { pattern = "CodexEdited", data = { buf = buf, path = request.path }, modeline = false }
    )
  end)
  return outcome
end

--- Has each buffer without unsaved changes show what is on disk now.
function M.reload()
  for _, buf in ipairs(api.nvim_list_bufs()) do
    if M.path_of(buf) then
      conflicts_with_disk(buf)
    end
  end
end

--- Follows a file that was renamed, or deleted if there is no `to`. No window closes.
---@param request { path: string, to?: string }
function M.moved(request)
  local buf = M.find(request.path)
  if not buf or vim.bo[buf].modified then
    return
  end
  local wins = vim.fn.win_findbuf(buf)
  local successor = request.to and M.load(request.to) or #wins > 0 and api.nvim_create_buf(true, false)
  if successor then
    vim.bo[successor].buflisted = vim.bo[buf].buflisted
    for _, win in ipairs(wins) do
      api.nvim_win_call(win, function()
        local view = vim.fn.winsaveview()
        vim.cmd("silent keepalt hide buffer! " .. successor)
        vim.fn.winrestview(view)
      end)
    end
  end
  pcall(api.nvim_buf_delete, buf, {})
end

---@param request { path: string, step: string }
---@return boolean
function M.undo(request)
  local buf = M.find(request.path)
  return buf ~= nil
    and api.nvim_buf_call(buf, function()
      local is_latest = vim.startswith(request.step, ("%d:%d:"):format(buf, vim.fn.undotree().seq_cur))
      if is_latest then
        vim.cmd("silent undo")
        vim.bo[buf].endofline = vim.endswith(request.step, "true")
      end
      return is_latest
    end)
end

return M
