-- Claims the oldest waiting guesses for a while, and calls another worker if more are waiting.
-- ARGV: how many, the claim's life in ms. With ordinals after those, it renews their claims.
-- Returns the ordinals.
--include work

require_project()
local GUESSES, expires = key('guesses'), NOW + ARGV[2]
local ordinals = { unpack(ARGV, 3) }
if #ordinals == 0 then
  call('HDEL', PROJECT, 'sent:verify')
  if not is_ready('verify') then return {} end
  ordinals = call('ZRANGE', GUESSES, '-inf', NOW, 'BYSCORE', 'LIMIT', 0, ARGV[1])
  -- Only a claim that has run out has a score. Verdicts on this batch will clear the error.
  if tonumber(call('ZSCORE', GUESSES, ordinals[#ordinals])) > 0 then
    call('HSETNX', PROJECT, 'error:verify', DIED)
  end
end
for _, ordinal in ipairs(ordinals) do call('ZADD', GUESSES, 'XX', expires, ordinal) end
dispatch()
return ordinals
