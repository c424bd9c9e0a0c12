--flags allow-oom
-- Picks up what a lost message or a dead worker left, and what waits on the clock.
-- ARGV: after how many ms a labeler counts as inactive, then each task with the ms after which
--       its message counts as lost
--include queries
--include work

require_project()
expire_leases()
local idle = call('ZRANGE', key('active'), '-inf', NOW - ARGV[1], 'BYSCORE', 'LIMIT', 0, 1000)
if #idle > 0 then call('ZREM', key('active'), unpack(idle)) end
for i = 2, #ARGV, 2 do
  local task = ARGV[i]
  if call('EXISTS', key('lock:' .. task)) == 0 then
    notice_death(task)
    if number('sent:' .. task) < NOW - ARGV[i + 1] then call('HDEL', PROJECT, 'sent:' .. task) end
    -- A run may fail after its work is done, and no later one would come to clear its error.
    local left = due[task]() or task == 'verify' and call('EXISTS', key('guesses')) == 1
    if not left then forget_failures(task) end
  end
end
dispatch()
