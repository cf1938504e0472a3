if vim.g.loaded_chronicle then
  return
end
vim.g.loaded_chronicle = true

if vim.fn.has('nvim-0.11') == 0 then
  vim.notify('chronicle: the plugin needs Neovim 0.11 or later.', vim.log.levels.WARN)
  return
end

vim.api.nvim_create_user_command('Chronicle', function(call)
  require('chronicle.command').run(call)
end, {
  desc = 'Read and change the annotations on this code',
  nargs = '*',
  range = true,
  bang = true,
  complete = function(lead, line, column)
    return require('chronicle.command').complete(lead, line:sub(1, column))
  end,
})

local group = vim.api.nvim_create_augroup('chronicle', {})
for event, listener in pairs({
  BufNewFile = 'file_opened',
  BufReadPost = 'file_opened',
  LspAttach = 'attached',
  LspDetach = 'detached',
  LspNotify = 'server_notified',
}) do
  vim.api.nvim_create_autocmd(event, {
    group = group,
    callback = function(details)
      require('chronicle.events')[listener](details)
    end,
  })
end

vim.api.nvim_set_hl(0, 'ChronicleSign', { default = true, link = 'Comment' })
vim.api.nvim_set_hl(0, 'ChronicleHeadline', { default = true, link = 'Comment' })
vim.api.nvim_set_hl(0, 'ChronicleDoubt', { default = true, link = 'DiagnosticWarn' })
