-- Creates a project, or replaces its configuration if nobody else has since it was read.
-- ARGV: the configuration as read ('' to create), the new one, the classes as JSON if they
--       changed, class indices by name as JSON, then fields and values that scripts read
--include log

local expected, config, classes, names = unpack(ARGV, 1, 4)
local current = call('HGET', PROJECT, 'config') or ''
if current ~= '' or expected ~= '' then require_project() end
if current == config then return end
if current ~= expected then refuse('changed_meanwhile') end

call('HSET', PROJECT, 'status', 'live', 'config', config, unpack(ARGV, 5))
call('HSETNX', PROJECT, 'created_at', NOW)
if classes ~= '' then
  -- Former names stay, so that an answer from a page opened before a rename keeps its meaning.
  for name, index in pairs(cjson.decode(names)) do call('HSET', key('classes'), name, index) end
  record(encode('classes', classes))
end
outdate()
