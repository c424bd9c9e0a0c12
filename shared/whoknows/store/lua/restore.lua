-- One step of building a project from a backup. Until `expose`, every other script finds no project.
-- ARGV: the restore's token, the step's name, then the step's own arguments
--include log
--include work

local LOCK, token, name = key('lock:restore'), ARGV[1], ARGV[2]
local step = {}

function step.begin(life, members, items)
  call('SET', LOCK, token, 'PX', life)
  -- Tasks count as sent, so that replaying the log wakes no worker.
  call('HSET', PROJECT, 'status', 'restoring', 'members', members, 'sent:plan', NOW, 'sent:verify', NOW)
  call('SETBIT', TAKEN, items, 0) -- As in commit_items.lua.
end

function step.renew(life) call('PEXPIRE', LOCK, life) end

function step.piece(suffix, offset, piece) call('SETRANGE', key(suffix), offset, piece) end

function step.fields(suffix, ...) call('HSET', key(suffix), ...) end

function step.members(first, json)
  for i, m in ipairs(cjson.decode(json)) do
    local index = first + i - 1
    call('HSET', key('member:' .. index), 'id', m.id, 'name', m.name, 'role', m.role, 'price', m.price,
      'digest', m.digest, 'paused', m.paused and 1 or 0, 'paused_for_flag', m.paused_for_flag and 1 or 0)
    call('HSET', key('members'), m.id, index)
    if m.digest ~= '' then call('HSET', key('tokens'), m.digest, index) end
  end
end

function step.events(position, ...)
  if number('position') ~= tonumber(position) then return end
  for _, entry in ipairs({ ... }) do record(entry) end
end

-- A query keeps its id. One that was held comes back as expired, so its answer is still taken.
function step.queries(json)
  for _, row in ipairs(cjson.decode(json)) do
    local labeler, item, turn, skipped = unpack(row)
    local q = get_query(labeler, item) or { labeler = labeler, item = item, position = 0 }
    q.turn = turn
    if q.state == ANSWERED then
      put_query(q)
    else
      q.purpose, q.why, q.leased_at, q.price = unpack(row, 5)
      release(q, skipped == 1 and SKIPPED or EXPIRED)
    end
  end
end

function step.audit(...)
  local rows = { ... }
  if #call('XRANGE', key('audit'), rows[1], rows[1]) > 0 then return end
  for i = 1, #rows, 2 do call('XADD', key('audit'), rows[i], 'e', rows[i + 1]) end
end

function step.close(...)
  for _, item in ipairs({ ... }) do close(item) end
end

function step.open(...)
  for _, item in ipairs({ ... }) do
    call('SETBIT', CLOSED, item, 0)
    offer_again(item)
  end
end

function step.expose(...)
  call('HDEL', PROJECT, 'sent:plan', 'sent:verify', 'outdated_at')
  call('HSET', PROJECT, ...)
  call('HSET', PROJECT, 'status', 'live', 'staged', number('items'))
  if due.plan() then call('HSET', PROJECT, 'outdated_at', NOW) end
  dispatch()
end

if name == 'begin' and call('GET', LOCK) ~= token then
  if call('EXISTS', PROJECT) == 1 then refuse('restoring') end
else
  require_lock('restore', token)
end
-- The lock is left to run out, so that a second run of `expose` finds it, and does nothing.
if call('HGET', PROJECT, 'status') ~= 'live' then step[name](unpack(ARGV, 3)) end
