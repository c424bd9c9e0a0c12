--include gold
--include query_ids
--include terms
-- Who is asking, and which item they get next.

local ABSENCE = 100 -- As in learning.snapshot.
-- How many entries one call looks through, which keeps it to about a millisecond.
local SCAN = 400
-- What a newcomer may hold: the labeling page needs 4. An answer within its lease earns one more,
-- and a lease that runs out takes one back, so nobody keeps much more than it gets through.
local FIRST_HELD = 10

-- The caller, with what every step needs to know of its project.
local function authorise()
  local status, secret, all_paused, max_held, classes_at, revision, questions = unpack(call('HMGET',
    PROJECT, 'status', 'secret', 'paused', 'max_held', 'classes_at', 'revision', 'questions'))
  local index = status == 'live' and call('HGET', key('tokens'), args.digest)
  if not index then refuse('bad_token') end
  local member = key('member:' .. index)
  local role, price, paused, excluded, cursor, quota, trusted, earned, most_held, late, golds,
    owed, terms, earlier, qualified, for_flag = unpack(call('HMGET', member, 'role', 'price',
    'paused', 'excluded', 'cursor', 'quota', 'trusted', 'earned', 'most_held', 'late', 'golds',
    'gold_owed', 'terms', 'earlier', 'qualification', 'paused_for_flag'))
  if role ~= 'labeler' then refuse('not_a_labeler') end
  if not secret then
    secret = redis.sha1hex(args.entropy .. PROJECT)
    call('HSET', PROJECT, 'secret', secret)
  end
  return {
    index = index, key = member, price = tonumber(price), cursor = cursor or 0,
    paused = paused == '1' or excluded == '1' or all_paused == '1',
    quota = quota and quota ~= '0' and tonumber(quota), trusted = trusted == '1',
    earned = tonumber(earned) or 0, most_held = tonumber(most_held), late = math.max(late or 0, 0),
    golds = tonumber(golds) or 0, gold_owed = tonumber(owed) or 0,
    terms = terms and terms ~= '' and cjson.decode(terms) or {}, earlier = tonumber(earlier) or 0,
    qualified = qualified ~= '' and qualified, excluded = excluded == '1',
    stopped = paused == '1' and for_flag == '1',
    secret = secret, max_held = tonumber(max_held), questions = questions,
    -- It changes with the configuration, and begins with the log position of the list of classes.
    version = (classes_at or 0) .. '.' .. (revision or 0),
  }
end

local function own_query(me)
  local q, turn = find_query(me, args.query)
  return q or refuse('no_query'), turn
end

local function state_for(me, item)
  local q = get_query(me.index, item)
  return q and q.state
end

local function from_queue(me)
  local queue = key('queue:' .. me.index)
  while true do
    local choice = call('LPOP', queue)
    if not choice then return nil end
    local item, purpose, position, why = string.match(choice, '(%d+) (%d+) (%d+) (.*)')
    purpose = tonumber(purpose)
    -- The plan is older than this moment, so look again. Gold and checks are mostly closed items.
    local wanted
    if purpose == GOLD then
      wanted = not is_removed(item)
    elseif purpose == CHECK then
      wanted = last_change(item) <= tonumber(position)
    else
      wanted = not is_closed(item)
    end
    local state = wanted and state_for(me, item)
    if wanted and state ~= ANSWERED and state ~= SKIPPED and state ~= HELD then
      -- A check waits for nobody's lease, as its sample would then be no random one.
      if purpose == CHECK or not is_leased(item) then return item, purpose, why end
    end
  end
end

local function from_fresh()
  local last = number('items') - 1
  if last < 0 then return nil end
  local start = math.floor((number('queries') + number('seed')) * GOLDEN % 1 * (last + 1))
  local item = call('BITPOS', TAKEN, 0, start, last, 'BIT')
  if item < 0 then item = call('BITPOS', TAKEN, 0, 0, last, 'BIT') end
  return item >= 0 and item or nil
end

-- The cursor makes a labeler pass each returned item once, however often it asks.
local function from_returned(me)
  local entries =
    call('ZRANGE', RETURNED, '(' .. me.cursor, '+inf', 'BYSCORE', 'LIMIT', 0, SCAN, 'WITHSCORES')
  local found
  for i = 1, #entries, 2 do
    local q = get_query(me.index, entries[i])
    local state = q and q.state
    me.cursor = entries[i + 1]
    if state == SKIPPED then
      if not call('ZSCORE', key('skipped:' .. me.index), q.item) then put_last(q) end
    elseif state ~= ANSWERED then
      found = entries[i]
      break
    end
  end
  if #entries > 0 then call('HSET', me.key, 'cursor', me.cursor) end
  me.scanning = not found and #entries == 2 * SCAN
  return found
end

local function from_skipped(me)
  local skipped = key('skipped:' .. me.index)
  local items = call('ZRANGE', skipped, 0, SCAN - 1)
  for _, item in ipairs(items) do
    local q = get_query(me.index, item)
    -- Gold comes back for as long as other items might, or skipping would tell them apart.
    local is_test = q.purpose == CHECK or q.purpose == GOLD and call('HGET', PROJECT, 'open') ~= '0'
    if q.state ~= HELD and (is_test or not is_leased(item)) then
      call('ZREM', skipped, item)
      if is_test and not is_removed(item) then return item, q.purpose, '' end
      if not is_closed(item) then return item, SHARED, '' end
      if q.purpose == CHECK then outdate() end -- The next plan draws another in its place.
      me.scanning = #items == SCAN
    end
  end
end

local function is_learning()
  return number('planned') < number('version')
    or call('EXISTS', key('guesses'), key('importing')) > 0 or is_embedding()
