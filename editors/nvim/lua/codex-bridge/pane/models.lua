--- The model picker: a model, then one of its efforts. Nothing changes until both are chosen.
local picker = require("codex-bridge.ui.picker")
local say = require("codex-bridge.ui.say")

local M = {}

---@param pane codex.Pane
---@param model { model: string, efforts: string[], defaultEffort: string }
---@param current codex.ModelChoice|{}
---@return nil
local function choose_effort(pane, model, current)
  local function choose(effort)
    pane.server:request("conversation/chooseModel", { model = model.model, effort = effort })
  end
  if #model.efforts == 0 then
    return choose(nil)
  end
  local now = current.model == model.model and current.effort or model.defaultEffort
  picker.open(pane.server, "Effort for " .. model.model, function(item)
    choose(item.label)
  end)(vim.tbl_map(function(effort)
    return { label = effort, detail = effort == model.defaultEffort and "default" or nil, is_current = effort == now }
  end, model.efforts))
end

---@param pane codex.Pane
function M.pick(pane)
  local function current()
    return pane.status.next or pane.status.current or {}
  end
  local supply = picker.open(pane.server, "Model", function(item)
    choose_effort(pane, item.model, current())
  end)
  pane:with_models(function(models)
    supply(vim.tbl_map(function(model)
      return {
        label = model.model,
        detail = model.description,
        is_current = model.model == current().model,
        model = model,
      }
    end, models))
  end, function(message)
    supply(nil)
    say.error(message)
  end)
end

return M
