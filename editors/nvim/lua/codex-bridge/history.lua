--- The history panel: a list, the selected turn's details, and its source in the window that the user came from.
local actions = require("codex-bridge.actions")
local buffers = require("codex-bridge.host.buffers")
local document = require("codex-bridge.ui.document")
local keys = require("codex-bridge.keys")
local say = require("codex-bridge.ui.say")
local surface = require("codex-bridge.ui.surface")
local text = require("codex-bridge.ui.text")
local windows = require("codex-bridge.host.windows")

local api = vim.api

local WIDE_COLUMNS = 100
local REFRESH_MS = 150
local MAX_PROMPT_CELLS = 24
local MAX_ROW_CELLS = 300
local VIEWS = { "conversation", "reviewed", "before", "comparison", "changes" }
local LIST_HINTS = { { "open", "open" }, { "next_view", "view" }, { "search", "search" }, { "help", "help" } }
local DETAIL_HINTS = { { "refine", "continue" }, { "pin", "pin" }, { "resolve", "resolve" }, { "forget", "forget" } }

local M = {}

local namespace = api.nvim_create_namespace("codex-bridge.history")
local panel

local function selected()
  return panel.rows[api.nvim_win_get_cursor(panel.list)[1]]
end

--- Shows a buffer in the user's window without a trace in the jump list or the alternate file.
---@param origin { win: integer }
---@param buf integer
---@param view vim.fn.winrestview.dict
local function peek(origin, buf, view)
  if surface.is_open(origin.win) and api.nvim_buf_is_valid(buf) then
    api.nvim_win_call(origin.win, function()
      pcall(api.nvim_command, "silent keepalt keepjumps hide buffer " .. buf)
      vim.fn.winrestview(view)
    end)
  end
end

function M.close()
  local closing = panel
  if closing then
    panel = nil
    api.nvim_del_augroup_by_id(closing.group)
    surface.close(closing.detail)
    surface.close(closing.list)
    if closing.origin then
      peek(closing.origin, closing.origin.buf, closing.origin.view)
    end
    if surface.is_open(closing.came_from) then
      api.nvim_set_current_win(closing.came_from)
    end
  end
end

