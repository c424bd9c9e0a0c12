-- Changes a member's record, and the indices that point at it.
-- ARGV: the member's index, then fields and values. An empty `digest` revokes the token.

require_project()
local index = ARGV[1]
local member = key('member:' .. index)
local INDICES = { id = key('members'), digest = key('tokens') }
for i = 2, #ARGV, 2 do
  local field, value = ARGV[i], ARGV[i + 1]
  if INDICES[field] then
    call('HDEL', INDICES[field], call('HGET', member, field))
    if value ~= '' then call('HSET', INDICES[field], value, index) end
  end
  call('HSET', member, field, value)
end
add('roster', 1)
outdate()
