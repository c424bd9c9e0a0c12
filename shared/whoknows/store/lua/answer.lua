-- Stores an answer once, and hands out the next queries in the same step.
-- args: those of skip.lua, and answer: payload, broken, questions (the digest of those that it was
--       read by), reused_at (when a name in it last meant another class, if the labeler does not
--       say which it saw), comparison ('harder_than' or 'easier_than'), compared (its id)
-- Returns what lease.lua does, with the status 'stored' where the count is 0.
--include serving

local me, given = authorise(), args.answer
local q, turn = own_query(me)
if turn < q.turn or q.state == UNDONE then refuse('query_replaced') end
if given.questions ~= me.questions then refuse('changed_meanwhile') end
if q.leased_at < (given.reused_at or 0) then refuse('class_reused') end

local compared = given.compared
local other = compared and find_query(me, compared)
if compared and not (other and other.position > 0 and other.item ~= q.item) then
  refuse('bad_comparison')
end
local head, tail = stretches(given.payload, given.comparison, other)

-- An answer without a lease is taken like a new lease. Where there could be none, only those
-- that ran out are honoured, and no more of them than the labeler ever held at once.
-- Returns whether it is past the budget.
local function admit_without_lease()
  local over_budget = not me.quota and stop_reason(me, q.price) ~= nil
  if over_budget or me.paused then
    if q.state == SKIPPED or me.late >= (me.most_held or me.max_held) then
      refuse(me.paused and 'paused' or 'budget_spent')
    end
    call('HSET', me.key, 'late', me.late + 1)
  end
  return over_budget
end

if q.state == ANSWERED then
  local first = string.match(entry_at(q.position), '^%["answer",[^,]+,%d+,%d+,%d+,(.*)%]$')
  if string.sub(first, 1, #head) ~= head or string.sub(first, -#tail - 1) ~= ',' .. tail then
    refuse('answered_differently')
  end
else
  if answers_left(me) <= 0 then refuse('all_answered') end
  local over_budget = q.over_budget
  if q.state ~= HELD then over_budget = admit_without_lease() end
  -- A labeler who holds several queries turns to this one only after its last answer.
  local began = math.max(q.leased_at, call('HGET', me.key, 'answered_at') or 0)
  local earned = q.state == HELD and q.position == 0 and me.earned + 1 or me.earned
  call('HSET', me.key, 'answered_at', NOW, 'earned', math.min(earned, me.max_held))
  -- Nobody else is paid to look at it, until a plan has weighed that word.
  if given.broken then close(q.item) end
  record(answer_entry(number('ordinal'), q, {
    compared_item = other and other.item, seconds = (NOW - began) / 1000, over_budget = over_budget,
  }, head, tail))
  after_answer(me)
end
if awaits_mark(me) then return reply(me, 'unmarked') end
return args.count == 0 and reply(me, 'stored') or lease(me, args.count)
