-- Runs a second Neovim in a terminal buffer, so that tests type at a real screen and read it back.
-- Standard input takes one JSON array a line, [operation, arguments...], and each gets { result } or { error }.
local api = vim.api

local job, channel, socket
local exit_code = -1

local function connect()
  vim.wait(30000, function()
    local ok, opened = pcall(vim.fn.sockconnect, "pipe", socket, { rpc = true })
    channel = ok and opened or nil
    return ok
  end, 10)
  vim.wait(30000, function()
    return vim.rpcrequest(channel, "nvim_get_mode").blocking
      or vim.rpcrequest(channel, "nvim_get_vvar", "vim_did_enter") == 1
  end, 10)
end

local operations = {}

function operations.start(columns, rows, arguments)
  vim.o.laststatus, vim.o.columns, vim.o.lines = 0, columns, rows + 1
  socket = vim.fn.tempname()
  job = vim.fn.jobstart({ vim.v.progpath, "--listen", socket, unpack(arguments) }, {
    term = true,
    on_exit = function(_, code)
      exit_code = code
    end,
  })
  connect()
end

function operations.type(keys)
  return vim.rpcrequest(channel, "nvim_input", keys)
end

function operations.click(row, column)
  vim.rpcrequest(channel, "nvim_input_mouse", "left", "press", "", 0, row, column)
  return vim.rpcrequest(channel, "nvim_input_mouse", "left", "release", "", 0, row, column)
end

function operations.screen()
  return table.concat(api.nvim_buf_get_lines(0, 0, -1, true), "\n")
end

function operations.lua(code, arguments)
  local is_free = vim.wait(5000, function()
    return not vim.rpcrequest(channel, "nvim_get_mode").blocking
  end, 10)
  assert(is_free, "Neovim is waiting for a key:\n" .. operations.screen())
  return vim.rpcrequest(channel, "nvim_exec_lua", code, arguments)
end

function operations.exit_code()
  return exit_code
end

function operations.quit()
  pcall(vim.rpcrequest, channel, "nvim_input", "<C-\\><C-n><Cmd>qall!<CR>")
  return vim.fn.jobwait({ job }, 5000)
end

local partial, stdio = "", nil
stdio = vim.fn.stdioopen({
  on_stdin = function(_, lines)
    if vim.deep_equal(lines, { "" }) then
      return vim.cmd("qall!")
    end
    lines[1] = partial .. lines[1]
    partial = table.remove(lines)
    for _, line in ipairs(lines) do
      local request = vim.json.decode(line)
      local ok, result = pcall(operations[request[1]], unpack(request, 2))
      vim.fn.chansend(
        stdio,
        vim.json.encode({ [ok and "result" or "error"] = result or result ~= false and vim.NIL }) .. "\n"
      )
    end
  end,
})
