-- Neovim sources plugin/ only for folders that were on the runtimepath at startup.
vim.cmd.runtime('plugin/chronicle.lua')

local commands = {}
for _, name in ipairs({ 'annotate', 'flag', 'correct', 'rethink', 'confirm', 'retract', 'show' }) do
  commands['chronicle.' .. name] = function(command)
    require('chronicle.ui').run(require('chronicle.actions')[name], command.arguments[1])
  end
end

---@type vim.lsp.Config
return {
  cmd = { 'chronicle-lsp', 'serve' },
  root_dir = function(buffer, start_in)
    local root = require('chronicle.server').root_of_buffer(buffer)
    if root then
      start_in(root)
    end
  end,
  -- The plugin draws its own marks: turning on lenses or hints would turn on every server's.
  settings = { chronicle = { marker = 'off' } },
  commands = commands,
  handlers = {
    ['window/showMessageRequest'] = function(_, request)
      return require('chronicle.question').hold(request)
    end,
    ['chronicle/didChange'] = function(_, _, context)
      require('chronicle.events').notes_changed(context.client_id)
    end,
  },
}
