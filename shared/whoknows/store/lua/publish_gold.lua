-- Updates what lib/gold.lua draws from. While the gold items stay the same, as the seed tells, a
-- labeler who gets no new lists keeps its own.
-- args: lock (its name), token, fields (none where nobody is to get gold), saved
--include unsaved

require_project()
require_lock(args.lock)
if call('HGET', key('gold'), 'seed') ~= args.fields.seed then call('UNLINK', key('gold')) end
save_writes(args.saved)
for field, value in pairs(args.fields) do call('HSET', key('gold'), field, value) end
