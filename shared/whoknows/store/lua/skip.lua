-- Gives a query back unanswered. The item stays open, and comes to this labeler last.
-- ARGV: token digest, next count, the query's labeler, item and turn
-- Returns what answer.lua does.
--include serving

local digest, count, labeler, item, turn = unpack(ARGV)
local me = authorise(digest)
local q = own_query(me, labeler, item)
if tonumber(turn) > q.turn then refuse('no_query') end

if tonumber(turn) == q.turn and q.state ~= SKIPPED then
  if q.state == ANSWERED then refuse('already_answered') end
  release(q, SKIPPED)
  local skipped = key('skipped:' .. labeler)
  -- Later than every other skip, even one in the same millisecond.
  local latest = call('ZRANGE', skipped, -1, -1, 'WITHSCORES')[2]
  call('ZADD', skipped, math.max(NOW, (latest or 0) + 1), item)
  add('skips', 1)
  outdate()
end
return count == '0' and { 'stored' } or lease(me, tonumber(count))
