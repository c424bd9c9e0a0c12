--flags allow-oom
-- Ends a run: frees its lock, notes whether it failed, and asks for whatever is due now.
-- ARGV: the task or lock's name, the token, the error or '', 1 if the error is likely to last
--include work

require_project()
local name, token, failure, lasting = unpack(ARGV)
if call('GET', key('lock:' .. name)) == token then call('DEL', key('lock:' .. name)) end
if not due[name] then return end
-- Verification runs on many workers at once, so its message is accounted for when it claims.
if name ~= 'verify' then
  if call('HGET', PROJECT, 'running:' .. name) ~= token then return end
  call('HDEL', PROJECT, 'running:' .. name, 'sent:' .. name)
end
if failure == '' then forget_failures(name) else note_failure(name, failure, lasting == '1') end
dispatch()
