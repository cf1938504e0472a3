--- Annotations in the quickfix list.
local marks = require('chronicle.marks')
local server = require('chronicle.server')
local ui = require('chronicle.ui')

local M = {}

local SETTLED = '✓'

---@type { list: integer, root: string? }? The review queue that was opened last.
local review

local function item_of(region)
  local text = ('%s %s'):format(marks.symbol(region), region.headline)
  if region.warnings then
    text = ('%s — %s'):format(text, table.concat(region.warnings, '; '))
  end
  return {
    filename = vim.uri_to_fname(region.uri),
    lnum = region.range.start.line + 1,
    text = ui.shortened(text, 400),
    user_data = { chronicle = { uri = region.uri, id = region.id } },
  }
end

---@param title string
---@param regions table[]
---@param if_none string
function M.open(title, regions, if_none)
  if #regions == 0 then
    ui.refuse(if_none, vim.log.levels.INFO)
  end
  local items = vim.tbl_map(item_of, regions)
  vim.fn.setqflist({}, ' ', { title = 'Chronicle: ' .. title, items = items })
  vim.cmd(('botright copen %d'):format(math.min(10, 2 * #items + 1))) -- Most rows wrap.
end

---@param uri string
function M.open_review(uri)
  local queue = server.request(uri, 'chronicle/reviewQueue', vim.empty_dict())
  M.open('review', queue.regions, 'Nothing needs review.')
  review = { list = vim.fn.getqflist({ id = 0 }).id, root = server.root_of(vim.uri_to_fname(uri)) }
end

--- Settled entries stay where they are, ticked, so that :cnext goes on from the same place.
local function updated(items, regions)
  local fresh = vim.tbl_map(item_of, regions)
  local kept = vim.tbl_map(function(item)
    for position, other in ipairs(fresh) do
      if vim.deep_equal(other.user_data, item.user_data) then
        return table.remove(fresh, position)
      end
    end
    return vim.tbl_extend(
      'force',
      item,
      { valid = 0, text = SETTLED .. item.text:gsub('^%S+', ''):gsub(' — .*', '') }
    )
  end, items)
  return vim.list_extend(kept, fresh)
end

---@param client vim.lsp.Client
function M.refresh_review(client)
  local function is_current()
    return review
      and review.root == client.root_dir
      and vim.fn.getqflist({ id = 0 }).id == review.list
  end
  if not is_current() then
    return
  end
  client:request('chronicle/reviewQueue', vim.empty_dict(), function(failure, queue)
    if not failure and is_current() then
      local list = vim.fn.getqflist({ items = true, idx = 0 })
      local window = vim.fn.getqflist({ winid = 0 }).winid
      local cursor = window ~= 0 and vim.api.nvim_win_get_cursor(window)
      vim.fn.setqflist({}, 'r', { items = updated(list.items, queue.regions), idx = list.idx })
      if cursor then
        vim.api.nvim_win_set_cursor(window, cursor)
      end
    end
  end)
end

--- In the quickfix window, the annotation under the cursor.
---@return { uri: string, id: string }?
function M.target_at_cursor()
  local item = vim.fn.win_gettype() == 'quickfix' and vim.fn.getqflist()[vim.fn.line('.')]
  return item and type(item.user_data) == 'table' and item.user_data.chronicle or nil
end

return M
