-- Lets a test drive headless Neovim: a line of JSON in, with Lua to run, and a line of JSON out.
-- Prompts wait for the test's answer, as they would in a picker plugin.
Driver = { messages = {} }

vim.notify = function(message)
  table.insert(Driver.messages, message)
end

-- Neovim 0.11 does not pass a server's messages to vim.notify.
vim.lsp.handlers['window/showMessage'] = function(_, params)
  vim.notify(params.message)
end

vim.ui.input = function(options, answer)
  Driver.prompt = { title = options.prompt, default = options.default }
  Driver.answer = answer
end

vim.ui.select = function(items, options, pick)
  Driver.prompt = { title = options.prompt, labels = vim.tbl_map(options.format_item, items) }
  Driver.answer = function(position)
    pick(items[position], position)
  end
end

function Driver.reply(answer)
  Driver.prompt = nil
  Driver.answer(answer)
end

local channel
local function run(request)
  local ran, result = pcall(function()
    return assert(loadstring(request.code))(unpack(request.arguments))
  end)
  vim.fn.chansend(channel, vim.json.encode({ ran = ran, result = result }) .. '\n')
end

channel = vim.fn.stdioopen({
  on_stdin = function(_, pieces)
    if #pieces == 1 and pieces[1] == '' then
      return vim.cmd('quitall!')
    end
    pieces[1] = (Driver.unread or '') .. pieces[1]
    Driver.unread = table.remove(pieces)
    for _, line in ipairs(pieces) do
      vim.schedule_wrap(run)(vim.json.decode(line))
    end
  end,
})
