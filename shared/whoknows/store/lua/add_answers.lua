-- Logs answers that were collected elsewhere. One that a labeler has already given is passed over.
-- ARGV: the items lock's token, the answers as a JSON list of foreign.py's rows
--include log

local IMPORTED = 6 -- As in learning.snapshot.Purpose.

require_project()
require_lock('items', ARGV[1])
for _, a in ipairs(cjson.decode(ARGV[2])) do
  local earlier = get_query(a.labeler, a.item)
  if not earlier or earlier.state ~= ANSWERED then
    local other = a.comparison and get_query(a.labeler, a.compared_item)
    a.doubt = doubt_json(a.stated, other and other.position > 0 and a.comparison, other)
    local ordinal = number('ordinal')
    local q = { labeler = a.labeler, item = a.item, purpose = IMPORTED, why = '', price = 0 }
    record(answer_entry(q, a))
    if a.verdict then record(encode('verdict', ordinal, a.verdict, 0, 0)) end
    add('imported', 1)
  end
end
