--flags allow-oom
-- Brings a project of an earlier format to the present one, at one stroke.
-- args: expected (its configuration as read), fields (those that change), replan

require_project()
if call('HGET', PROJECT, 'config') ~= args.expected then return end
set_fields(PROJECT, args.fields)
if args.replan then outdate() end
