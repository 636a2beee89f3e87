--- `:Codex login`: Codex's own sign-in, in a terminal window.
local config = require("codex-bridge.config")
local say = require("codex-bridge.ui.say")

local M = {}

---@param server codex.Server
---@param arguments string[] Those of `codex login`, such as `--device-auth`
---@return nil
function M.run(server, arguments)
  local command = config.subcommand("login")
  if not command or vim.fn.executable(command[1]) == 0 then
    return say.error("Cannot run codex-bridge. See :checkhealth codex-bridge")
  end
  vim.cmd("botright new")
  vim.fn.jobstart(vim.list_extend(command, arguments), {
    term = true,
    on_exit = function(_, code)
      if code == 0 and server.is_ready then
        server:request("conversation/open", {})
      end
    end,
  })
  vim.cmd.startinsert()
end

return M
