-- Writes items past the end of the pool, where nothing reads them until commit_items.lua has run.
-- ARGV: the items lock's token, the first index, the packed known labels, the ids in MessagePack,
--       the records with a zero byte between
--include pool

require_project()
require_lock('items', ARGV[1])
local first, known, bodies = tonumber(ARGV[2]), ARGV[3], ARGV[5] .. '\0'
local ids, records, start = {}, {}, 1
for i, id in ipairs(cmsgpack.unpack(ARGV[4])) do
  local index, stop = string.format('%d', first + i - 1), string.find(bodies, '\0', start, true)
  ids[2 * i - 1], ids[2 * i] = id, index
  records[2 * i - 1], records[2 * i] = index, string.sub(bodies, start, stop - 1)
  start = stop + 1
  if string.sub(known, 2 * i - 1, 2 * i) ~= '\0\0' then close(index) end
end
call('HSET', key('ids'), unpack(ids))
call('HSET', key('items'), unpack(records))
call('SETRANGE', key('known'), 2 * first, known)
call('HSET', PROJECT, 'staged', math.max(number('staged'), first + #ids / 2))
