-- A plan can be made again from the log, so most reach the replicas but not the append-only file.
-- Neither does their count, `planned`, so a Redis that restarts finds a plan due.

-- Stands in the project's hash while the file lacks the last labels.
local UNSAVED = 'labels:unsaved'

local function save_writes(saved)
  redis.set_repl(saved and redis.REPL_ALL or redis.REPL_REPLICA)
end

-- Puts the last labels, their model and their figures into the file, by writing them over themselves.
local function save_labels()
  if call('HDEL', PROJECT, UNSAVED) == 0 then return end
  for _, name in ipairs({ 'labels', 'details', 'review', 'model' }) do
    local value = call('GET', key(name))
    if value then call('SET', key(name), value) end
  end
  for _, field in ipairs({ 'labelled', 'open', 'summary' }) do
    call('HSET', PROJECT, field, call('HGET', PROJECT, field) or 0)
  end
end
