--flags allow-oom
-- Appends to an audit log, even with memory full, when deleting a project is the way out.
-- ARGV: the entry, and 'project' unless KEYS[1] is the service's own stream

local stream = ARGV[2] and key('audit') or KEYS[1]
if ARGV[2] then require_project() end
-- An entry holds its request's id, so an equal one is the same call, run twice.
local last = call('XREVRANGE', stream, '+', '-', 'COUNT', 1)[1]
if not last or last[2][2] ~= ARGV[1] then call('XADD', stream, '*', 'e', ARGV[1]) end
