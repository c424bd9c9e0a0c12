--include batch
--include queries
-- The log is the truth: B+, B−, verdicts, reviews and their counts change only in `record`.
-- An entry is a JSON array, laid out as in domain/events.py. Of what an answer says, the store
-- knows only whether it is sure, and whether it is NOTHING.

local LOG, EVENTS, GUESSES, VERDICTS = key('log'), key('events'), key('guesses'), key('verdicts')
local NOTHING = -1 -- As in domain/responses.py.
local VERDICT_COUNTS = { [1] = 'accepted', [-1] = 'rejected' }

local function entry_at(position)
  return call('XRANGE', LOG, position .. '-0', position .. '-0')[1][2][2]
end

local function encode(kind, ...)
  return '["' .. kind .. '",' .. table.concat({ NOW, ... }, ',') .. ']'
end

-- `p` is a Payload of domain/responses.py. A comparison names the other query's answer by its
-- ordinal. Returns the two stretches of an entry that hold what the labeler sent.
local function stretches(p, comparison, other)
  local said, sure, doubt, note = unpack(p)
  if comparison then
    local ordinal = cjson.decode(entry_at(other.position))[3]
    doubt = doubt .. (doubt == '' and '"' or ',"') .. comparison .. '":' .. ordinal
  end
  doubt = doubt == '' and 'null' or '{' .. doubt .. '}'
  return said .. ',' .. tostring(sure), note and doubt .. ',' .. note or doubt
end

local function answer_entry(ordinal, q, a, head, tail)
  return ('["answer",%d,%d,%d,%d,%s,%d,[%s],%s,%d,%s,%s,%s]'):format(a.at or NOW, ordinal, q.labeler,
    q.item, head, q.purpose, q.why, a.seconds or 'null', q.price, tostring(a.over_budget or false),
    a.compared_item or 'null', tail)
end

-- What is not flushed yet: each item's events, and the items with a sure answer among them.
local positions, made_sure = {}, {}

local function events_of(item)
  positions[item] = positions[item] or call('HGET', EVENTS, item) or ''
  return positions[item]
end

local function index_event(item, position)
  local earlier = events_of(item)
  positions[item] = (earlier == '' and '%s%d' or '%s %d'):format(earlier, position)
end

local function write_out()
  for item, indexed in pairs(positions) do gather('HSET', EVENTS, item, indexed) end
  flush()
  positions, made_sure = {}, {}
end

local function count_answer(labeler, said, sure, price, sign)
  local kind = sure and 'sure' or said ~= NOTHING and 'guesses' or 'dont_know'
  local member = key('member:' .. labeler)
  count(PROJECT, kind, sign)
  count(member, kind, sign)
  if price > 0 then
    count(PROJECT, 'spent', sign * price)
    count(member, 'spent', sign * price)
  end
end

-- Whether the item came with its label, or somebody who is still sure of it has answered it.
local function has_sure_label(item)
  if call('GETRANGE', key('known'), 2 * item, 2 * item + 1) ~= '\0\0' then return true end
  -- From the latest event back, as an item with many answers most likely ends on a sure one.
  for reversed in string.gmatch(string.reverse(events_of(item)), '%d+') do
    local labeler = string.match(entry_at(string.reverse(reversed)), '^%["answer",[^,]+,%d+,(%d+)')
    local score = labeler and call('ZSCORE', key('knows:' .. labeler), item)
    if score and tonumber(score) > 0 then return true end
  end
  return false
end

local apply = {}

function apply.answer(position, ordinal, labeler, item, said, sure, purpose, _, _, price, ...)
  labeler, item = ('%d'):format(labeler), ('%d'):format(item) -- Once, as Lua is slow at it.
  if sure then
    if made_sure[item] or has_sure_label(item) then count(PROJECT, 'sure_repeats', 1) end
    -- A sure answer holds its item back until a plan has weighed it.
    if not made_sure[item] then close(item) end
    made_sure[item] = true
  end
  local q = get_query(labeler, item)
  if q then
    q.position = position
    release(q, ANSWERED)
    call('ZREM', key('skipped:' .. labeler), item)
  else -- It was collected elsewhere, or is being restored.
    q = new_query(labeler, item)
    q.state, q.purpose, q.why, q.leased_at, q.price = ANSWERED, purpose, '', 0, price
    q.position = position
    gather('HSET', QUERIES, labeler .. '.' .. item, pack_query(q))
    if not sure then offer_again(item) end
  end
  gather('ZADD', key('knows:' .. labeler), ('%d'):format(sure and position or -position), item)
  count_answer(labeler, said, sure, price, 1)
  count(PROJECT, 'ordinal', 1)
  index_event(item, position)
  if select(4, ...) then count(PROJECT, 'noted', 1) end
  if said ~= NOTHING and not sure then
    call('ZADD', GUESSES, 0, ordinal)
    wake('verify')
  end
end

function apply.undo(position, ordinal, labeler, item)
  local q = get_query(labeler, item)
  local _, _, _, _, _, said, sure, _, _, _, price = unpack(cjson.decode(entry_at(q.position)))
  release(q, UNDONE)
  call('ZREM', key('knows:' .. labeler), item)
  call('ZREM', GUESSES, ordinal)
  call('SADD', key('undone'), ordinal)
  count_answer(labeler, said, sure, price, -1)
  -- A project that is older than this count may have repeats that it never saw.
  if sure and number('sure_repeats') > 0 and has_sure_label(item) then add('sure_repeats', -1) end
  local verdict = call('HGET', VERDICTS, ordinal)
  local field = verdict and VERDICT_COUNTS[cjson.decode(verdict)[1]]
  if field then add(field, -1) end
  index_event(item, position)
end

function apply.verdict(_, ordinal, verdict, votes_for, votes_against)
  call('ZREM', GUESSES, ordinal)
  call('HSET', VERDICTS, ordinal, cjson.encode({ verdict, votes_for, votes_against }))
  if VERDICT_COUNTS[verdict] then add(VERDICT_COUNTS[verdict], 1) end
end

function apply.review(position, item, label)
  close(item)
  call('HSET', key('reviewed'), item, label)
  index_event(item, position)
end

function apply.reopen(position, item)
  call('HDEL', key('reviewed'), item)
  index_event(item, position)
end

function apply.remove(position, item)
  close(item)
  add('removed', call('SADD', key('removed'), item))
  -- Its id becomes free, so that a corrected item can be imported in its place.
  local id = cjson.decode(string.match(call('HGET', key('items'), item), '^%Z*')).id
  if tonumber(call('HGET', key('ids'), id)) == item then call('HDEL', key('ids'), id) end
  index_event(item, position)
end

function apply.exclude(_, labeler, excluded)
  call('HSET', key('member:' .. labeler), 'excluded', excluded and 1 or 0)
  if excluded then recall_from(labeler) end
  add('roster', 1)
end

function apply.classes(position) call('HSET', PROJECT, 'classes_at', position) end

-- Takes any number of entries. Those of a run of answers share their writes.
local function record(...)
  local entries = { ... }
  local before = add('position', #entries) - #entries
  for i, json in ipairs(entries) do
    local event = cjson.decode(json)
    local is_alone = event[1] ~= 'answer' and event[1] ~= 'verdict'
    if is_alone then write_out() end
    call('XADD', LOG, ('%d-0'):format(before + i), 'e', json)
    apply[event[1]](before + i, unpack(event, 3))
    if is_alone then write_out() end
  end
  write_out()
  outdate()
end
