-- Replaces labelers' queues, and notes how fast each used up the last.
-- ARGV: the plan lock's token, then for each labeler its index and its choices, one a line

require_project()
require_lock('plan', ARGV[1])
for i = 2, #ARGV, 2 do
  local queue, choices = key('queue:' .. ARGV[i]), {}
  for choice in string.gmatch(ARGV[i + 1], '[^\n]+') do choices[#choices + 1] = choice end
  local member = key('member:' .. ARGV[i])
  local served, pace = unpack(call('HMGET', member, 'served', 'pace'))
  -- The pace, in queries from one plan to the next, rises at once and falls slowly.
  call('HSET', member, 'served', 0, 'pace', math.max(served or 0, math.floor((pace or 0) * 0.8)))
  call('DEL', queue)
  if #choices > 0 then call('RPUSH', queue, unpack(choices)) end
end
