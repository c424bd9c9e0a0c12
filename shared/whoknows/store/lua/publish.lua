-- The switch that exposes staged values and their figures together. Older never replaces newer.
-- args: lock (its name), token, counter (the field that counts progress), version (its new value),
--       staged (the values' names), fields, saved (whether all that goes into the append-only
--       file), and from a plan trend (an offset, and the text from there on) and news:
--       state, counts, stopped (whether webhooks hear of that state), flagged (labelers who
--       newly are)
--include unsaved
--include work

require_project()
require_lock(args.lock)
if args.version < number(args.counter) then refuse('lock_lost') end
local news = args.version > number(args.counter) and args.news
if args.trend then call('SETRANGE', key('trend'), unpack(args.trend)) end
save_writes(args.saved)
if not args.saved then call('HSETNX', PROJECT, UNSAVED, args.version) end
for _, name in ipairs(args.staged) do
  if name == 'labels' and args.saved then call('HDEL', PROJECT, UNSAVED) end
  if call('EXISTS', key(name .. ':staged')) == 1 then
    call('UNLINK', key(name))
    call('RENAME', key(name .. ':staged'), key(name))
  end
end
call('HSET', PROJECT, args.counter, args.version)
set_fields(PROJECT, args.fields)
if not due.plan() then
  call('HDEL', PROJECT, 'outdated_at')
end
save_writes(true)
if news then
  for _, labeler in ipairs(news.flagged) do announce('labeler_flagged', { labeler = labeler }) end
  -- The work has not stopped while more is due, and another plan follows each such thing.
  local busy = due.plan() or is_embedding() or call('EXISTS', key('guesses'), key('importing')) > 0
  if not (news.stopped and busy) and call('HGET', PROJECT, 'announced') ~= news.state then
    call('HSET', PROJECT, 'announced', news.state)
    if news.stopped then announce(news.state, news.counts) end
  end
end
dispatch()
