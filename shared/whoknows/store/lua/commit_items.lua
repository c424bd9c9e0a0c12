-- The switch that adds every staged item to the pool at once.
-- ARGV: the items lock's token, the pool's new size, its new count of known labels, its shape
--include pool

require_project()
require_lock('items', ARGV[1])
if tonumber(ARGV[2]) > number('items') then
  -- A commit that its sender gave up on may arrive after the items were taken back.
  if tonumber(ARGV[2]) > number('staged') then refuse('changed_meanwhile') end
  -- BITPOS sees only the bytes that exist, so the bitmap must reach the end of the pool.
  call('SETBIT', TAKEN, ARGV[2], 0)
  call('HSET', PROJECT, 'items', ARGV[2], 'given', ARGV[3], 'shape', ARGV[4])
  outdate()
end
