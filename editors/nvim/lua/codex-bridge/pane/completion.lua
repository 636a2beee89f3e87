--- Completes `@` files and context, `/` commands and `$` skills in the composer, as they are typed.
local mentions = require("codex-bridge.pane.mentions")

local api = vim.api

local M = {}

--- The word before the cursor, if it is one that can be completed.
---@return string? word
local function typed_word()
  local before = api.nvim_get_current_line():sub(1, vim.fn.col(".") - 1)
  return vim.fn.line(".") == 1 and before:match("^/[%w_:-]*$") or (" " .. before):match("[%s(]([@$]%S*)$")
end

---@param word string
---@param found { text: string, detail?: string }[]
---@return vim.v.completed_item[]
local function items_for(word, found)
  local items, is_mention = {}, word:sub(1, 1) == "@"
  for name, named in vim.spairs(is_mention and mentions.NAMED or {}) do
    if vim.startswith(name, word:sub(2)) then
      table.insert(items, { word = "@" .. name, menu = named.detail, equal = 1 })
    end
  end
  for _, one in ipairs(found) do
    local text = is_mention and mentions.of_file(one.text) or one.text
    table.insert(
      items,
      { word = text, menu = one.detail and require("codex-bridge.ui.text").fit(one.detail, 40), equal = 1 }
    )
  end
  return items
end

---@param server codex.Server
---@param buf integer
function M.attach(server, buf)
  vim.bo[buf].completeopt = "menuone,noselect"
  local asked
  api.nvim_create_autocmd({ "TextChangedI", "TextChangedP" }, {
    buffer = buf,
    callback = function()
      local word = typed_word()
      local is_new = word and word ~= asked and vim.fn.complete_info({ "selected" }).selected == -1
      asked = word
      if is_new then
        server:request("conversation/complete", { text = word }, function(found)
          if api.nvim_get_current_buf() == buf and vim.fn.mode() == "i" and typed_word() == word then
            vim.fn.complete(vim.fn.col(".") - #word, items_for(word --[[@as string]], found))
          end
        end, function() end)
      elseif
        not word
        and vim.fn.pumvisible() == 1
        and api.nvim_get_current_line():sub(1, vim.fn.col(".") - 1):find("%s$")
      then
        vim.fn.complete(vim.fn.col("."), {})
      end
    end,
  })
end

return M
