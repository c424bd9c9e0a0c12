-- Logs answers that were collected elsewhere. Where a labeler has already given one, that stays,
-- unless the new one names its ordinal as the one that it replaces.
-- args: token (of the items lock), answers (each an ImportedAnswer of events.py), replan
--include log

local IMPORTED = 6 -- As in learning.snapshot.Purpose.

require_project()
require_lock('items')
outdated = not args.replan -- A plan on a part of the file would be thrown away.

local entries, ordinal, first = {}, number('ordinal'), number('ordinal')
for _, a in ipairs(args.answers) do
  local earlier = get_query(('%d'):format(a.labeler), ('%d'):format(a.item))
  local stands, price = earlier and earlier.state == ANSWERED, 0
  if stands and a.replaces then
    local _, _, its, _, _, _, _, _, _, _, paid = unpack(cjson.decode(entry_at(earlier.position)))
    if its == a.replaces then
      entries[#entries + 1] = encode('undo', its, a.labeler, a.item)
      stands, price = false, paid -- What was paid for the work stays spent.
    end
  end
  if not stands then
    if a.comparison then -- The other answer may be one of these.
      record(unpack(entries))
      entries = {}
    end
    local other = a.comparison and get_query(a.labeler, a.compared_item)
    local head, tail = stretches(a.payload, other and other.position > 0 and a.comparison, other)
    local q = { labeler = a.labeler, item = a.item, purpose = IMPORTED, why = '', price = price }
    entries[#entries + 1] = answer_entry(ordinal, q, a, head, tail)
    if a.verdict then entries[#entries + 1] = encode('verdict', ordinal, a.verdict, 0, 0) end
    ordinal = ordinal + 1
  end
end
record(unpack(entries))
add('imported', ordinal - first)
