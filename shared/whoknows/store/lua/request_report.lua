-- Asks for a report or a map on the last plan's labels, unless there is one or one is on its way.
-- args: task ('report' or 'map'), counter (the field with the version that it last reflected),
--       awaited (the version that a caller waits for, or 0 from one who only polls). A poll leaves
--       the workers their rest. For a caller who waits, one on older labels would be wasted.
-- Returns the version that the stored one reflects, and 1 if the last attempt failed.
--include work

require_project()
local task, awaited = args.task, args.awaited
local made, labelled = number(args.counter), number('labelled')
local wanted = made < awaited and awaited <= labelled
if awaited == 0 then wanted = made < labelled and NOW >= number(task .. '_rested_at') end
if wanted and not due[task]() then
  call('HSET', PROJECT, task .. '_wanted', labelled)
  dispatch()
end
return { made, call('HEXISTS', PROJECT, 'error:' .. task) }
