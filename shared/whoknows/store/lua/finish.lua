--flags allow-oom
-- Ends a run: frees its lock, notes whether it failed, and asks for whatever is due now.
-- ARGV: the task or lock's name, the token, the error or '', the first and the longest pause in ms
--include work

require_project()
local name, token, failure, first_pause, longest_pause = unpack(ARGV)
local holder = call('GET', key('lock:' .. name))
if holder and holder ~= token then return end
call('DEL', key('lock:' .. name))
if not due[name] then return end

if failure == '' then
  call('HDEL', PROJECT, 'error:' .. name, 'failures:' .. name, 'retry_at:' .. name)
else
  local pause = math.min(first_pause * 2 ^ (add('failures:' .. name, 1) - 1), longest_pause)
  call('HSET', PROJECT, 'error:' .. name, failure, 'retry_at:' .. name, NOW + pause)
end
-- Verification runs on many workers at once, so its message is accounted for when it claims.
if name ~= 'verify' then call('HDEL', PROJECT, 'sent:' .. name) end
dispatch()
