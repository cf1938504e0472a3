--- :checkhealth chronicle
local server = require('chronicle.server')

local M = {}

local health = vim.health
local PATIENCE_MILLISECONDS = 20000

local function check_program()
  local command = vim.lsp.config.chronicle.cmd
  if server.missing() then
    return health.error(server.missing(), server.HOW_TO_INSTALL)
  elseif type(command) ~= 'table' or command[#command] ~= 'serve' then
    return health.info('The server has a custom command, which is not checked.')
  end
  local asking = vim.list_extend(vim.list_slice(command, 1, #command - 1), { '--version' })
  local answer = vim.system(asking, { text = true }):wait(PATIENCE_MILLISECONDS)
  if answer and answer.code == 0 then
    health.ok(('%s (%s)'):format(vim.trim(answer.stdout), vim.fn.exepath(command[1])))
  else
    local said = answer and vim.trim(answer.stderr) or ''
    health.error(('`%s` failed. %s'):format(table.concat(asking, ' '), said), server.HOW_TO_INSTALL)
  end
end

local function check_options()
  local options = vim.g.chronicle or {}
  if type(options) ~= 'table' then
    return health.error('vim.g.chronicle must be a table.', 'See :help g:chronicle.')
  end
  for name, value in pairs(options) do
    if (name ~= 'signs' and name ~= 'headlines') or type(value) ~= 'boolean' then
      local message = ('vim.g.chronicle.%s = %s has no effect.'):format(name, vim.inspect(value))
      health.warn(message, '`signs` and `headlines` take true or false.')
    end
  end
end

---@param client vim.lsp.Client
local function check_repository(client)
  health.start('Repository ' .. tostring(client.root_dir))
  if vim.tbl_get(client.server_capabilities, 'experimental', 'chronicle', 'version') ~= 1 then
    return health.error('The server and the plugin do not match.', 'Take both from one version.')
  end
  local reply = client:request_sync('chronicle/status', vim.empty_dict(), PATIENCE_MILLISECONDS)
  if not reply or reply.err then
    local message = reply and reply.err.message or 'The server does not answer.'
    health.error(message, { 'Run `git chronicle doctor`.', 'Read ' .. vim.lsp.log.get_filename() })
  elseif reply.result.never_fetched then
    health.warn(reply.result.summary, 'Run :Chronicle sync.')
  else
    health.ok(reply.result.summary)
  end
end

function M.check()
  health.start('Set-up')
  if vim.fn.has('nvim-0.11') == 0 then
    return health.error('The plugin needs Neovim 0.11 or later.')
  end
  check_program()
  if vim.fn.executable('git') == 0 then
    health.error('git was not found.', 'Install git, and put it on PATH.')
  end
  if server.is_enabled() then
    health.ok('The server is enabled.')
  else
    health.warn('The server is not enabled.', "Add vim.lsp.enable('chronicle') to your init.lua.")
  end
  check_options()
  local clients = vim.lsp.get_clients({ name = 'chronicle' })
  if #clients == 0 then
    health.info('No server is running. One starts when you open a file in a git work tree.')
    health.info('If one stopped, the reason is in ' .. vim.lsp.log.get_filename())
  end
  vim.iter(clients):each(check_repository)
end

return M
