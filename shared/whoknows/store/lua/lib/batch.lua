-- Writes that wait for `flush`. Many answers then cost one command for each key, not one each.

local gathered, counted = {}, {}

-- For a command that takes any number of members, or of pairs. A key gets one such command.
local function gather(command, name, first, second)
  local words = gathered[name]
  if not words then
    words = { command, name }
    gathered[name] = words
  end
  words[#words + 1] = first
  words[#words + 1] = second
end

local function count(hash, field, amount)
  local sums = counted[hash] or {}
  counted[hash], sums[field] = sums, (sums[field] or 0) + amount
end

local function flush()
  for _, words in pairs(gathered) do call(unpack(words)) end
  for hash, sums in pairs(counted) do
    for field, amount in pairs(sums) do call('HINCRBY', hash, field, amount) end
  end
  gathered, counted = {}, {}
end
