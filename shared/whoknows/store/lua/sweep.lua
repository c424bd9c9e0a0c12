--flags allow-oom
-- Picks up what a lost message or a dead worker left, and what waits on the clock.
-- args: inactive_ms (after which a labeler is), lost_ms (after which a message is, by task),
--       quiet_ms (after which the last labels are saved)
--include queries
--include unsaved
--include work

require_project()
expire_leases()
-- Nobody has cause to ask during a pause, so that time makes nobody away.
local since = NOW - args.inactive_ms
if number('paused') == 0 and number('resumed_at') <= since then
  local idle = call('ZRANGE', key('active'), '-inf', since, 'BYSCORE', 'LIMIT', 0, 1000)
  if #idle > 0 then
    call('ZREM', key('active'), unpack(idle))
    if number('open') > 0 then outdate() end -- Those items may be waiting for them.
  end
end
for task, lost_ms in pairs(args.lost_ms) do
  if call('EXISTS', key('lock:' .. task)) == 0 then
    notice_death(task)
    if number('sent:' .. task) < NOW - lost_ms then call('HDEL', PROJECT, 'sent:' .. task) end
    -- A run may fail after its work is done, and no later one would come to clear its error.
    local left = due[task]() or task == 'verify' and call('EXISTS', key('guesses')) == 1
    if not left then forget_failures(task) end
  end
end
if number('labelled_at') <= NOW - args.quiet_ms then save_labels() end
dispatch()
