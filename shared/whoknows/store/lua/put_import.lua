-- Queues an import, or records how far it has come.
-- ARGV: the import's id, its record, and 'queued', 'running' or 'ended'

require_project()
local id, record, stage = unpack(ARGV)
local known = call('HEXISTS', key('imports'), id) == 1
if stage == 'queued' and known then return end
call('HSET', key('imports'), id, record)
if stage == 'queued' then
  call('RPUSH', key('importing'), id)
  wake('ingest')
elseif stage == 'ended' then
  call('LREM', key('importing'), 1, id)
end
