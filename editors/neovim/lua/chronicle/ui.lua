--- Prompts and messages. Inside `run`, a prompt reads as a call that returns the answer.
local M = {}

--- Notes come from other people, and `input()` takes a control character in its default for a key.
---@param text string
---@return string
function M.one_line(text)
  return vim.trim((text:gsub('[%z\1-\31\127]+', ' ')))
end

---@param text string
---@param most integer characters
---@return string
function M.shortened(text, most)
  local line = M.one_line(text)
  return vim.fn.strchars(line) <= most and line or vim.fn.strcharpart(line, 0, most - 1) .. '…'
end

---@param count integer
---@param noun string
---@return string
function M.counted(count, noun)
  return ('%d %s%s'):format(count, noun, count == 1 and '' or 's')
end

---@param message string
---@param level? integer
function M.say(message, level)
  vim.notify('chronicle: ' .. M.one_line(message), level or vim.log.levels.INFO)
end

--- Ends the current `run` with a message.
---@param message string
---@param level? integer a warning unless given
function M.refuse(message, level)
  M.say(message, level or vim.log.levels.WARN)
  coroutine.yield()
end

local function resume(thread, ...)
  local resumed, failure = coroutine.resume(thread, ...)
  if not resumed then
    error(debug.traceback(thread, failure), 0)
  end
end

---@param task function
function M.run(task, ...)
  resume(coroutine.create(task), ...)
end

--- Calls `start` with a callback, and returns what that callback is given.
---@param start fun(done: function)
function M.await(start)
  local thread = coroutine.running()
  -- Scheduled, because the built-in prompts call back before they return.
  start(vim.schedule_wrap(function(...)
    resume(thread, ...)
  end))
  return coroutine.yield()
end

local function prompt(start)
  local answer = M.await(function(done)
    -- In the built-in picker, Ctrl-C is an error.
    local was_shown, failure = pcall(start, done)
    if not was_shown then
      assert(tostring(failure):find('Keyboard interrupt'), failure)
      done(nil)
    end
  end)
  vim.cmd.redraw() -- Or the built-in prompts pile up, and end in "Press ENTER".
  return answer
end

--- Nil if cancelled. Text that comes back unedited keeps its line breaks.
---@param question string
---@param text? string
---@return string?
function M.ask(question, text)
  local default = text and M.one_line(text)
  local answer = prompt(function(done)
    vim.ui.input({ prompt = question .. ' ', default = default }, done)
  end)
  return answer and (vim.trim(answer) == default and text or vim.trim(answer))
end

--- Nil if cancelled.
---@generic Item: { label: string }
---@param title string
---@param items Item[]
---@return Item?
function M.choose(title, items)
  local function format_item(item)
    return M.shortened(item.label, math.max(40, vim.o.columns - 8))
  end
  return prompt(function(done)
    local options = { prompt = M.one_line(title), kind = 'chronicle', format_item = format_item }
    vim.ui.select(items, options, done)
  end)
end

return M
