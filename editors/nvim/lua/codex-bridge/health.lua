--- `:checkhealth codex-bridge`. It runs `codex-bridge doctor`, which uses no network.
local config = require("codex-bridge.config")

local TIMEOUT_MS = 60000

--- The others are about the delegation plugin, and about Neovim itself.
local RELEVANT = { node = true, codex = true, config = true, ["sign-in"] = true }

local M = {}

function M.check()
  local health = vim.health
  health.start("codex-bridge")
  if vim.fn.has("nvim-0.11") == 0 then
    return health.error("This plugin needs Neovim 0.11 or newer.")
  end
  if not require("codex-bridge.markdown").has_parsers then
    health.warn("Answers show as raw Markdown.", "Install the tree-sitter parsers markdown and markdown_inline.")
  end
  local command = config.subcommand("doctor")
  if not command then
    return health.error("The cmd option does not run `codex-bridge lsp`.", 'Give it the argument "lsp".')
  elseif vim.fn.executable(command[1]) == 0 then
    return health.error("Cannot run " .. command[1], {
      "With lazy.nvim: run `:Lazy build codex-bridge`, with Node 20.20 or newer on PATH.",
      "From a checkout: run `node scripts/build-for-neovim.mjs` in it.",
      "Otherwise install codex-bridge, and add what `codex-bridge config neovim` prints to init.lua.",
    })
  end
  health.ok("The server is: " .. table.concat(config.command(), " "))
  local result = vim.system(vim.list_extend(command, { "--json" }), { text = true, timeout = TIMEOUT_MS }):wait()
  local ok, report = pcall(vim.json.decode, result.stdout)
  if not ok then
    return health.error("`codex-bridge doctor` failed: " .. vim.trim(result.stderr))
  end
  local by_status = { ok = health.ok, skipped = health.info, warning = health.warn, error = health.error }
  for _, finding in ipairs(report.findings) do
    if RELEVANT[finding.check] or (finding.check == "sandbox" and config.options.shell) then
      local fix = finding.check == "sign-in" and finding.fix and "Run :Codex login" or finding.fix
      by_status[finding.status](finding.message, fix)
    end
  end
  local directory = config.state_directory()
  health.info(directory and "History is kept in " .. directory or "History is kept in memory only.")
end

return M
