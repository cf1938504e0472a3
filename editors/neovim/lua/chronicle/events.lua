--- What the plugin does when a file opens, the text changes or the notes move.
local marks = require('chronicle.marks')
local server = require('chronicle.server')

local M = {}

---@return vim.lsp.Client?
local function our_client(id)
  local client = vim.lsp.get_client_by_id(id)
  return client and client.name == 'chronicle' and client or nil
end

--- `vim.lsp.enable` passes over files that have no filetype, and is silent about a missing server.
function M.file_opened(event)
  vim.schedule(function()
    local is_wanted = vim.api.nvim_buf_is_loaded(event.buf) and server.is_enabled()
    local root = is_wanted and server.root_of_buffer(event.buf)
    if not root then
      return
    end
    local config = vim.lsp.config.chronicle
    if server.missing() then
      local message = ('chronicle: %s See :checkhealth chronicle.'):format(server.missing())
      vim.notify_once(message, vim.log.levels.WARN)
    elseif vim.bo[event.buf].filetype == '' and not config.filetypes then
      if type(config.root_dir) == 'function' then
        config.root_dir(event.buf, function(chosen)
          server.start(chosen, event.buf)
        end)
      else
        server.start(config.root_dir, event.buf)
      end
    end
  end)
end

--- Neovim gives K to any server with hovers. Where ours is the only one and has nothing to say,
--- K should still run 'keywordprg'.
local function hover_or_look_up()
  local clients = vim.lsp.get_clients({ bufnr = 0, method = 'textDocument/hover' })
  local is_silent = #clients == 0
  if #clients == 1 and clients[1].name == 'chronicle' then
    local params = vim.lsp.util.make_position_params(0, clients[1].offset_encoding)
    local reply = clients[1]:request_sync('textDocument/hover', params, 1000, 0)
    is_silent = reply ~= nil and type(reply.result) ~= 'table'
  end
  if is_silent then
    vim.api.nvim_feedkeys((vim.v.count > 0 and vim.v.count or '') .. 'K', 'ni', false)
  else
    vim.lsp.buf.hover()
  end
end

function M.attached(event)
  if not our_client(event.data.client_id) then
    return
  end
  vim.api.nvim_buf_call(event.buf, function()
    local mapping = vim.fn.maparg('K', 'n', false, true)
    if mapping.buffer == 1 and mapping.desc == 'vim.lsp.buf.hover()' then
      vim.keymap.set('n', 'K', hover_or_look_up, { buffer = true, desc = "Hover, or 'keywordprg'" })
    end
  end)
end

function M.detached(event)
  if our_client(event.data.client_id) then
    marks.clear(event.buf)
  end
end

function M.server_notified(event)
  local method = event.data.method
  local is_new_text = method == 'textDocument/didOpen' or method == 'textDocument/didChange'
  if is_new_text and our_client(event.data.client_id) then
    local buffer = server.loaded_buffer(event.data.params.textDocument.uri)
    if buffer then
      marks.refresh(buffer)
    end
  end
end

---@param client_id integer
function M.notes_changed(client_id)
  local client = our_client(client_id)
  if not client then
    return
  end
  for buffer in pairs(client.attached_buffers) do
    marks.refresh(buffer)
  end
  require('chronicle.status').refresh(client)
  require('chronicle.lists').refresh_review(client)
end

return M
