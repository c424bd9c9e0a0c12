--include webhooks
-- What background work is due. `sent:TASK` stands from the moment a message is asked for until its
-- run ends, so a project has at most one run of a task, and at most one message waiting.

-- A guess is verified in the feature space of the plans, so not while that is far behind the pool.
local UNFEATURED = 8192

-- One for each of TASKS in domain/tasks.py.
local due = {
  ingest = function() return call('EXISTS', key('importing')) == 1 end,
  plan = function() return number('planned') < number('version') end,
  embed = function()
    local retry_at = number('embed:retry_at')
    return is_embedding()
      or retry_at > 0 and retry_at <= NOW and call('HSTRLEN', PROJECT, 'embed_wanted') > 0
  end,
  deliver = function() return #ready_webhooks() > 0 end,
  report = function() return number('reported') < number('report_wanted') end,
  map = function() return number('mapped') < number('map_wanted') end,
  verify = function()
    return number('featured') > 0 and number('items') - number('featured') <= UNFEATURED
      and call('ZCOUNT', key('guesses'), '-inf', NOW) > 0
  end,
}

local function is_ready(task) return due[task]() and number('retry_at:' .. task) <= NOW end

local function dispatch()
  for task in pairs(due) do
    if is_ready(task) then wake(task) end
  end
end

-- The pause before a failed task runs again doubles from the first to the longest.
local FIRST_PAUSE, LONGEST_PAUSE = 1000, 300000
local DIED = 'the worker died or stalled while it ran this task'

local function note_failure(task, cause, lasting)
  local pause = lasting and FIRST_PAUSE * 2 ^ (add('failures:' .. task, 1) - 1) or FIRST_PAUSE
  local retry_at = NOW + math.min(pause, LONGEST_PAUSE)
  call('HSET', PROJECT, 'error:' .. task, cause, 'retry_at:' .. task, retry_at)
end

local function forget_failures(task)
  call('HDEL', PROJECT, 'error:' .. task, 'failures:' .. task, 'retry_at:' .. task)
end

-- `running:TASK` outlives the lock only where the worker died, as when it ran out of memory.
local function notice_death(task)
  if call('HDEL', PROJECT, 'running:' .. task) == 1 then
    call('HDEL', PROJECT, 'sent:' .. task)
    note_failure(task, DIED, true)
  end
end
