--- Finding, starting and asking the language server. There is one for each repository.
local ui = require('chronicle.ui')

local M = {}

M.HOW_TO_INSTALL = 'Run `uv tool install .` or `pipx install .` in a clone of chronicle-lsp, '
  .. "or give its path with vim.lsp.config('chronicle', { cmd = { PATH, 'serve' } })."

--- Nil outside a work tree, which includes git's own files, such as a commit message.
---@param path string
---@return string?
function M.root_of(path)
  local real = vim.fs.normalize(vim.uv.fs_realpath(path) or path, { expand_env = false })
  return not real:find('/%.git/') and vim.fs.root(real, '.git') or nil
end

---@param buffer integer
---@return string?
function M.root_of_buffer(buffer)
  local name = vim.api.nvim_buf_get_name(buffer)
  local is_file = vim.bo[buffer].buftype == '' and name ~= '' and not name:find('^%a[%w+.-]*://')
  return is_file and vim.fn.isdirectory(name) == 0 and M.root_of(name) or nil
end

---@return boolean
function M.is_enabled()
  if vim.lsp.is_enabled then
    return vim.lsp.is_enabled('chronicle')
  end
  return vim.lsp._enabled_configs.chronicle ~= nil -- Before Neovim 0.11.2.
end

--- Why the server cannot be started, if it cannot.
---@return string?
function M.missing()
  local command = vim.lsp.config.chronicle.cmd
  if type(command) == 'table' and vim.fn.executable(command[1]) == 0 then
    return command[1] .. ' was not found.'
  end
end

---@param buffer integer
---@return vim.lsp.Client?
function M.attached_to(buffer)
  return vim.lsp.get_clients({ name = 'chronicle', bufnr = buffer })[1]
end

--- Starts the repository's server, unless it is running.
---@param root string
---@param buffer? integer to attach
---@return integer? client_id
function M.start(root, buffer)
  local config =
    vim.tbl_extend('force', vim.deepcopy(vim.lsp.config.chronicle), { root_dir = root })
  local options = { bufnr = buffer, attach = buffer ~= nil, reuse_client = config.reuse_client }
  return vim.lsp.start(config, options)
end

---@param uri string
---@return integer?
function M.loaded_buffer(uri)
  return vim.iter(vim.api.nvim_list_bufs()):find(function(buffer)
    return vim.api.nvim_buf_is_loaded(buffer) and vim.uri_from_bufnr(buffer) == uri
  end)
end

local function pause()
  ui.await(function(done)
    vim.defer_fn(done, 20)
  end)
end

---@return vim.lsp.Client? client
---@return string? failure
local function connect(uri, buffer)
  local client = buffer and M.attached_to(buffer)
  if client and not client:is_stopped() then
    return client
  end
  local path = vim.uri_to_fname(uri)
  local root = M.root_of(path)
  if not root then
    return nil, path .. ' is not in a git work tree.'
  elseif M.missing() then
    return nil, M.missing() .. ' ' .. M.HOW_TO_INSTALL
  end
  local id = M.start(root, buffer and M.root_of_buffer(buffer) and buffer)
  client = id and vim.lsp.get_client_by_id(id)
  while client and not client.initialized and not client:is_stopped() do
    pause()
  end
  return client
end

--- Asks the server of the repository that `uri` is in. Call it inside `ui.run`.
---@param uri string a file or a folder
---@param method string
---@param params table
---@return any result
---@return string? failure
function M.try(uri, method, params)
  local buffer = M.loaded_buffer(uri)
  local client, failure = connect(uri, buffer)
  if failure then
    return nil, failure
  end
  local reply
  local function keep(refusal, result)
    reply = { result = result, failure = refusal and refusal.message }
  end
  -- Polled, since Neovim never calls back for a request to a server that has died.
  local is_sent = client and client:request(method, params, keep, buffer)
  while is_sent and not reply and not client:is_stopped() do
    pause()
  end
  if not reply then
    return nil, 'The server stopped before it answered. See :checkhealth chronicle.'
  end
  return reply.result, reply.failure
end

--- As `try`, but a failure is shown and ends the `ui.run`.
function M.request(uri, method, params)
  local result, failure = M.try(uri, method, params)
  if failure then
    ui.refuse(failure)
  end
  return result
end

--- The method and parameters that run one of the server's commands.
---@param name string
---@param arguments table
function M.command(name, arguments)
  return 'workspace/executeCommand', { command = 'chronicle.' .. name, arguments = { arguments } }
end

--- Runs one of the server's commands. A failure is shown and ends the `ui.run`.
function M.execute(name, arguments)
  return M.request(arguments.uri, M.command(name, arguments))
end

---@param uri string
---@param range? lsp.Range
---@return table[] regions innermost first
function M.annotations(uri, range)
  local params = { textDocument = { uri = uri }, range = range }
  return M.request(uri, 'chronicle/annotations', params).regions
end

return M
