--include pool
-- There is one query record for each labeler and item that have met. A query's id adds the
-- record's turn, which rises after a skip or an undo, so that a delayed retry misses.

local QUERIES, LEASES = key('queries'), key('leases')
local HELD, EXPIRED, SKIPPED, ANSWERED, UNDONE = 1, 2, 3, 4, 5
local SHARED, GOLD, CHECK = 0, 4, 7 -- As in learning.snapshot.Purpose.
-- Expiry is spread over calls, so that none of them holds the server for long.
local EXPIRE_AT_ONCE = 100

local function get_query(labeler, item)
  local packed = call('HGET', QUERIES, labeler .. '.' .. item)
  if not packed then return nil end
  local turn, state, purpose, why, leased_at, price, position, over_budget, opaque =
    cmsgpack.unpack(packed)
  return {
    labeler = labeler, item = item, turn = turn, state = state, purpose = purpose, why = why,
    leased_at = leased_at, price = price, position = position, over_budget = over_budget or false,
    opaque = opaque,
  }
end

-- Until a project has its secret, the ids of its queries are plain. lib/query_ids.lua has more.
local has_secret
local function new_query(labeler, item, opaque)
  if not (opaque or has_secret) then has_secret = call('HEXISTS', PROJECT, 'secret') end
  opaque = opaque or has_secret == 1
  return { labeler = labeler, item = item, turn = 0, position = 0, opaque = opaque }
end

local function pack_query(q)
  return cmsgpack.pack(q.turn, q.state, q.purpose, q.why, q.leased_at, q.price, q.position,
    q.over_budget or false, q.opaque or false)
end

local function put_query(q) call('HSET', QUERIES, q.labeler .. '.' .. q.item, pack_query(q)) end

local function hold(q)
  local expires = NOW + number('lease_ms')
  q.state, q.leased_at = HELD, NOW
  put_query(q)
  withdraw(q.item)
  call('HINCRBY', LEASED, q.item, 1)
  call('ZADD', LEASES, expires, q.labeler .. '.' .. q.item)
  call('RPUSH', key('held:' .. q.labeler), q.item)
  add('reserved', q.price)
  add('queries', 1)
end

local function put_last(q)
  local skipped = key('skipped:' .. q.labeler)
  -- Later than every other skip, even one in the same millisecond.
  local latest = call('ZRANGE', skipped, -1, -1, 'WITHSCORES')[2]
  call('ZADD', skipped, math.max(NOW, (latest or 0) + 1), q.item)
end

-- Moves a query to a new state, and ends its lease if it has one.
local function release(q, state)
  if q.state == HELD then
    if call('HINCRBY', LEASED, q.item, -1) == 0 then call('HDEL', LEASED, q.item) end
    call('ZREM', LEASES, q.labeler .. '.' .. q.item)
    call('LREM', key('held:' .. q.labeler), 1, q.item)
    add('reserved', 0 - q.price)
    -- Only a plan hands a check item out again.
    if state == EXPIRED and q.purpose == CHECK then outdate() end
    -- It stood in for a late answer that was undone, and the labeler may give that once more.
    if q.over_budget and state ~= ANSWERED then
      call('HINCRBY', key('member:' .. q.labeler), 'late', -1)
    end
  end
  -- Gold is closed, so it does not return to the pool. Yet it must come back like any item.
  if state == EXPIRED and q.purpose == GOLD then put_last(q) end
  q.state = state
  put_query(q)
  offer_again(q.item)
end

local function expire_leases()
  local overdue = call('ZRANGE', LEASES, '-inf', NOW, 'BYSCORE', 'LIMIT', 0, EXPIRE_AT_ONCE)
  for _, lease in ipairs(overdue) do
    local q = get_query(string.match(lease, '(%d+)%.(%d+)'))
    release(q, EXPIRED)
    add('expired', 1)
    local member = key('member:' .. q.labeler)
    call('HSET', member, 'earned', math.max((call('HGET', member, 'earned') or 0) - 1, 0))
  end
end

-- For a labeler who can no longer work, so that the others need not wait for its leases to run out.
local function recall_from(labeler)
  for _, item in ipairs(call('LRANGE', key('held:' .. labeler), 0, -1)) do
    release(get_query(labeler, item), EXPIRED)
  end
end

-- Ends the newest leases, until a budget that was lowered covers the rest.
local function recall_past_budget()
  local budget = tonumber(call('HGET', PROJECT, 'budget')) or math.huge
  local excess = number('spent') + number('reserved') - budget
  if excess <= 0 then return end
  for _, lease in ipairs(call('ZRANGE', LEASES, 0, -1, 'REV')) do
    local q = get_query(string.match(lease, '(%d+)%.(%d+)'))
    if excess > 0 and q.price > 0 then
      release(q, EXPIRED)
      excess = excess - q.price
    end
  end
end
