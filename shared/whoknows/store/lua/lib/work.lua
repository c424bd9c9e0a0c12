-- What background work is due. `sent:TASK` stands from the moment a message is asked for until its
-- run ends, so a project has at most one run of a task, and at most one message waiting.

-- A guess is verified in the feature space of the plans, so not while that is far behind the pool.
local UNFEATURED = 8192

local due = {
  ingest = function() return call('EXISTS', key('importing')) == 1 end,
  plan = function() return number('planned') < number('version') end,
  report = function() return number('reported') < number('report_wanted') end,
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
