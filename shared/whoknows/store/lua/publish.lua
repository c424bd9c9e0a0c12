-- The switch that exposes staged values and their figures together. Older never replaces newer.
-- ARGV: a lock's name, its token, the field that counts progress, its new value, the names of the
--       staged values with spaces between, then other fields and values
--include work

require_project()
require_lock(ARGV[1], ARGV[2])
if tonumber(ARGV[4]) < number(ARGV[3]) then refuse('lock_lost') end
for name in string.gmatch(ARGV[5], '%S+') do
  if call('EXISTS', key(name .. ':staged')) == 1 then
    call('UNLINK', key(name))
    call('RENAME', key(name .. ':staged'), key(name))
  end
end
call('HSET', PROJECT, ARGV[3], ARGV[4], unpack(ARGV, 6))
if not due.plan() then
  call('HDEL', PROJECT, 'outdated_at')
end
dispatch()