end

-- How many more queries a labeler with a quota may get, and how many it holds.
local function quota_left(me)
  local held = call('LLEN', key('held:' .. me.index))
  return me.quota - held - answers_of(me), held
end

local function next_item(me)
  if is_in_test(me) then
    -- Nobody is paid to qualify for work that has run out.
    return call('HGET', PROJECT, 'open') ~= '0' and next_test_item(me), GOLD, ''
  end
  local share, item = draw_gold(me)
  local purpose, why = GOLD, ''
  if not item then item, purpose, why = from_queue(me) end
  if not item and not me.quota then
    item, purpose, why = from_fresh() or from_returned(me), SHARED, ''
  end
  if item then
    me.gold_owed = me.gold_owed + share
    return item, purpose, why
  end
  if me.quota then
    -- Skipped items come last: once they are all that it owes, or no plan will bring others.
    local left, held = quota_left(me)
    local only_skipped = left <= call('ZCARD', key('skipped:' .. me.index))
    if only_skipped or held == 0 and not is_learning() then return from_skipped(me) end
    return nil
  end
  if not me.scanning then return from_skipped(me) end
end

-- 'done' where domain/stopping.py allows no more answers, 'leased' where open leases may get there.
-- A check ends with its quota alone.
local function stop_reason(me, price)
  if me.quota then return quota_left(me) <= 0 and 'done' or nil end
  local budget, spent, reserved, required, sure, repeats, given = unpack(call('HMGET', PROJECT,
    'budget', 'spent', 'reserved', 'required_sure', 'sure', 'sure_repeats', 'given'))
  local money = (tonumber(budget) or math.huge) - (spent or 0) - price
  local labels = (tonumber(required) or math.huge) - (sure or 0) + (repeats or 0) - (given or 0) - 1
  if money < 0 or labels < 0 then return 'done' end
  if money < tonumber(reserved or 0) or labels < call('ZCARD', LEASES) then return 'leased' end
end

local function why_nothing(me)
  if me.scanning then return 'scanning' end
  local leases = me.quota and {} or call('ZRANGE', LEASES, 0, SCAN - 1)
  for _, lease in ipairs(leases) do
    local item = string.match(lease, '%d+$')
    if not is_closed(item) and state_for(me, item) ~= ANSWERED then return 'leased' end
  end
  if #leases == SCAN then return 'leased' end
  if is_learning() then return 'learning' end
  return number('items') > number('removed') and 'done' or 'empty'
end

-- Plans count on those who take part, and make queues for the active ones only. So a labeler who
-- is new, or comes back, needs a new plan.
local function mark_present(me, ordinal)
  local seen = call('BITFIELD', key('seen'), 'SET', 'u32', '#' .. me.index, ordinal + 1)[1] - 1
  if not me.quota and (seen < 0 or ordinal - seen > ABSENCE) then outdate() end
  local last = tonumber(call('ZSCORE', key('active'), me.index)) or 0
  if NOW - last < 1000 then return end
  call('ZADD', key('active'), NOW, me.index)
  if last == 0 then
    call('DEL', key('queue:' .. me.index))
    outdate()
  end
end

-- A query as labelers see it: its id, its expiry, and the shown part of its item.
local function describe(me, q)
  local expires = call('ZSCORE', LEASES, q.labeler .. '.' .. q.item) or NOW
  local item = call('HGET', key('items'), q.item)
  local shown = string.sub(item, 1, string.find(item, '\n', 1, true) - 1) .. '}'
  local numbers = string.find(item, '\0', #shown, true)
  if numbers then shown = shown .. string.sub(item, numbers) end
  return { query_id(me, q.item, q.turn), expires, shown }
end

local function reply(me, status, queries)
  return { status, me.version, queries or {}, status == 'done' and me.terms.code or '' }
end

-- Brings a labeler up to `count` queries.
local function lease(me, count)
  expire_leases()
  local ended = ending(me)
  if ended then return reply(me, ended) end
  mark_present(me, number('ordinal'))
  if me.paused then return reply(me, 'paused') end
  count = math.min(count, me.max_held, answers_left(me))

  local queries, stop = {}, nil
  for _, item in ipairs(call('LRANGE', key('held:' .. me.index), 0, -1)) do
    local q = get_query(me.index, item)
    if is_removed(item) then
      release(q, EXPIRED)
    elseif #queries < count then
      queries[#queries + 1] = describe(me, q)
    end
  end
  -- Read anew, as this script may have answered one of its leases, or ended some.
  local earned = me.trusted and count or call('HGET', me.key, 'earned') or 0
  local before = #queries
  while #queries < math.min(count, FIRST_HELD + earned) do
    stop = stop_reason(me, me.price)
    if stop then break end
    local item, purpose, why = next_item(me)
    if not item then break end
    local q = get_query(me.index, item) or new_query(me.index, item, true)
    -- After a mere expiry the id stays, so that the late answer and the new lease are one query.
    if q.state == SKIPPED or q.state == UNDONE then q.turn = q.turn + 1 end
    q.purpose, q.why, q.price, q.over_budget = purpose, why, me.price, false
    hold(q)
    queries[#queries + 1] = describe(me, q)
  end
  if #queries > before then
    call('HINCRBY', me.key, 'served', #queries - before)
    -- The budget had room for these, so it has taken in every late answer so far.
    call('HSET', me.key, 'late', 0, 'most_held', math.max(me.most_held or 0, #queries),
      'golds', me.golds, 'gold_owed', me.gold_owed)
  end
  return reply(me, #queries > 0 and 'ready' or stop or why_nothing(me), queries)
end
