--include queries
-- The log is the truth: B+, B−, verdicts, reviews and their counts change only in `record`.
-- An entry is a JSON array, laid out as in events.py.

local LOG, GUESSES, VERDICTS = key('log'), key('guesses'), key('verdicts')
local VERDICT_COUNTS = { [1] = 'accepted', [-1] = 'rejected' }

local function entry_at(position)
  return call('XRANGE', LOG, position .. '-0', position .. '-0')[1][2][2]
end

local function encode_at(at, kind, ...)
  return '["' .. kind .. '",' .. table.concat({ at, ... }, ',') .. ']'
end

local function encode(...) return encode_at(NOW, ...) end

local function answer_entry(q, a)
  return encode_at(a.at or NOW, 'answer', number('ordinal'), q.labeler, q.item, a.label,
    tostring(a.sure), q.purpose, '[' .. q.why .. ']', a.seconds, q.price, tostring(a.over_budget),
    a.compared_item or 'null', a.doubt)
end

-- `stated` holds JSON members. A comparison names the other query's answer by its ordinal.
local function doubt_json(stated, comparison, other)
  if comparison then
    local member = '"' .. comparison .. '":' .. cjson.decode(entry_at(other.position))[3]
    stated = stated == '' and member or stated .. ',' .. member
  end
  return stated == '' and 'null' or '{' .. stated .. '}'
end

local function touch(item, position)
  local earlier = call('HGET', key('events'), item)
  call('HSET', key('events'), item, earlier and earlier .. ' ' .. position or position)
end

local function count_answer(labeler, label, sure, price, sign)
  local kind = sure and 'sure' or label >= 0 and 'guesses' or 'dont_know'
  for _, counts in ipairs({ PROJECT, key('member:' .. labeler) }) do
    call('HINCRBY', counts, kind, sign)
    if price > 0 then call('HINCRBY', counts, 'spent', sign * price) end
  end
end

local apply = {}

function apply.answer(position, ordinal, labeler, item, label, sure, purpose, _, _, price)
  local q = get_query(labeler, item) or {
    labeler = labeler, item = item, turn = 0, purpose = purpose, why = '', leased_at = 0,
    price = price,
  }
  q.position = position
  -- A sure answer holds its item back until a plan has weighed it.
  if sure then close(item) end
  release(q, ANSWERED)
  call('ZADD', key('knows:' .. labeler), sure and position or -position, item)
  call('ZREM', key('skipped:' .. labeler), item)
  count_answer(labeler, label, sure, price, 1)
  add('ordinal', 1)
  touch(item, position)
  if label >= 0 and not sure then
    call('ZADD', GUESSES, 0, ordinal)
    wake('verify')
  end
end

function apply.undo(position, ordinal, labeler, item)
  local q = get_query(labeler, item)
  local _, _, _, _, _, label, sure, _, _, _, price = unpack(cjson.decode(entry_at(q.position)))
  release(q, UNDONE)
  call('ZREM', key('knows:' .. labeler), item)
  call('ZREM', GUESSES, ordinal)
  call('SADD', key('undone'), ordinal)
  count_answer(labeler, label, sure, price, -1)
  local verdict = call('HGET', VERDICTS, ordinal)
  local count = verdict and VERDICT_COUNTS[cjson.decode(verdict)[1]]
  if count then add(count, -1) end
  touch(item, position)
end

function apply.verdict(_, ordinal, verdict, votes_for, votes_against)
  call('ZREM', GUESSES, ordinal)
  call('HSET', VERDICTS, ordinal, cjson.encode({ verdict, votes_for, votes_against }))
  if VERDICT_COUNTS[verdict] then add(VERDICT_COUNTS[verdict], 1) end
end

function apply.review(position, item, label)
  close(item)
  call('HSET', key('reviewed'), item, label)
  touch(item, position)
end

function apply.reopen(position, item)
  call('HDEL', key('reviewed'), item)
  touch(item, position)
end

function apply.remove(position, item)
  close(item)
  add('removed', call('SADD', key('removed'), item))
  -- Its id becomes free, so that a corrected item can be imported in its place.
  local id = cjson.decode(call('HGET', key('items'), item)).id
  if tonumber(call('HGET', key('ids'), id)) == item then call('HDEL', key('ids'), id) end
  touch(item, position)
end

function apply.exclude(_, labeler, excluded)
  call('HSET', key('member:' .. labeler), 'excluded', excluded and 1 or 0)
  add('roster', 1)
end

function apply.classes() end

local function record(json)
  local position, event = add('position', 1), cjson.decode(json)
  call('XADD', LOG, position .. '-0', 'e', json)
  apply[event[1]](position, unpack(event, 3))
  outdate()
end
