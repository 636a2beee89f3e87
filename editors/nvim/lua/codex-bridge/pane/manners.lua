--- Keeps the pane's windows out of the way of `:quit`, `:edit` and `:mksession`.
local surface = require("codex-bridge.ui.surface")
local windows = require("codex-bridge.host.windows")

local api = vim.api

local M = {}

--- Whether the current window is the only one in its tab page that is the user's own.
---@return boolean
local function is_last_of_users()
  local own = vim.tbl_filter(function(win)
    return api.nvim_win_get_config(win).relative == "" and not vim.b[api.nvim_win_get_buf(win)].codex_root
  end, api.nvim_tabpage_list_wins(0))
  return #own == 1 and own[1] == api.nvim_get_current_win()
end

--- Moves a buffer that was opened in one of the pane's windows to where files belong.
---@param pane codex.Pane
---@param win integer
---@param own integer The buffer that belongs there
local function evict(pane, win, own)
  local buf = surface.is_open(win) and api.nvim_win_get_buf(win)
  if not buf or buf == own or not api.nvim_buf_is_loaded(own) then
    return
  end
  local view, had_focus = api.nvim_win_call(win, vim.fn.winsaveview), api.nvim_get_current_win() == win
  local home = windows.source(win) or api.nvim_open_win(buf, false, { split = "left", win = -1 })
  api.nvim_win_call(home, function()
    vim.cmd("silent hide buffer " .. buf)
    vim.fn.winrestview({ lnum = view.lnum, col = view.col })
  end)
  api.nvim_win_set_buf(win, own)
  pane:hide()
  if had_focus then
    api.nvim_set_current_win(home)
  end
  pane:show()
end

--- Neovim would store each of our windows as an empty one, so the session is written again without them.
---@param panes table<codex.Server, codex.Pane>
local function rewrite_session(panes)
  local has_ours = vim.iter(api.nvim_list_wins()):any(function(win)
    return vim.b[api.nvim_win_get_buf(win)].codex_root ~= nil and api.nvim_win_get_config(win).relative == ""
  end)
  if not has_ours or vim.v.this_session == "" then
    return
  end
  require("codex-bridge.review").close()
  require("codex-bridge.history").close()
  local focused, restorers = api.nvim_get_current_buf(), {}
  for _, pane in pairs(panes) do
    if pane:is_visible() then
      local tab = api.nvim_win_get_tabpage(pane.transcript_win)
      pane:hide()
      restorers[pane] = tab
    end
  end
  vim.cmd("noautocmd mksession! " .. vim.fn.fnameescape(vim.v.this_session))
  for pane, tab in pairs(restorers) do
    if tab == api.nvim_get_current_tabpage() and vim.v.exiting == vim.NIL then
      pane:show()
    end
  end
  if vim.b[focused].codex_root then
    vim.fn.win_gotoid(vim.fn.bufwinid(focused))
  end
end

--- `:edit FILE` would take over an empty buffer that has no name. A bare `:edit` empties one that has.
---@param pane codex.Pane
---@param reopen fun(draft: string) Called after that, once the pane's buffers are gone
function M.name_buffers(pane, reopen)
  local draft = ""
  local buffers = { composer = pane.composer, transcript = pane.transcript.buf }
  for name, buf in pairs(buffers) do
    -- Another workspace's pane may have the plain name.
    if not pcall(api.nvim_buf_set_name, buf, "Codex " .. name) then
      api.nvim_buf_set_name(buf, ("Codex %s (%d)"):format(name, buf))
    end
    api.nvim_create_autocmd("BufUnload", {
      buffer = buf,
      callback = function()
        draft = api.nvim_buf_is_loaded(pane.composer) and surface.text(pane.composer) or draft
      end,
    })
    api.nvim_create_autocmd("BufReadCmd", {
      buffer = buf,
      once = true,
      callback = vim.schedule_wrap(function()
        local typed = draft
        pane:hide()
        for _, stale in pairs(buffers) do
          pcall(api.nvim_buf_delete, stale, { force = true })
        end
        reopen(typed)
      end),
    })
  end
end

---@param panes table<codex.Server, codex.Pane>
---@param group integer
function M.attach(panes, group)
  api.nvim_create_autocmd("QuitPre", {
    group = group,
    callback = function()
      for _, pane in pairs(is_last_of_users() and panes or {}) do
        if pane:is_visible() and api.nvim_win_get_tabpage(pane.transcript_win) == api.nvim_get_current_tabpage() then
          pane:hide()
        end
      end
    end,
  })
  api.nvim_create_autocmd("BufWinEnter", {
    group = group,
    callback = function()
      local win = api.nvim_get_current_win()
      for _, pane in pairs(panes) do
        local own = win == pane.transcript_win and pane.transcript.buf or win == pane.composer_win and pane.composer
        if own then
          vim.schedule(function()
            evict(pane, win, own)
          end)
        end
      end
    end,
  })
  api.nvim_create_autocmd("SessionWritePost", {
    group = group,
    callback = function()
      rewrite_session(panes)
    end,
  })
end

return M
