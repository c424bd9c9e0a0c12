-- Logs answers that were collected elsewhere. Where a labeler has already given one, that stays,
-- unless the new one names its ordinal as the one that it replaces.
-- args: token (of the items lock), answers (each an ImportedAnswer of events.py)
--include log

local IMPORTED = 6 -- As in learning.snapshot.Purpose.

require_project()
require_lock('items')
for _, a in ipairs(args.answers) do
  local earlier = get_query(a.labeler, a.item)
  local stands, price = earlier and earlier.state == ANSWERED, 0
  if stands and a.replaces then
    local _, _, ordinal, _, _, _, _, _, _, _, paid = unpack(cjson.decode(entry_at(earlier.position)))
    if ordinal == a.replaces then
      record(encode('undo', ordinal, a.labeler, a.item))
      stands, price = false, paid -- What was paid for the work stays spent.
    end
  end
  if not stands then
    local other = a.comparison and get_query(a.labeler, a.compared_item)
    local head, tail = stretches(a.payload, other and other.position > 0 and a.comparison, other)
    local ordinal = number('ordinal')
    local q = { labeler = a.labeler, item = a.item, purpose = IMPORTED, why = '', price = price }
    record(answer_entry(q, a, head, tail))
    if a.verdict then record(encode('verdict', ordinal, a.verdict, 0, 0)) end
    add('imported', 1)
  end
end
