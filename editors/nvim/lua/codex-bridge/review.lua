--- The review: one file at a time in Neovim's diff mode, in a tab page of its own. The engine keeps the decisions.
local code = require("codex-bridge.markdown.code")
local document = require("codex-bridge.ui.document")
local keys = require("codex-bridge.keys")
local say = require("codex-bridge.ui.say")
local surface = require("codex-bridge.ui.surface")
local text = require("codex-bridge.ui.text")
local viewer = require("codex-bridge.ui.viewer")
local windows = require("codex-bridge.host.windows")

local api = vim.api

--- On a smaller screen the sides are stacked, and the explanation waits behind its key.
local SIDE_BY_SIDE_COLUMNS = 120
local EXPLAINED_ROWS = 32
local MAX_EXPLANATION_ROWS = 8
local ROWS_ABOVE_HUNK = 2

local SIDES = { "before", "after" }
local DIFF_WINDOW = { number = true, signcolumn = "yes:1", foldenable = true, linebreak = false, smoothscroll = false }

---@class codex.OpenReview
---@field server codex.Server
---@field review codex.Review
---@field index integer The file that shows
---@field wins { before: integer, after: integer, explanation?: integer }
---@field came_from integer
---@field counts { accepted: integer, rejected: integer }
---@field is_deciding? boolean

local M = {}

local namespace = api.nvim_create_namespace("codex-bridge.review")
---@type codex.OpenReview?
local open

function M.close()
  local closing = open
  if closing then
    open = nil
    local had_focus = vim.tbl_contains(closing.wins, api.nvim_get_current_win())
    for _, win in pairs(closing.wins) do
      surface.close(win)
    end
    if had_focus and surface.is_open(closing.came_from) then
      api.nvim_set_current_win(closing.came_from)
    end
  end
end

--- The hunk that the cursor is in, or nearest to.
---@param state codex.OpenReview
---@return integer
local function current_hunk(state)
  local side = api.nvim_get_current_win() == state.wins.before and "before" or "after"
  local row, nearest, least = api.nvim_win_get_cursor(state.wins[side])[1] - 1, 1, math.huge
  for index, hunk in ipairs(state.review.files[state.index].hunks) do
    local lines = hunk[side]
    local distance = math.max(lines.start - row, row - (lines.start + math.max(lines.count, 1) - 1), 0)
    if distance < least then
      nearest, least = index, distance
    end
  end
  return nearest
end

