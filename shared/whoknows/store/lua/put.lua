-- Writes or deletes one field of one of a project's hashes, unless the project is gone.
-- ARGV: the hash's suffix, the field, and the value if there is to be one

require_project()
if ARGV[3] then return call('HSET', key(ARGV[1]), ARGV[2], ARGV[3]) end
return call('HDEL', key(ARGV[1]), ARGV[2])
