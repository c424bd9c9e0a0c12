--flags no-writes
-- Reads a project's hash and some of its values at one instant, for a backup.
-- ARGV: the values' names
-- Returns the time, the hash, and the values.

require_project()
local values = {}
for i, name in ipairs(ARGV) do values[i] = call('GET', key(name)) end
return { NOW, call('HGETALL', PROJECT), values }
