--- lazy.nvim runs this, in a coroutine, after it has installed or updated the plugin.
local top = vim.fs.dirname(vim.fs.normalize(debug.getinfo(1, "S").source:sub(2), { expand_env = false }))

if vim.fn.executable("node") == 0 then
  error("codex-bridge needs Node 20.20 or newer on PATH. Install it, then run :Lazy build codex-bridge", 0)
end

---@type vim.SystemCompleted?
local result
local build = vim.system({ "node", "scripts/build-for-neovim.mjs" }, { cwd = top, text = true }, function(completed)
  result = completed
end)
while not result and coroutine.running() do
  require("lazy.async").sleep(100)
end
result = result or build:wait()
if result.code ~= 0 then
  error("The build failed:\n" .. result.stdout .. result.stderr, 0)
end
