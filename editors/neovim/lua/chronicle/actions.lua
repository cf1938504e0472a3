--- The server's commands, with prompts in place of drafts. Each takes the command's argument,
--- asks only for the text that it lacks, and runs inside `ui.run`.
local form = require('chronicle.form')
local server = require('chronicle.server')
local ui = require('chronicle.ui')

local M = {}

---@type chronicle.Field[]
local CLAIM = {
  { key = 'intent', label = 'Intent', question = 'What is this code for?' },
  { key = 'constraints', label = 'Constraint', question = 'What must stay true?', is_list = true },
  { key = 'reasoning', label = 'Reasoning', question = 'Why is it done this way?' },
  { key = 'risk_notes', label = 'Risk', question = 'What goes wrong if it is changed carelessly?' },
  {
    key = 'semantic_dependencies',
    label = 'Depends on',
    question = 'Depends on (PATH:SYMBOL: why):',
    is_list = true,
  },
  { key = 'tags', label = 'Tag', question = 'Tag:', is_list = true },
}

local function region_of(target)
  local region = vim.iter(server.annotations(target.uri)):find(function(it)
    return it.id == target.id
  end)
  return region or ui.refuse('That annotation is no longer in this file.')
end

local function quoted(region)
  return ('“%s”'):format(ui.shortened(region.headline, 50))
end

local function lines_in(uri, range)
  local buffer = range and server.loaded_buffer(uri)
  if not buffer then
    return nil
  end
  local first, last = range.start.line, range['end'].line
  local ends_before_line = last > first and range['end'].character == 0
  return vim.api.nvim_buf_get_lines(buffer, first, ends_before_line and last or last + 1, false)
end

--- Points an `annotate` form at some code, and notes what that code is now.
---@param annotation chronicle.Form
---@param target { uri: string, range?: lsp.Range }
function M.aim(annotation, target)
  local file = vim.fs.basename(vim.uri_to_fname(target.uri))
  annotation.target = { uri = target.uri, range = target.range }
  annotation.code = lines_in(target.uri, target.range)
  annotation.title = 'Annotate '
    .. file
    .. (target.range and ':' .. target.range.start.line + 1 or '')
end

function M.annotate(target)
  local annotation = {
    command = 'annotate',
    fields = vim.deepcopy(CLAIM),
    values = { intent = { target.intent } },
    ways = not target.intent and { { label = 'Store' } } or nil,
  }
  annotation.fields[1].is_asked = true
  function annotation:arguments()
    if not vim.deep_equal(self.code, lines_in(self.target.uri, self.target.range)) then
      return nil, "The lines changed. Select them again, then run :'<,'>Chronicle resume."
    end
    return {
      intent = self.values.intent[1] or '',
      constraints = self.values.constraints,
      reasoning = self.values.reasoning[1],
      risk_notes = self.values.risk_notes[1],
      depends_on = self.values.semantic_dependencies,
      tags = self.values.tags,
    }
  end
  M.aim(annotation, target)
  form.fill(annotation)
end

local function with_reason(command, verb, question)
  return function(target)
    local region = region_of(target)
    form.fill({
      command = command,
      title = ('%s %s'):format(verb, quoted(region)),
      target = target,
      fields = {
        {
          key = 'reason',
          label = 'Reason',
          question = question:format(quoted(region)),
          is_asked = true,
        },
      },
      values = { reason = { target.reason } },
      arguments = function(self)
        return { reason = self.values.reason[1] or '' }
      end,
    })
  end
end

M.flag = with_reason('flag', 'Flag', 'Why may %s be wrong?')
M.retract = with_reason('retract', 'Retract', 'Why is %s no longer true?')

function M.confirm(target)
  form.fill({
    command = 'confirm',
    title = 'Confirm ' .. quoted(region_of(target)),
    target = target,
    fields = { { key = 'reason', label = 'Reason', question = 'What did you check?' } },
    values = { reason = { target.reason } },
    arguments = function(self)
      return { reason = self.values.reason[1] }
    end,
  })
