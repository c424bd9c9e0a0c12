-- One step of building a project from a backup. Until `expose`, no other script finds the project.
-- args: token (of the restore), step (its name), and what that step reads
--include log
--include work

local LOCK, token, name = key('lock:restore'), args.token, args.step
local step = {}

function step.begin()
  call('SET', LOCK, token, 'PX', args.life_ms)
  -- Tasks count as sent, so that replaying the log wakes no worker.
  call('HSET', PROJECT, 'sent:plan', NOW, 'sent:verify', NOW)
  call('HSET', PROJECT, 'status', 'restoring', 'members', args.members)
  set_fields(PROJECT, { secret = args.secret })
  call('SETBIT', TAKEN, args.items, 0) -- As in commit_items.lua.
end

function step.renew() call('PEXPIRE', LOCK, args.life_ms) end

function step.piece() call('SETRANGE', key(args.name), args.offset, args.piece) end

function step.fields() set_fields(key(args.hash), args.fields) end

function step.members()
  for i, m in ipairs(args.rows) do
    local index = args.first + i - 1
    for _, flag in ipairs({ 'paused', 'paused_for_flag', 'trusted' }) do
      m[flag] = m[flag] and 1 or 0
    end
    set_fields(key('member:' .. index), m)
    call('HSET', key('members'), m.id, index)
    for digest in string.gmatch(m.digest .. ' ' .. m.more_digests, '%S+') do
      call('HSET', key('tokens'), digest, index)
    end
  end
end

function step.events()
  if number('position') ~= args.position then return end
  record(unpack(args.entries))
end

-- A query keeps its id. One that was held comes back as expired, so its answer is still taken.
function step.queries()
  for _, row in ipairs(args.rows) do
    local labeler, item, turn, skipped = unpack(row)
    local q = get_query(labeler, item) or new_query(labeler, item)
    q.turn = turn
    if q.state == ANSWERED then
      put_query(q)
    else
      q.purpose, q.why, q.leased_at, q.price = unpack(row, 5)
      release(q, skipped == 1 and SKIPPED or EXPIRED)
      if skipped == 1 then call('ZADD', key('skipped:' .. labeler), q.leased_at, item) end
    end
  end
end

function step.audit()
  local first = args.rows[1][1]
  if #call('XRANGE', key('audit'), first, first) > 0 then return end
  for _, row in ipairs(args.rows) do call('XADD', key('audit'), row[1], 'e', row[2]) end
end

function step.close()
  for _, item in ipairs(args.items) do close(item) end
end

function step.open()
  for _, item in ipairs(args.items) do
    call('SETBIT', CLOSED, item, 0)
    offer_again(item)
  end
end

function step.expose()
  call('HDEL', PROJECT, 'sent:plan', 'sent:verify', 'outdated_at')
  set_fields(PROJECT, args.fields)
  call('HSET', PROJECT, 'status', 'live', 'staged', number('items'))
  if due.plan() then call('HSET', PROJECT, 'outdated_at', NOW) end
  dispatch()
end

if name == 'begin' and call('GET', LOCK) ~= token then
  if call('EXISTS', PROJECT) == 1 then refuse('restoring') end
else
  require_lock('restore')
end
-- The lock is left to run out, so that a second run of `expose` finds it, and does nothing.
if call('HGET', PROJECT, 'status') ~= 'live' then step[name]() end
