if vim.g.loaded_codex_bridge then
  return
end
vim.g.loaded_codex_bridge = true

vim.api.nvim_create_user_command("Codex", function(invocation)
  require("codex-bridge.commands").run(invocation)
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
for name in mapped:gmatch("%S+") do
  local modes = (name == "inline" or name == "prompt") and { "n", "x" } or "n"
  vim.keymap.set(modes, ("<Plug>(codex-%s)"):format(name), ("<Cmd>Codex %s<CR>"):format(name))
end