end

function M.correct(target)
  local region, items = region_of(target), {}
  for _, field in ipairs(CLAIM) do
    for _, value in ipairs(region.values[field.key]) do
      table.insert(items, { label = field.label .. ': ' .. value, field = field, value = value })
    end
  end
  local wrong = #items == 1 and items[1] or ui.choose('Which part is wrong?', items)
  if not wrong then
    return
  end
  local label, asked = wrong.field.label, { is_asked = true, may_be_empty = true }
  form.fill({
    command = 'correct',
    title = 'Correct ' .. quoted(region),
    target = target,
    fields = {
      vim.tbl_extend(
        'error',
        asked,
        { key = 'amend', label = label, question = label .. ' (empty to remove it):' }
      ),
      vim.tbl_extend(
        'error',
        asked,
        { key = 'reason', label = 'Reason', question = 'Why? (optional)' }
      ),
    },
    values = { amend = { wrong.value }, reason = { target.reason } },
    arguments = function(self)
      local amend, reason = self.values.amend[1], self.values.reason[1]
      if amend == wrong.value then
        return nil, 'Nothing was changed.'
      end
      return { field = wrong.field.key, remove = wrong.value, amend = amend, reason = reason }
    end,
  })
end

--- With and without a cascade, the one that was asked for first.
local function ways_to_rethink(target)
  local params = { uri = target.uri, id = target.id }
  local dependents = server.request(target.uri, 'chronicle/cascadePreview', params).regions
  if #dependents == 0 then
    local label = target.cascade and 'Store (there are no dependents to flag)' or 'Store'
    return { { label = label, arguments = { cascade = false } } }
  end
  local names = vim.tbl_map(function(region)
    return type(region.symbol) == 'string' and region.symbol or region.file
  end, dependents)
  local alone = { label = 'Store, and flag nothing', arguments = { cascade = false } }
  local cascading = {
    label = ('Store, and flag %s: %s'):format(
      ui.counted(#dependents, 'dependent'),
      table.concat(names, ', ')
    ),
    arguments = { cascade = true },
  }
  return target.cascade and { cascading, alone } or { alone, cascading }
end

function M.rethink(target)
  local region = region_of(target)
  local asked = {
    { key = 'why', label = 'Why it was wrong', question = 'Why was it wrong?', is_asked = true },
    {
      key = 'sources',
      label = 'Source',
      question = 'How do you know? (a commit, a test, a document, a person)',
      is_asked = true,
      is_list = true,
    },
  }
  local given = { why = { target.reasoning }, sources = target.sources }
  form.fill({
    command = 'rethink',
    title = ('Rethink %s'):format(quoted(region)),
    target = target,
    fields = vim.list_extend(asked, CLAIM),
    values = vim.tbl_extend('error', vim.deepcopy(region.values), given),
    ways = ways_to_rethink(target),
    arguments = function(self)
      local changed = vim.empty_dict()
      for key, before in pairs(region.values) do
        if not vim.deep_equal(before, self.values[key]) then
          changed[key] = self.values[key]
        end
      end
      return { reasoning = self.values.why[1] or '', sources = self.values.sources, set = changed }
    end,
  })
end

--- Opens the code actions, without those of other servers.
---@param range? { start: integer[], end: integer[] }
function M.menu(range)
  vim.lsp.buf.code_action({
    range = range,
    filter = function(action, client_id)
      if client_id then
        return vim.lsp.get_client_by_id(client_id).name == 'chronicle'
      end
      return vim.startswith(vim.tbl_get(action, 'command', 'command') or '', 'chronicle.') -- 0.11
    end,
  })
end

--- Makes one of several annotations the subject of the code actions, and opens them.
function M.show(target)
  server.execute('show', vim.tbl_extend('force', target, { quiet = true }))
  M.menu()
end

return M
