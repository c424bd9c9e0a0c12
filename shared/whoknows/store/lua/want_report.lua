-- Asks for a report on the last plan's labels, unless there is one, one is on its way, or the
-- workers are still resting from the last.
-- Returns the version that the stored report reflects, and 1 if the last attempt failed.
--include work

require_project()
local behind = number('reported') < number('labelled')
if behind and not due.report() and NOW >= number('report_rested_at') then
  call('HSET', PROJECT, 'report_wanted', number('labelled'))
  dispatch()
end
return { number('reported'), call('HEXISTS', PROJECT, 'error:report') }
