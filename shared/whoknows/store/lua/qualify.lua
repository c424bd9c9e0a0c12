-- Notes once how a labeler's qualification went. One who failed is excluded.
-- args: index, passed
--include log

require_project()
local member = key('member:' .. args.index)
if (call('HGET', member, 'qualification') or '') ~= '' then return end
call('HSET', member, 'qualification', args.passed and 'passed' or 'failed')
if not args.passed then record(encode('exclude', args.index, 'true')) end
