--include log
-- What an invite asks of those who joined by it: a qualification, and a cap on their answers.
-- `me.terms` is `Terms` of domain/invites.py.

local function answers_of(me)
  local sure, guesses, dont_know = unpack(call('HMGET', me.key, 'sure', 'guesses', 'dont_know'))
  return (sure or 0) + (guesses or 0) + (dont_know or 0)
end

local function answers_left(me)
  local cap = me.terms.max_answers
  return cap and cap + me.earlier - answers_of(me) or math.huge
end

local function is_in_test(me) return me.terms.test and not me.qualified end

-- One that it does not hold, and a skipped one last.
local function next_test_item(me)
  local skipped
  for _, item in ipairs(me.terms.test) do
    local q = get_query(me.index, item)
    local state = q and q.state
    if state ~= ANSWERED and state ~= HELD and not is_removed(item) then
      if state ~= SKIPPED then return item end
      skipped = skipped or item
    end
  end
  return skipped
end

-- It is marked only once all of it is answered, so that no reply tells which answer was wrong.
local function awaits_mark(me)
  if not is_in_test(me) then return false end
  for _, item in ipairs(me.terms.test) do
    local q = get_query(me.index, item)
    if not (q and q.state == ANSWERED or is_removed(item)) then return false end
  end
  return true
end

-- Why this labeler's work is over, if it is. A paid stranger is not left waiting after a ban.
local function ending(me)
  if awaits_mark(me) then return 'unmarked' end
  if me.excluded and me.qualified == 'failed' then return 'not_qualified' end
  if me.terms.platform and (me.excluded or me.stopped) then return 'stopped' end
  if not me.excluded and answers_left(me) <= 0 then return 'done' end
end

local function after_answer(me)
  if not me.terms.max_answers then return end
  local left, held = answers_left(me), key('held:' .. me.index)
  -- A late answer takes the place of the newest lease.
  if call('LLEN', held) > left then
    release(get_query(me.index, call('LINDEX', held, -1)), EXPIRED)
  end
  if left <= 0 then add('roster', 1) end -- Plans count on it no longer.
end