--- Neovim may group lines otherwise than the engine, so a sign shows exactly what the hunk keys would decide.
---@param state codex.OpenReview
local function mark_hunk(state)
  local files, index = state.review.files, current_hunk(state)
  local file = files[state.index]
  for _, side in ipairs(SIDES) do
    local buf, lines = api.nvim_win_get_buf(state.wins[side]), file.hunks[index][side]
    api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
    if lines.count > 0 then
      local sign = { sign_text = "▌", sign_hl_group = "CodexQuestion", end_row = lines.start + lines.count - 1 }
      api.nvim_buf_set_extmark(buf, namespace, lines.start, 0, sign)
    end
  end
  local title = { ("hunk %d/%d"):format(index, #file.hunks) }
  title[#title + 1] = #files > 1 and ("file %d/%d"):format(state.index, #files) or nil
  title[#title + 1] = file.note
  vim.wo[state.wins.before][0].winbar = (" Before · %%<%s · %s"):format(
    text.literal(file.path),
    text.literal(table.concat(title, " · "))
  )
end

---@param state codex.OpenReview
---@param index integer
local function go_to_hunk(state, index)
  local hunks = state.review.files[state.index].hunks
  local hunk = hunks[math.max(1, math.min(index, #hunks))]
  for _, side in ipairs(SIDES) do
    api.nvim_win_call(state.wins[side], function()
      local line = math.min(hunk[side].start + 1, vim.fn.line("$"))
      local top = math.max(1, hunk[side].start + 1 - ROWS_ABOVE_HUNK)
      vim.fn.winrestview({ lnum = line, col = 0, topline = math.min(top, line), topfill = 0 })
    end)
  end
  mark_hunk(state)
end

---@param state codex.OpenReview
---@param hunk integer
local function show_file(state, hunk)
  local file = state.review.files[state.index]
  local filetype = vim.filetype.match({ filename = file.path }) or ""
  local language = filetype ~= "" and code.parser_for(filetype)
  -- Diff mode compares lines, so a last newline that only one side has needs a line to show it.
  local ends_differ = file.before ~= ""
    and file.after ~= ""
    and (file.before:sub(-1) == "\n") ~= (file.after:sub(-1) == "\n")
  for _, side in ipairs(SIDES) do
    local buf = api.nvim_win_get_buf(state.wins[side])
    local content = ends_differ and file[side]:sub(-1) ~= "\n" and file[side] .. "\n\\ No newline at end of file"
      or file[side]
    vim.treesitter.stop(buf)
    surface.write(buf, 0, -1, content == "" and {} or text.lines((content:gsub("\n$", ""))))
    if language then
      vim.treesitter.start(buf, language)
    else
      vim.bo[buf].syntax = filetype
    end
  end
  api.nvim_win_call(state.wins.after, function()
    vim.cmd("diffupdate")
  end)
  go_to_hunk(state, hunk)
end

---@param state codex.OpenReview
local function finish(state)
  M.close()
  local accepted, rejected = state.counts.accepted, state.counts.rejected
  local outcome = state.review.kind ~= "proposed" and "Reviewed" or accepted > 0 and "Applied, not saved" or "Declined"
  say.quietly(("%s · %d accepted, %d rejected"):format(outcome, accepted, rejected))
end

---@param files codex.ReviewFile[]
---@return integer
local function count_hunks(files)
  return vim.iter(files):fold(0, function(sum, file)
    return sum + #file.hunks
  end)
end

---@param state codex.OpenReview
---@param accept boolean
---@param scope "hunk"|"file"|"all"
local function decide(state, accept, scope)
  if state.is_deciding then
    return
  end
  local file, hunk = state.review.files[state.index], current_hunk(state)
  local decision = { id = state.review.id, accept = accept }
  decision.path = scope ~= "all" and file.path or nil
  decision.hunk = scope == "hunk" and file.hunks[hunk].id or nil
  state.is_deciding = true
  ---@param review codex.Review
  state.server:request("reviews/decide", decision, function(review)
    local count = accept and "accepted" or "rejected"
    state.counts[count] = state.counts[count] + count_hunks(state.review.files) - count_hunks(review.files)
    state.is_deciding = false
    if open == state and #review.files == 0 then
      finish(state)
    elseif open == state then
      state.review, state.index = review, math.min(state.index, #review.files)
      show_file(state, review.files[state.index].path == file.path and hunk or 1)
    end
  end, function(message)
    state.is_deciding = false
    say.error(message)
  end)
end

---@param state codex.OpenReview
---@param buf integer
---@param actions codex.Action[]
local function map_keys(state, buf, actions)
  for _, action in ipairs(actions) do
    keys.map(buf, "n", action.key, function()
      M.close()
      action.run()
    end)
  end
  local scopes =
    { hunk = { "accept_hunk", "reject_hunk" }, file = { "apply", "decline" }, all = { "accept_all", "reject_all" } }
  for scope, names in pairs(scopes) do
    for index, name in ipairs(names) do
      keys.map(buf, "n", name, function()
        decide(state, index == 1, scope)
      end, { nowait = name ~= "decline" })
    end
  end
  -- Without these, the `d` of diff mode's own `do` and `dp` would reject the whole file.
  local is_after = buf == api.nvim_win_get_buf(state.wins.after)
  for name, accept in pairs({ keep_this_side = is_after, take_other_side = not is_after }) do
    keys.map(buf, "n", name, function()
      decide(state, accept, "hunk")
    end)
  end
  for prefix, direction in pairs({ next_ = 1, previous_ = -1 }) do
    keys.map(buf, "n", prefix .. "change", function()
      go_to_hunk(state, current_hunk(state) + direction)
    end)
    keys.map(buf, "n", prefix .. "file", function()
      state.index = (state.index - 1 + direction) % #state.review.files + 1
      show_file(state, 1)
    end)
  end
  keys.map(buf, "n", "explain", function()
    local explanation = state.review.explanation
    viewer.open(
      state.server,
      "Explanation",
      { { kind = "prose", text = explanation ~= "" and explanation or "Codex has given none." } },
      {}
    )
  end)
  keys.map(buf, "n", "open", function()
    local file = state.review.files[state.index]
    local line = file.hunks[current_hunk(state)][state.review.kind == "applied" and "after" or "before"].start
    M.close()
    windows.jump(state.server, { path = file.path, start = line })
  end)
  keys.map(buf, "n", "close", function()
    M.close()
    if state.review.kind ~= "applied" then
      say.quietly("It is applied once every hunk is decided. :Codex review goes on.")
    end
  end)
  keys.map_help(buf, "codex-bridge-review")
end

---@param state codex.OpenReview
local function show_explanation(state)
  local buf = surface.buffer(state.server, "codex-review", {})
  local win = surface.window(
    buf,
    false,
    { split = "above", win = -1, height = 1 },
    { winfixheight = true, statusline = " " }
  )
  state.wins.explanation = win
  api.nvim_win_call(win, function()
    vim.cmd("diffoff")
  end)
  surface.dress(win, { winbar = "" })
  document.draw(win, { { kind = "prose", text = state.review.explanation } })
  document.attach(state.server, buf, M.close)
  keys.map(buf, "n", "close", M.close)
  api.nvim_win_set_height(win, math.min(MAX_EXPLANATION_ROWS, api.nvim_win_text_height(win, {}).all))
end

---@param server codex.Server
---@param review codex.Review
---@param actions codex.Action[]
local function show(server, review, actions)
  M.close()
  vim.cmd.stopinsert()
  local came_from = api.nvim_get_current_win()
  local before, after = surface.buffer(server, "codex-diff", {}), surface.buffer(server, "codex-diff", {})
  vim.cmd("tab sbuffer " .. before)
  local wins = { before = api.nvim_get_current_win() }
  wins.after = api.nvim_open_win(after, true, { split = vim.o.columns >= SIDE_BY_SIDE_COLUMNS and "right" or "below" })
  local counts = { accepted = 0, rejected = 0 }
  local state = { server = server, review = review, index = 1, wins = wins, came_from = came_from, counts = counts }
  open = state
  for _, side in ipairs(SIDES) do
    local buf = api.nvim_win_get_buf(wins[side])
    api.nvim_buf_set_name(buf, ("Codex review (%s)"):format(side))
    api.nvim_win_call(wins[side], function()
      vim.cmd("diffthis")
    end)
    surface.dress(wins[side], DIFF_WINDOW)
    map_keys(state, buf, actions)
    api.nvim_create_autocmd("CursorMoved", {
      buffer = buf,
      callback = function()
        return open ~= state or mark_hunk(state)
      end,
    })
  end
  local hints = {
    { "accept_hunk", "accept" },
    { "reject_hunk", "reject" },
    { "apply", "accept file" },
    { "decline", "reject file" },
  }
  vim.wo[wins.after][0].winbar = " After · " .. text.literal(keys.hints(hints)) .. "%<"
  hints = {
    { "accept_all", "accept all" },
    { "reject_all", "reject all" },
    { "next_change", "next" },
    { "explain", "why" },
    { "close", "close" },
    { "help", "help" },
  }
  vim.wo[wins.after][0].statusline = " " .. text.literal(keys.hints(hints)) .. "%<"
  vim.wo[wins.before][0].statusline = " "
  if vim.o.lines >= EXPLAINED_ROWS and review.explanation ~= "" then
    show_explanation(state)
  end
  api.nvim_create_autocmd("WinClosed", {
    pattern = { tostring(wins.before), tostring(wins.after) },
    once = true,
    callback = vim.schedule_wrap(function()
      return open == state and M.close()
    end),
  })
  show_file(state, 1)
end

---@param server codex.Server
---@param id? string A turn's. Without it: the edit that waits, else the latest changes.
---@param actions? codex.Action[] Further keys, each of which closes the review
function M.open(server, id, actions)
  ---@param review codex.Review
  ---@return nil
  server:request("reviews/open", { id = id }, function(review)
    if #review.files == 0 then
      return say.quietly("None of that turn's changes is left to review.")
    end
    show(server, review, actions or {})
  end)
end

--- A waiting edit stops waiting when its turn is interrupted.
---@param server codex.Server
---@param event codex.Event
function M.on_event(server, event)
  if open and open.server == server then
    local has_lapsed = open.review.kind == "waiting" and not event.waiting and not open.is_deciding
    if event.type == "exit" or has_lapsed then
      M.close()
    end
  end
end

return M
