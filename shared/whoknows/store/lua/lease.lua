-- Hands a labeler its queries.
-- ARGV: token digest, how many it wants to hold
-- Returns a status, then {end of id, expiry, item} for each query.
--include serving

return lease(authorise(ARGV[1]), tonumber(ARGV[2]))
