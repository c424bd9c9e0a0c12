-- Logs verdicts. A guess that was undone, or already has its verdict, is passed over.
-- ARGV: for each guess: ordinal, verdict, votes for, votes against
--include log

require_project()
for i = 1, #ARGV, 4 do
  if call('ZSCORE', GUESSES, ARGV[i]) then record(encode('verdict', unpack(ARGV, i, i + 3))) end
end
