--flags allow-oom
-- Takes a lock, or keeps it for longer. A task's lock is given only while the task is due.
-- ARGV: the lock's name, a token, its life in ms, and 'renew' if it must be held already
-- Returns 1 where the caller holds it.
--include work

require_project()
local name, token, life, renewing = unpack(ARGV)
local holder = call('GET', key('lock:' .. name))
if (holder or renewing) and holder ~= token then return 0 end
if not holder and due[name] then
  notice_death(name)
  if not is_ready(name) then
    call('HDEL', PROJECT, 'sent:' .. name)
    return 0
  end
  call('HSET', PROJECT, 'running:' .. name, token)
end
call('SET', key('lock:' .. name), token, 'PX', life)
return 1
