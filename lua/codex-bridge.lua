--- Plugin managers look for a plugin at a repository's top, and this one is in editors/nvim.
local top =
  vim.fs.dirname(vim.fs.dirname(vim.fs.normalize(debug.getinfo(1, "S").source:sub(2), { expand_env = false })))
local plugin = vim.fs.joinpath(top, "editors/nvim")

vim.opt.runtimepath:append(vim.fn.escape(plugin, ","))
return dofile(vim.fs.joinpath(plugin, "lua/codex-bridge/init.lua"))
