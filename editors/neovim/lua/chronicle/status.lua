--- The counts for a status line. They are fetched only once a status line has asked for them.
local M = {}

---@type table<integer, string> by client id
local texts = {}

---@param client vim.lsp.Client
local function fetch(client)
  client:request('chronicle/status', vim.empty_dict(), function(failure, status)
    if failure then
      return
    end
    local parts = {}
    for _, count in ipairs({ { '⚑', status.open_flags }, { '↑', status.unsent } }) do
      if count[2] > 0 then
        table.insert(parts, count[1] .. count[2])
      end
    end
    texts[client.id] = table.concat(parts, ' ')
    vim.cmd('redrawstatus!')
    vim.api.nvim_exec_autocmds('User', { pattern = 'ChronicleStatus', modeline = false })
  end)
end

---@return string
function M.text()
  local client = require('chronicle.server').attached_to(0)
  if client and not texts[client.id] then
    texts[client.id] = ''
    vim.schedule(function()
      fetch(client)
    end)
  end
  return client and texts[client.id] or ''
end

---@param client vim.lsp.Client
function M.refresh(client)
  if texts[client.id] then
    fetch(client)
  end
end

return M
