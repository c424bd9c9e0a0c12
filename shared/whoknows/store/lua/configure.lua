-- Creates a project, or replaces its configuration if nobody else has since it was read.
-- args: expected (the configuration as read, or '' to create), fields (as Config gives them),
--       classes (the members of an event, for each question whose classes changed)
--include log

local expected, config = args.expected, args.fields.config
local current = call('HGET', PROJECT, 'config') or ''
if current ~= '' or expected ~= '' then require_project() end
if current == config then return end
if current ~= expected then refuse('changed_meanwhile') end

if number('paused') == 1 then call('HSET', PROJECT, 'resumed_at', NOW) end
call('HSET', PROJECT, 'status', 'live')
set_fields(PROJECT, args.fields)
call('HSETNX', PROJECT, 'created_at', NOW)
for _, members in ipairs(args.classes) do record(encode('classes', members)) end
add('revision', 1)
recall_past_budget()
outdate()
