-- Takes back the last staged items, which an import that failed or died has left.
-- ARGV: the items lock's token, the first index, then the ids from there on
--include pool

require_project()
require_lock('items', ARGV[1])
local first = tonumber(ARGV[2])
if first < number('items') then refuse('changed_meanwhile') end
call('HDEL', key('ids'), unpack(ARGV, 3))
for index = first, first + #ARGV - 3 do
  call('HDEL', key('items'), index)
  call('SETBIT', TAKEN, index, 0)
  call('SETBIT', CLOSED, index, 0)
end
call('HSET', PROJECT, 'staged', first)
