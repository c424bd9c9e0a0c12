-- Opens or closes items as a plan says, but for those that changed after the plan was begun.
-- ARGV: the plan lock's token, the log position that the plan saw, 'open' or 'close', then items
--include pool

require_project()
require_lock('plan', ARGV[1])
for i = 4, #ARGV do
  local item = ARGV[i]
  if last_change(item) <= tonumber(ARGV[2]) then
    if ARGV[3] == 'close' then
      close(item)
    elseif call('SETBIT', CLOSED, item, 0) == 1 then
      offer_again(item)
    end
  end
end
