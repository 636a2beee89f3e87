--- What waits for the user, shown at the end of the transcript: an approval, a form, or an edit to review.
--- Nothing here takes the focus, so a key that is being typed elsewhere can never be an answer.
local Page = require("codex-bridge.ui.page")
local keys = require("codex-bridge.keys")
local review = require("codex-bridge.review")
local say = require("codex-bridge.ui.say")

---@class codex.Choice
---@field label string
---@field run fun()

--- A form is asked one field at a time.
---@class codex.Filling
---@field id string
---@field index integer
---@field values table<string, string>

local M = {}

---@param pane codex.Pane
---@param question codex.Question
---@param reply { option: string }|{ values: table<string, string> }
local function send(pane, question, reply)
  pane.server:request(
    "conversation/answer",
    vim.tbl_extend("force", reply, { id = question.id }),
    nil,
    function(message)
      pane.filling = nil
      M.draw(pane)
      say.error(message)
    end
  )
end

---@param pane codex.Pane
---@param question codex.Question
---@return codex.Field
---@return codex.Choice[]
local function field_choices(pane, question)
  if not pane.filling or pane.filling.id ~= question.id then
    pane.filling = { id = question.id, index = 1, values = vim.empty_dict() }
  end
  local filling = pane.filling --[[@as codex.Filling]]
  local field, choices = question.fields[filling.index], {}
  ---@param value? string
  ---@return nil
  local function fill(value)
    filling.values[field.name] = value
    if filling.index == #question.fields then
      return send(pane, question, { values = filling.values })
    end
    filling.index = filling.index + 1
    M.draw(pane)
  end
  for index, choice in ipairs(field.choices) do
    local function run()
      fill(choice.value)
    end
    choices[index] = { label = choice.label .. (choice.description and " · " .. choice.description or ""), run = run }
  end
  local function write()
    vim.ui.input({ prompt = "Answer: " }, function(typed)
      if typed and typed ~= "" then
        fill(typed)
      end
    end)
  end
  choices[#choices + 1] = field.takesText and { label = "Write an answer…", run = write } or nil
  choices[#choices + 1] = field.isOptional and { label = "Skip", run = fill } or nil
  return field, choices
end

---@param pane codex.Pane
---@return { title: string, detail: string, choices: codex.Choice[] }?
function M.current(pane)
  local question = (pane.status.questions or {})[1]
  if question then
    local title, detail, choices = question.title, question.detail, {}
    if question.fields and question.fields[1] then
      local field
      field, choices = field_choices(pane, question)
      detail = vim.trim(detail .. "\n" .. (field.title ~= title and field.title or ""))
    end
    for _, option in ipairs(question.options) do
      local function run()
        send(pane, question, { option = option.id })
      end
      table.insert(choices, { label = option.label, run = run })
    end
    return { title = title, detail = detail, choices = choices }
  elseif pane.waiting then
    local function run()
      review.open(pane.server)
    end
    return {
      title = "An edit waits for review",
      detail = pane.waiting.path,
      choices = { { label = "Review it", run = run } },
    }
  end
end

---@param pane codex.Pane
function M.draw(pane)
  local page, asked = Page.new(), M.current(pane)
  if pane.status.lacks then
    page:add_text(pane.status.lacks, "CodexQuestion")
  end
  if asked then
    page:add_text(asked.title, "CodexQuestion", "▶ ")
    if asked.detail ~= "" then
      page:add_text(asked.detail, nil, "  ")
    end
    for index, choice in ipairs(asked.choices) do
      page:add_text(choice.label, "CodexCommand", ("  %d. "):format(index), choice.run)
    end
  end
  local shown = { page.lines, pane.status.questions, pane.waiting }
  if not vim.deep_equal(shown, pane.asked) then
    pane.asked = shown
    pane.transcript:close_with(page)
  end
end

---@param pane codex.Pane
---@param number? integer Without it, the user picks from a list
---@return nil
function M.answer(pane, number)
  local asked = M.current(pane)
  if not asked then
    return say.quietly("Codex is not waiting for an answer.")
  elseif number and asked.choices[number] then
    return asked.choices[number].run()
  elseif number then
    return say.quietly(("Choose from 1 to %d."):format(#asked.choices))
  end
  pane:show()
  pane:follow()
  vim.cmd.redraw()
  local function format_item(choice)
    return choice.label
  end
  vim.ui.select(asked.choices, { prompt = asked.title, format_item = format_item }, function(choice)
    return choice and choice.run()
  end)
end

--- In the transcript, a digit is an answer while something waits, and otherwise a count.
---@param pane codex.Pane
function M.attach(pane)
  for number = 1, 9 do
    keys.map_key(pane.transcript.buf, "n", tostring(number), function()
      if not M.current(pane) then
        return tostring(number)
      end
      return ("<Cmd>Codex answer %d<CR>"):format(number)
    end, { expr = true, desc = "Codex: answer" })
  end
end

return M
