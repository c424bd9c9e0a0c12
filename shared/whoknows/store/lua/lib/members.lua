-- Adding a member. Its id is the one wished for, numbered if it is taken.

-- `m` has id, name, role, price, digest (of its token, or ''), trusted and quota.
local function add_member(m, limit)
  local id, index = m.id, number('members')
  if index >= limit then refuse('too_many_members') end
  while call('HSETNX', key('members'), id, index) == 0 do id = id .. '-' .. index + 1 end
  set_fields(key('member:' .. index), {
    id = id, name = m.name, role = m.role, price = m.price, digest = m.digest,
    trusted = m.trusted and 1 or 0, quota = m.quota or 0,
  })
  add('members', 1)
  add('roster', 1)
  if m.digest ~= '' then
    call('HSET', key('tokens'), m.digest, index)
    -- A trusted labeler gets its queue once it asks, or an unused token would hold back checks.
    if m.role == 'labeler' and not m.trusted then call('ZADD', key('active'), NOW, index) end
    outdate() -- Without a token it comes from an import, which asks for a plan once it is whole.
  end
  return index
end
