--- `:checkhealth codex-bridge`. It runs `codex-bridge doctor`, which uses no network.
local config = require("codex-bridge.config")

local TIMEOUT_MS = 60000

--- The others are about the sandbox, which these threads never use, and the delegation plugin.
local RELEVANT = { node = true, codex = true, config = true, ["sign-in"] = true }

local M = {}

local function doctor_command()
  local command = config.command()
  for index = #command, 2, -1 do
    if command[index] == "lsp" then
      command[index] = "doctor"
      return vim.list_extend(command, { "--json" })
    end
  end
end

function M.check()
  local health = vim.health
  health.start("codex-bridge")
  if vim.fn.has("nvim-0.11") == 0 then
    return health.error("This plugin needs Neovim 0.11 or newer.")
  end
  local command = doctor_command()
  if not command then
    return health.error("The cmd option does not run `codex-bridge lsp`.", 'Give it the argument "lsp".')
  elseif vim.fn.executable(command[1]) == 0 then
    return health.error("Cannot run " .. command[1], {
      "From a checkout: run `npm ci` in it, with Node 20.20 or newer.",
      "Otherwise install codex-bridge, and add what `codex-bridge config neovim` prints to init.lua.",
    })
  end
  health.ok("The server is: " .. table.concat(config.command(), " "))
  local result = vim.system(command, { text = true, timeout = TIMEOUT_MS }):wait()
  local ok, report = pcall(vim.json.decode, result.stdout)
  if not ok then
    return health.error("`codex-bridge doctor` failed: " .. vim.trim(result.stderr))
  end
  local by_status = { ok = health.ok, skipped = health.info, warning = health.warn, error = health.error }
  for _, finding in ipairs(report.findings) do
    if RELEVANT[finding.check] then
      by_status[finding.status](finding.message, finding.fix)
    end
  end
  local directory = config.state_directory()
  health.info(directory and "History is kept in " .. directory or "History is kept in memory only.")
end

return M
