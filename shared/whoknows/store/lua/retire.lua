--flags allow-oom
-- Makes a project vanish for every script, so that its keys can be deleted at leisure.

if call('EXISTS', PROJECT) == 0 then refuse('no_project') end
call('HSET', PROJECT, 'status', 'deleted')