local function draw_bars()
  local scope = panel.edits and "Transactions" or "History"
  local position = ("%d/%d"):format(math.min(api.nvim_win_get_cursor(panel.list)[1], #panel.rows), #panel.rows)
  local parts = {
    scope .. " " .. position,
    panel.path and vim.fs.basename(panel.path) or "workspace",
    panel.query ~= "" and "/" .. panel.query or nil,
  }
  vim.wo[panel.list][0].winbar = " " .. text.literal(table.concat(parts, " · "))
  vim.wo[panel.list][0].statusline = " " .. text.literal(keys.hints(LIST_HINTS)) .. "%<"
  vim.wo[panel.detail][0].winbar = (" %s (%d/%d)"):format(
    VIEWS[panel.view]:gsub("^%l", string.upper),
    panel.view,
    #VIEWS
  )
  vim.wo[panel.detail][0].statusline = " " .. text.literal(keys.hints(DETAIL_HINTS)) .. "%<"
end

local function show_selected()
  local shown, row = panel, selected()
  draw_bars()
  if not row then
    return document.draw(panel.detail, {})
  end
  local key = row.id .. panel.view
  panel.server:request("history/view", { id = row.id, view = VIEWS[panel.view] }, function(view)
    if panel ~= shown or selected() ~= row then
      return
    end
    local place = { kind = "heading", text = ("%s · %s"):format(view.place, view.source), link = view.location }
    local sections = (panel.view == 1 or panel.view == 3)
        and vim.list_extend({ place, { kind = "hint", text = view.snippet } }, view.sections)
      or view.sections
    document.draw(panel.detail, sections)
    if panel.drawn ~= key then
      panel.drawn = key
      api.nvim_win_set_cursor(panel.detail, { 1, 0 })
      if view.location and panel.origin then
        local line = view.location.start + 1
        peek(
          panel.origin,
          buffers.load(panel.server:absolute(view.location.path)),
          { lnum = line, col = 0, topline = math.max(1, line - 2) }
        )
      end
    end
  end, function() end)
end

local function draw_list()
  local keep, lines, buf = selected(), {}, api.nvim_win_get_buf(panel.list)
  local cursor = math.max(1, api.nvim_win_get_cursor(panel.list)[1])
  panel.rows = {}
  for _, turns in ipairs(panel.discussions) do
    local is_expanded = panel.expanded[turns[1].discussion]
    for index, row in ipairs(is_expanded and turns or { turns[1] }) do
      local fold = index > 1 and "    " or #turns == 1 and "  " or is_expanded and "▾ " or "▸ "
      local state = row.status
        .. (row.resolved and ", resolved" or "")
        .. (row.source ~= "unchanged" and ", " .. row.source or "")
      table.insert(panel.rows, row)
      table.insert(lines, {
        fold .. text.fit(row.prompt, MAX_PROMPT_CELLS),
        text.fit((" · %s · %s · %s"):format(state, row.place, row.snippet), MAX_ROW_CELLS),
      })
      cursor = keep and keep.id == row.id and #lines or cursor
    end
  end
  local empty = panel.query ~= "" and "  No match" or "  Nothing here yet"
  api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  surface.write(buf, 0, -1, #lines > 0 and vim.tbl_map(table.concat, lines) or { empty })
  for index, parts in ipairs(lines) do
    api.nvim_buf_set_extmark(
      buf,
      namespace,
      index - 1,
      #parts[1],
      { end_col = #parts[1] + #parts[2], hl_group = "CodexHint" }
    )
  end
  api.nvim_win_set_cursor(panel.list, { math.min(cursor, math.max(1, #lines)), 0 })
  show_selected()
end

--- One request at a time, with a pause after each, however fast answers stream.
local function refresh()
  local shown = panel
  shown.is_due = shown.is_loading
  if shown.is_loading then
    return
  end
  shown.is_loading = true
  local filter = { path = panel.path, query = panel.query, edits = panel.edits }
  panel.server:request("history/list", filter, function(discussions)
    if panel == shown and surface.is_open(shown.list) and surface.is_open(shown.detail) then
      panel.discussions = discussions
      draw_list()
    end
    vim.defer_fn(function()
      shown.is_loading = false
      return panel == shown and shown.is_due and refresh()
    end, REFRESH_MS)
  end, function(message)
    M.close()
    say.error(message)
  end)
end

---@param buf integer
---@param server codex.Server
local function map_row_keys(buf, server)
  local function on_row(name, run)
    keys.map(buf, "n", name, function()
      local row = selected()
      return row and run(row)
    end)
  end
  on_row("open", function(row)
    M.close()
    actions.reopen(server, row.id)
  end)
  on_row("source", function(row)
    if not row.location then
      return say.quietly("Its source is gone or ambiguous.")
    end
    M.close()
    windows.jump(server, row.location)
  end)
  for _, name in ipairs({ "refine", "recheck", "pin", "handOff", "cancel" }) do
    local action = actions.BY_NAME[name]
    on_row(action.key, function(row)
      server:request("history/view", { id = row.id, view = "before" }, function(view)
        if not vim.list_contains(view.actions, name) then
          return say.quietly(
            view.target and ("This turn offers no %s."):format(action.label)
              or "Its source is gone or ambiguous. Select it again."
          )
        end
        if name ~= "cancel" then
          M.close()
        end
        if name == "pin" and view.location then
          windows.jump(server, view.location)
        end
        action.run(server, view)
      end)
    end)
  end
  for key, is_expanded in pairs({ expand = true, collapse = false }) do
    on_row(key, function(row)
      panel.expanded[row.discussion] = is_expanded
      while not is_expanded and (panel.rows[vim.fn.line(".") - 1] or {}).discussion == row.discussion do
        vim.cmd("normal! k")
      end
      draw_list()
    end)
  end
  on_row("resolve", function(row)
    server:request("history/resolve", { id = row.id, resolved = not row.resolved })
  end)
  on_row("forget", function(row)
    if vim.fn.confirm("Forget this whole discussion?", "&Forget\n&Keep", 2) == 1 then
      server:request("history/forget", { id = row.id })
    end
  end)
end

---@param buf integer
---@param is_list boolean
local function map_panel_keys(buf, is_list)
  keys.map(buf, "n", "close", M.close)
  keys.map_help(buf, "codex-bridge-history")
  keys.map(buf, "n", "switch", function()
    api.nvim_set_current_win(is_list and panel.detail or panel.list)
  end)
  if not is_list then
    return
  end
  keys.map(buf, "n", "next_view", function()
    panel.view = panel.view % #VIEWS + 1
    show_selected()
  end)
  keys.map(buf, "n", "scope", function()
    panel.path = not panel.path and panel.origin and buffers.path_of(panel.origin.buf) or nil
    refresh()
  end)
  keys.map(buf, "n", "search", function()
    vim.ui.input({ prompt = "Search history: " }, function(query)
      if panel then
        panel.query = query or panel.query
        refresh()
      end
    end)
  end)
  for name, scroll in pairs({ scroll_down = "\4", scroll_up = "\21" }) do
    keys.map(buf, "n", name, function()
      api.nvim_win_call(panel.detail, function()
        vim.cmd("normal! " .. scroll)
      end)
    end)
  end
end

--- With `edits`, it lists the turns that changed files.
---@param server codex.Server
---@param edits boolean
function M.open(server, edits)
  M.close()
  local source = windows.source()
  local opening = {
    server = server,
    edits = edits,
    query = "",
    view = edits and #VIEWS or 1,
    rows = {},
    expanded = {},
    came_from = api.nvim_get_current_win(),
  }
  opening.origin = source
    and { win = source, buf = api.nvim_win_get_buf(source), view = api.nvim_win_call(source, vim.fn.winsaveview) }
  local list, detail = surface.buffer(server, "codex-history", {}), surface.buffer(server, "codex-review", {})
  local height = math.max(8, math.floor(vim.o.lines * 0.5))
  opening.detail = surface.window(
    detail,
    false,
    { split = "below", win = -1, height = height },
    { winfixheight = true }
  )
  -- A narrow screen has room for the selected row only.
  local beside = vim.o.columns >= WIDE_COLUMNS and { split = "left", width = math.floor(vim.o.columns * 0.45) }
    or { split = "above", height = 2 }
  opening.list = surface.window(
    list,
    true,
    vim.tbl_extend("force", beside, { win = opening.detail }),
    { wrap = false, cursorline = true, winfixheight = true }
  )
  opening.group = api.nvim_create_augroup("codex-bridge.history", {})
  panel = opening
  vim.cmd.stopinsert()

  map_row_keys(list, server)
  map_panel_keys(list, true)
  map_panel_keys(detail, false)
  document.attach(server, detail, M.close)
  api.nvim_create_autocmd("CursorMoved", { group = panel.group, buffer = list, callback = show_selected })
  api.nvim_create_autocmd("WinClosed", {
    group = panel.group,
    pattern = { tostring(panel.list), tostring(panel.detail) },
    callback = vim.schedule_wrap(M.close),
  })
  -- Once the user has gone back to work in their window, its position is theirs again.
  api.nvim_create_autocmd("WinEnter", {
    group = panel.group,
    callback = function()
      if api.nvim_get_current_win() == source then
        opening.origin = nil
      end
    end,
  })
  draw_bars()
  refresh()
end

---@param server codex.Server
function M.on_event(server)
  if panel and panel.server == server then
    refresh()
  end
end

return M
