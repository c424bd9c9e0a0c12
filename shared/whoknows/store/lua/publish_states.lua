-- Opens or closes items as a plan says, but for those that changed after the plan was begun.
-- It does what `close` and `offer_again` do, in one command for each key, which takes the
-- append-only file a third of the room.
-- args: token (of the plan lock), position (of the log, as the plan saw it), items, closed
--include batch
--include pool

require_project()
require_lock('plan')

-- Returns whether the bit had that value already.
local function set_bit(bitmap, item, bit)
  if call('GETBIT', bitmap, item) == bit then return true end
  gather('BITFIELD', bitmap, 'SET', 'u1')
  gather('BITFIELD', bitmap, item, bit)
end

local before = number('returns')
local returns = before
for _, item in ipairs(args.items) do
  if last_change(item) <= args.position then
    if args.closed then
      set_bit(CLOSED, item, 1)
      if set_bit(TAKEN, item, 1) then gather('ZREM', RETURNED, item) end
    elseif not set_bit(CLOSED, item, 0) and not is_leased(item) then
      set_bit(TAKEN, item, 1)
      returns = returns + 1
      gather('ZADD', RETURNED, returns, item)
    end
  end
end
if returns > before then add('returns', returns - before) end
flush()
