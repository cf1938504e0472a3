--- Collecting an action's text through prompts, and keeping it until the server has stored it.
local server = require('chronicle.server')
local ui = require('chronicle.ui')

---@class chronicle.Field
---@field key string
---@field label string
---@field question string
---@field is_list? boolean
---@field is_asked? boolean Asked for at the start. The others are added from the menu.
---@field may_be_empty? boolean

---@class chronicle.Form
---@field command string
---@field title string
---@field target table The arguments that say what it is about.
---@field fields chronicle.Field[]
---@field values table<string, string[]> By field key.
---@field arguments fun(form: chronicle.Form): table?, string? What to send, or else why not.
---@field ways? { label: string, arguments?: table }[] With these, a menu comes before storing.
---@field was_refused? boolean

local M = {}

local RESCUE_FILE = vim.fs.joinpath(vim.fn.stdpath('state'), 'chronicle-not-stored.txt')
local STORE = { { label = 'Store' } }

---@type chronicle.Form[] Those that hold typed text and are not stored, oldest first.
local unfinished = {}

local function forget(form)
  unfinished = vim.tbl_filter(function(other)
    return other ~= form
  end, unfinished)
end

local function keep(form)
  forget(form)
  table.insert(unfinished, form)
end

local function leave(form)
  if vim.list_contains(unfinished, form) then
    ui.say('Not stored. :Chronicle resume brings your text back.')
  end
end

--- Sets, replaces or removes one value. False if cancelled.
local function edit(form, field, position)
  local values = form.values[field.key]
  local answer = ui.ask(field.question, values[position])
  if answer == '' then
    table.remove(values, position)
  elseif answer and answer ~= values[position] then
    values[position] = answer
    keep(form)
  end
  return answer ~= nil
end

--- Nil once it is stored; else the reason why not.
local function store(form, way)
  local arguments, failure = form:arguments()
  local result
  forget(form) -- Or it could be resumed, and stored twice, while the server is at work.
  if arguments then
    arguments = vim.tbl_extend('force', form.target, arguments, way.arguments or {})
    result, failure = server.try(form.target.uri, server.command(form.command, arguments))
  end
  if failure then
    form.was_refused = true
    keep(form)
    return failure
  end
  ui.say(result.message)
end

--- Every value, each as an item that edits it.
local function value_items(form)
  local items = {}
  for _, field in ipairs(form.fields) do
    for position, value in ipairs(form.values[field.key]) do
      local label = ('%s: %s'):format(field.label, value)
      table.insert(items, { label = label, field = field, position = position })
    end
  end
  return items
end

local function as_text(form)
  local labels = vim.tbl_map(function(item)
    return item.label
  end, value_items(form))
  return table.concat(labels, '\n')
end

local function addable_items(form)
  local items = {}
  for _, field in ipairs(form.fields) do
    local count = #form.values[field.key]
    if field.is_list or count == 0 then
      table.insert(items, { label = field.label, field = field, position = count + 1 })
    end
  end
  return items
end

local ADD, COPY, DISCARD = { label = 'Add…' }, { label = 'Yank the text' }, { label = 'Discard' }

--- Shows the text, to be edited until it is stored or put aside.
---@param form chronicle.Form
---@param failure? string
---@param is_resumed? boolean
local function menu(form, failure, is_resumed)
  while true do
    local items = vim.list_extend(vim.list_slice(form.ways or STORE), value_items(form))
    vim.list_extend(items, #addable_items(form) > 0 and { ADD } or {})
    vim.list_extend(items, (failure or is_resumed) and { COPY, DISCARD } or {})
    local title = form.title .. ': store it, or pick a line to edit'
    local chosen = ui.choose(failure and 'Not stored: ' .. failure or title, items)
    if not chosen then
      return leave(form)
    elseif chosen.label == DISCARD.label then
      return forget(form)
    elseif chosen.label == COPY.label then
      vim.fn.setreg('"', as_text(form), 'l')
      return ui.say('Yanked.')
    elseif chosen.label == ADD.label or chosen.field then
      local item = chosen.field and chosen or ui.choose('Add', addable_items(form))
      if item then
        edit(form, item.field, item.position)
      end
    else
      failure = store(form, chosen)
      if not failure then
        return
      end
    end
  end
end

--- Asks for what is missing, then stores it. Call it inside `ui.run`.
---@param form chronicle.Form
function M.fill(form)
  for _, field in ipairs(form.fields) do
    form.values[field.key] = form.values[field.key] or {}
  end
  for _, field in ipairs(form.fields) do
    local values = form.values[field.key]
    if field.is_asked and (field.may_be_empty or #values == 0) then
      if not edit(form, field, 1) or (#values == 0 and not field.may_be_empty) then
        return leave(form)
      end
    end
  end
  if form.ways then
    return menu(form)
  end
  local failure = store(form, STORE[1])
  if failure then
    menu(form, failure)
  end
end

--- The form that was put aside, or the user's choice among several.
---@return chronicle.Form?
function M.choose_unfinished()
  if #unfinished == 0 then
    local earlier = (' Text from earlier sessions is in %s.'):format(RESCUE_FILE)
    ui.refuse('Nothing is waiting to be stored.' .. (vim.uv.fs_stat(RESCUE_FILE) and earlier or ''))
  elseif #unfinished == 1 then
    return unfinished[1]
  end
  local items = vim.tbl_map(function(form)
    local first = value_items(form)[1]
    return { label = form.title .. (first and ' — ' .. first.label or ''), form = form }
  end, unfinished)
  local chosen = ui.choose('Resume', items)
  return chosen and chosen.form
end

---@param form chronicle.Form
function M.resume(form)
  menu(form, nil, true)
end

--- Refused text outlives Neovim.
local function rescue()
  for _, form in ipairs(unfinished) do
    if form.was_refused then
      local text = ('%s\n%s\n%s\n'):format(form.title, form.target.uri, as_text(form))
      vim.fn.mkdir(vim.fs.dirname(RESCUE_FILE), 'p', '0700')
      vim.fn.writefile(vim.split(text, '\n'), RESCUE_FILE, 'a')
    end
  end
end

vim.api.nvim_create_autocmd('VimLeavePre', { group = 'chronicle', callback = rescue })

return M
