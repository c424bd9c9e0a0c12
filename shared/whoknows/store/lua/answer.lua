-- Stores an answer once, and hands out the next queries in the same step.
-- ARGV: token digest, next count, the query's labeler, item and turn, class name or '', sure,
--       the doubt's plain JSON members, '' or 'harder_than' or 'easier_than', that query's
--       labeler and item, then class name and probability in pairs
-- Returns what lease.lua does, or {'stored'} where the count is 0.
--include serving
--include log

local digest, count, labeler, item, turn, name, sure, stated, comparison, other_labeler, other_item =
  unpack(ARGV, 1, 11)
local me = authorise(digest)
local q = own_query(me, labeler, item)
if tonumber(turn) > q.turn then refuse('no_query') end
if tonumber(turn) < q.turn or q.state == UNDONE then refuse('query_replaced') end

local function class(named, reason) return call('HGET', key('classes'), named) or refuse(reason) end

local label, shares = name == '' and -1 or tonumber(class(name, 'unknown_class')), {}
for i = 12, #ARGV, 2 do
  shares[#shares + 1] = '[' .. class(ARGV[i], 'bad_probabilities') .. ',' .. ARGV[i + 1] .. ']'
end
if #shares > 0 then
  stated = stated .. (stated == '' and '' or ',') .. '"probabilities":[' .. table.concat(shares, ',') .. ']'
end
local other = other_labeler == labeler and other_item ~= item and get_query(labeler, other_item)
if comparison ~= '' and not (other and other.position > 0) then refuse('bad_comparison') end
local doubt = doubt_json(stated, other and comparison, other)
sure = sure == '1'

if q.state == ANSWERED then
  local first = entry_at(q.position)
  local event = cjson.decode(first)
  local same_doubt = string.sub(first, -#doubt - 2) == ',' .. doubt .. ']'
  if event[6] ~= label or event[7] ~= sure or not same_doubt then refuse('answered_differently') end
else
  local over_budget = q.over_budget
  if q.state ~= HELD then over_budget = budget_stop(q.price) ~= nil end
  -- A labeler who holds several queries turns to this one only after its last answer.
  local began = math.max(q.leased_at, call('HGET', me.key, 'answered_at') or 0)
  call('HSET', me.key, 'answered_at', NOW)
  record(answer_entry(q, {
    label = label, sure = sure, doubt = doubt, compared_item = other and other_item,
    seconds = (NOW - began) / 1000, over_budget = over_budget,
  }))
end
return count == '0' and { 'stored' } or lease(me, tonumber(count))
