-- Writes one piece of a large value, out of sight until publish.lua has run.
-- args: lock (its name), token, name (of the value), offset, piece, saved
--include unsaved

require_project()
require_lock(args.lock)
save_writes(args.saved)
local staged = key(args.name .. ':staged')
if args.offset == 0 then return call('SET', staged, args.piece) end
call('SETRANGE', staged, args.offset, args.piece)
