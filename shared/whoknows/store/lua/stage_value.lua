-- Writes one piece of a large value, out of sight until publish.lua has run.
-- ARGV: a lock's name, its token, the value's name, the piece's offset, the piece

require_project()
require_lock(ARGV[1], ARGV[2])
local staged = key(ARGV[3] .. ':staged')
if ARGV[4] == '0' then call('SET', staged, ARGV[5]) else call('SETRANGE', staged, ARGV[4], ARGV[5]) end
