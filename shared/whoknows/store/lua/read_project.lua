--flags no-writes
-- Reads a project's hash and its backlog at one instant.
-- Returns the time, the waiting guesses, the waiting imports, the open leases, and the hash.

require_project()
return {
  NOW, call('ZCARD', key('guesses')), call('LLEN', key('importing')),
  call('ZCOUNT', key('leases'), NOW, '+inf'), call('HGETALL', PROJECT),
}
