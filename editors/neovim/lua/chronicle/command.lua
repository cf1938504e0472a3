--- The :Chronicle command.
local actions = require('chronicle.actions')
local form = require('chronicle.form')
local lists = require('chronicle.lists')
local marks = require('chronicle.marks')
local question = require('chronicle.question')
local server = require('chronicle.server')
local ui = require('chronicle.ui')

local M = {}

---@class chronicle.Call
---@field text? string What follows the subcommand.
---@field range lsp.Range The lines given, or else an empty range at the cursor.
---@field has_range boolean
---@field wants_draft boolean

local function file_uri()
  if not server.root_of_buffer(0) then
    ui.refuse('This buffer is not a file in a git work tree.')
  end
  return vim.uri_from_bufnr(0)
end

--- Something in the repository that the user means: the current file, or else the current folder.
local function repository_uri()
  local listed = lists.target_at_cursor()
  if listed then
    return listed.uri
  end
  return server.root_of_buffer(0) and vim.uri_from_bufnr(0) or vim.uri_from_fname(vim.fn.getcwd())
end

--- The annotation at the cursor. Of several, the user picks one.
---@param call chronicle.Call
---@return { uri: string, id: string }
local function target_of(call)
  local listed = lists.target_at_cursor()
  if listed then
    return listed
  end
  local uri = file_uri()
  local items = vim.tbl_map(function(region)
    return { label = ('%s %s'):format(marks.symbol(region), region.headline), id = region.id }
  end, server.annotations(uri, call.range))
  if #items == 0 then
    ui.refuse('There is no annotation here. :Chronicle annotate writes one.')
  end
  local chosen = #items == 1 and items[1] or ui.choose('Which annotation?', items)
  return chosen and { uri = uri, id = chosen.id } or coroutine.yield()
end

--- A subcommand that writes. Its text is the command's argument called `text_key`.
local function writing(name, text_key, find_target)
  return function(call)
    local arguments = vim.tbl_extend('error', find_target(call), { [text_key] = call.text })
    if call.wants_draft then
      local result = server.execute(name, arguments)
      return result.draft or ui.say(result.message)
    end
    actions[name](arguments)
  end
end

local function selection(call)
  return { uri = file_uri(), range = call.range }
end

local function open_markdown(text)
  vim.cmd('botright new')
  vim.api.nvim_buf_set_lines(0, 0, -1, false, vim.split(text, '\n'))
  local options = { buftype = 'nofile', bufhidden = 'wipe', buflisted = false, modeline = false }
  for name, value in pairs(options) do
    vim.bo[name] = value
  end
  vim.bo.modifiable, vim.bo.filetype = false, 'markdown'
  vim.wo[0][0].conceallevel, vim.wo[0][0].linebreak = 2, true
  vim.keymap.set('n', 'q', '<Cmd>close<CR>', { buffer = true, nowait = true })
end

---@type table<string, fun(call: chronicle.Call)>
local subcommands = {
  annotate = writing('annotate', 'intent', selection),
  ['annotate-file'] = writing('annotate', 'intent', function()
    return { uri = file_uri() }
  end),
  flag = writing('flag', 'reason', target_of),
  correct = writing('correct', 'reason', target_of),
  rethink = writing('rethink', 'reasoning', target_of),
  confirm = writing('confirm', 'reason', target_of),
  retract = writing('retract', 'reason', target_of),
  answer = question.answer,
  toggle = marks.toggle,
}

function subcommands.resume(call)
  local unfinished = form.choose_unfinished()
  if not unfinished then
    return
  elseif call.has_range and unfinished.command == 'annotate' then
    actions.aim(unfinished, selection(call))
  end
  form.resume(unfinished)
end

function subcommands.history(call)
  local target = target_of(call)
  open_markdown(server.request(target.uri, 'chronicle/history', target).markdown)
end

function subcommands.dependents(call)
  local target = target_of(call)
  local preview = server.request(target.uri, 'chronicle/cascadePreview', target)
  lists.open('dependents', preview.regions, 'A cascade from here would flag nothing.')
end

function subcommands.list()
  local regions = server.annotations(file_uri())
  table.sort(regions, function(one, other)
    return one.range.start.line < other.range.start.line
  end)
  lists.open('annotations', regions, 'This file has no annotations.')
end

function subcommands.review()
  lists.open_review(repository_uri())
end

function subcommands.search(call)
  local uri = repository_uri()
  local query = call.text or ui.ask('Search annotations for:')
  if query and query ~= '' then
    local found = server.request(uri, 'chronicle/search', { query = query })
    lists.open('search for ' .. query, found.regions, 'No annotation matches.')
  end
end

function subcommands.status()
  ui.say(server.request(repository_uri(), 'chronicle/status', vim.empty_dict()).summary)
end

function subcommands.sync()
  ui.say('Syncing…')
  local result = server.execute('sync', { uri = repository_uri() })
  vim.cmd.redraw()
  ui.say(result.message)
end

local function names()
  return vim.fn.sort(vim.tbl_keys(subcommands))
end

---@param typed vim.api.keyset.create_user_command.command_args
function M.run(typed)
  local name, text = vim.trim(typed.args):match('^(%S*)%s*(.*)$')
  local has_range = typed.range > 0
  local first, last = math.max(1, typed.line1), math.max(1, typed.line2)
  ui.run(function()
    if name == '' then
      server.annotations(file_uri()) -- Waits for the server, or says why there is none.
      local ends = { start = { first, 0 }, ['end'] = { last, #vim.fn.getline(last) } }
      return actions.menu(has_range and ends or nil)
    elseif not subcommands[name] then
      ui.refuse(('There is no "%s". Use one of %s.'):format(name, table.concat(names(), ', ')))
    end
    subcommands[name]({
      text = text ~= '' and text or nil,
      range = {
        start = { line = first - 1, character = 0 },
        ['end'] = { line = has_range and last or first - 1, character = 0 },
      },
      has_range = has_range,
      wants_draft = typed.bang,
    })
  end)
end

---@param lead string the word being typed
---@param line string the command line, up to the cursor
---@return string[]
function M.complete(lead, line)
  if line:find('Chr%a*!?%s+%S+%s') then
    return {}
  end
  return vim.tbl_filter(function(name)
    return vim.startswith(name, lead)
  end, names())
end

return M
