local M = {}

--- For a status line: such as `⚑2 ↑1` for two open flags and one unsent note, else empty.
---@return string
function M.status()
  return require('chronicle.status').text()
end

return M
