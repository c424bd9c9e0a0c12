-- Logs decisions of an operator or a reviewer. Each sets a state, so a second run changes nothing.
-- ARGV: for each event, its kind and its other members as JSON
--include log

require_project()
for i = 1, #ARGV, 2 do record(encode(ARGV[i], ARGV[i + 1])) end
