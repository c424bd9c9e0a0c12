--flags allow-oom
-- Picks up what a lost message or a dead worker left, and what waits on the clock.
-- ARGV: after how many ms a message counts as lost, and a labeler as inactive
--include queries
--include work

require_project()
expire_leases()
local idle = call('ZRANGE', key('active'), '-inf', NOW - ARGV[2], 'BYSCORE', 'LIMIT', 0, 1000)
if #idle > 0 then call('ZREM', key('active'), unpack(idle)) end
for task in pairs(due) do
  if number('sent:' .. task) < NOW - ARGV[1] and call('EXISTS', key('lock:' .. task)) == 0 then
    call('HDEL', PROJECT, 'sent:' .. task)
  end
end
dispatch()
