-- Replaces labelers' queues, and notes how fast each used up the last.
-- args: token (of the plan lock), queues (each labeler's choices, by its index), saved
--include unsaved

require_project()
require_lock('plan')
for labeler, choices in pairs(args.queues) do
  local queue, member = key('queue:' .. labeler), key('member:' .. labeler)
  local served, pace = unpack(call('HMGET', member, 'served', 'pace'))
  -- The pace, in queries from one plan to the next, rises at once and falls slowly.
  save_writes(tonumber(served or 0) + (pace or 0) > 0)
  call('HSET', member, 'served', 0, 'pace', math.max(served or 0, math.floor((pace or 0) * 0.8)))
  save_writes(args.saved)
  -- The file may hold an older queue where memory has none, and would not be told of a DEL.
  call('RPUSH', queue, '', unpack(choices))
  call('LTRIM', queue, -#choices, #choices > 0 and -1 or -1e9)
end
