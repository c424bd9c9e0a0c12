-- Asks for a report that is as new as the project is now.
-- Returns the version that it will have reached.
--include work

require_project()
local version = number('version')
if number('report_wanted') < version then call('HSET', PROJECT, 'report_wanted', version) end
dispatch()
return version
