-- Takes an answer back, and leases its item to the same labeler under a new query id.
-- ARGV: token digest, an unused count, the query's labeler, item and turn
-- Returns {'ready', the new query}.
--include serving
--include log

local digest, _, labeler, item, turn = unpack(ARGV)
local me = authorise(digest)
local q = own_query(me, labeler, item)
turn = tonumber(turn)

local repeated = q.turn == turn + 1 and q.state == HELD and q.position > 0
if not repeated then
  if turn > q.turn then refuse('no_query') end
  if turn < q.turn then refuse('query_replaced') end
  if q.state ~= ANSWERED then refuse('not_answered') end
  if call('LLEN', key('held:' .. labeler)) > number('max_held') then refuse('holds_too_many') end
  local answer = cjson.decode(entry_at(q.position))
  record(encode('undo', answer[3], labeler, item))
  -- The new query takes the old answer's place, be that within the budget or past it.
  q.turn, q.over_budget = turn + 1, answer[12]
  hold(q)
end
return { 'ready', describe(q) }
