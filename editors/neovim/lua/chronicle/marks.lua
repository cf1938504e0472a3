--- A sign and a headline on the line where annotations start.
local server = require('chronicle.server')
local ui = require('chronicle.ui')

local M = {}

local MOST_CHARACTERS = 70
-- Under diagnostics (10) and the usual git signs (6).
local SIGN_PRIORITY = 5

local namespace = vim.api.nvim_create_namespace('chronicle')
local is_hidden = false

---@param region table
---@return string
function M.symbol(region)
  return region.needs_review and '⚑' or '※'
end

---@param buffer integer
function M.clear(buffer)
  if vim.api.nvim_buf_is_valid(buffer) then
    vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  end
end

---@return table<integer, table[]>
local function by_first_line(regions)
  local starting = {}
  for _, region in ipairs(regions) do
    if not region.whole_folder then -- A folder's rules would mark every file.
      local line = region.range.start.line
      starting[line] = starting[line] or {}
      table.insert(starting[line], region)
    end
  end
  return starting
end

local function draw(buffer, regions)
  local options = type(vim.g.chronicle) == 'table' and vim.g.chronicle or {}
  M.clear(buffer)
  for line, here in pairs(by_first_line(regions)) do
    local doubted = vim.iter(here):find(function(region)
      return region.needs_review
    end)
    local first = doubted or here[1]
    local mark = { priority = SIGN_PRIORITY, invalidate = true, strict = false }
    if options.signs ~= false then
      mark.sign_text = M.symbol(first)
      mark.sign_hl_group = doubted and 'ChronicleDoubt' or 'ChronicleSign'
    end
    if options.headlines ~= false then
      local more = #here > 1 and (' (+%d)'):format(#here - 1) or ''
      mark.hl_mode = 'combine'
      mark.virt_text = {
        { (' %s '):format(M.symbol(first)), doubted and 'ChronicleDoubt' or 'ChronicleHeadline' },
        { ui.shortened(first.headline, MOST_CHARACTERS) .. more, 'ChronicleHeadline' },
      }
    end
    vim.api.nvim_buf_set_extmark(buffer, namespace, line, 0, mark)
  end
end

---@param buffer integer
function M.refresh(buffer)
  local client = server.attached_to(buffer)
  if is_hidden or not client or not vim.api.nvim_buf_is_loaded(buffer) then
    return
  end
  local tick = vim.b[buffer].changedtick
  local params = { textDocument = { uri = vim.uri_from_bufnr(buffer) } }
  client:request('chronicle/annotations', params, function(failure, result)
    if failure or is_hidden or not client.attached_buffers[buffer] then
      return
    elseif vim.api.nvim_buf_is_loaded(buffer) and vim.b[buffer].changedtick == tick then
      draw(buffer, result.regions) -- An answer about older text would mark the wrong lines.
    end
  end, buffer)
end

function M.toggle()
  is_hidden = not is_hidden
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    M.clear(buffer)
    M.refresh(buffer)
  end
end

return M
