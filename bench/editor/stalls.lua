-- Asks for the main loop every millisecond, and records the longest wait for it. Redrawing counts too.
local function processor_ms()
  local usage = vim.uv.getrusage()
  return (usage.utime.sec + usage.stime.sec) * 1000 + (usage.utime.usec + usage.stime.usec) / 1000
end

local timer = vim.uv.new_timer()
local last, last_processor = vim.uv.hrtime(), processor_ms()
local longest = { stall = 0, processor = 0 }

timer:start(
  1,
  1,
  vim.schedule_wrap(function()
    local now, processor = vim.uv.hrtime(), processor_ms()
    longest.stall = math.max(longest.stall, (now - last) / 1e6)
    longest.processor = math.max(longest.processor, processor - last_processor)
    last, last_processor = now, processor
  end)
)

return function()
  timer:close()
  return longest
end
