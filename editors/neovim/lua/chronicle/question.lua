--- Questions from the server wait until the user asks for them. A prompt that opens by itself
--- takes whatever is being typed for its answer.
local ui = require('chronicle.ui')

local M = {}

---@type { request: lsp.ShowMessageRequestParams, reply: function }[]
local waiting = {}

--- Neovim runs the handler of a server's request in a coroutine, so this can wait.
---@param request lsp.ShowMessageRequestParams
function M.hold(request)
  local start = ui.shortened(request.message, vim.v.echospace - 32)
  ui.say(start .. ' (:Chronicle answer)')
  return ui.await(function(reply)
    table.insert(waiting, { request = request, reply = reply })
  end)
end

function M.answer()
  local held = waiting[1] or ui.refuse('The server has no question.', vim.log.levels.INFO)
  local items = vim.tbl_map(function(action)
    return { label = action.title, action = action }
  end, held.request.actions or {})
  local chosen = ui.choose(held.request.message, items)
  if chosen and waiting[1] == held then
    table.remove(waiting, 1).reply(chosen.action)
  end
end

return M
