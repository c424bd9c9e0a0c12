--flags no-writes
-- Reads, for a backup, some of the queries that replaying the log would not bring back.
-- ARGV: a cursor, about how many to look at, the length of the backup's log
-- Returns the next cursor, and rows as `Queries` in backups.py has them.
--include queries

require_project()
local cursor, found = unpack(call('HSCAN', QUERIES, ARGV[1], 'COUNT', ARGV[2]))
local rows = {}
for i = 1, #found, 2 do
  local q = get_query(string.match(found[i], '(%d+)%.(%d+)'))
  if q.state ~= ANSWERED or q.turn > 0 or q.position > tonumber(ARGV[3]) then
    rows[#rows + 1] = {
      tonumber(q.labeler), tonumber(q.item), q.turn, q.state == SKIPPED and 1 or 0, q.purpose,
      q.why, q.leased_at, q.price,
    }
  end
end
return { cursor, rows }
