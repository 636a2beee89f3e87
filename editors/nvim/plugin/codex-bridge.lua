if vim.g.loaded_codex_bridge then
  return
end
vim.g.loaded_codex_bridge = true

vim.api.nvim_create_user_command("Codex", function(invocation)
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.notify("codex-bridge needs Neovim 0.11 or newer.", vim.log.levels.ERROR)
  end
  require("codex-bridge.commands").run(invocation --[[@as codex.Invocation]])
end, {
  desc = "Work with Codex (:help codex-bridge)",
  nargs = "*",
  range = true,
  complete = function(lead, line, at)
    return require("codex-bridge.commands").complete(lead, line:sub(1, at))
  end,
})

local mapped = "inline prompt pane hide interrupt new model activity history transactions last"
  .. " open next previous next-overlap previous-overlap dismiss dismiss-all"
  .. " toggle attach conversations answer shell plan review undo redo changes findings"
for name in mapped:gmatch("%S+") do
  local modes = (name == "inline" or name == "prompt" or name == "attach") and { "n", "x" } or "n"
  vim.keymap.set(modes, ("<Plug>(codex-%s)"):format(name), ("<Cmd>Codex %s<CR>"):format(name))
end
