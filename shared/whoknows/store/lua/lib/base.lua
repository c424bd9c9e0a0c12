-- Heads every script. KEYS[1] is the project's hash. Every other key is that name plus a suffix,
-- so all share its hash tag and its cluster slot. keys.py lists them. ARGV[1] holds the script's
-- named arguments in MessagePack, and one that is null is nil.

local PROJECT = KEYS[1]
local args = cmsgpack.unpack(ARGV[1])

-- Redis 7.2.0 to 7.2.4 would write 100000000 as 1e+8, which HINCRBY refuses (redis/redis#13113).
-- Formatting every number slows every script, so other versions are spared it.
local function call_formatted(...)
  local words = { ... }
  for i, word in ipairs(words) do
    if type(word) == 'number' then words[i] = (word % 1 == 0 and '%d' or '%.17g'):format(word) end
  end
  return redis.call(unpack(words))
end
local is_affected = redis.REDIS_VERSION_NUM >= 0x070200 and redis.REDIS_VERSION_NUM <= 0x070204
local call = is_affected and call_formatted or redis.call

local clock = call('TIME')
local NOW = clock[1] * 1000 + math.floor(clock[2] / 1000)

-- The tasks that the caller must send once this script has run.
local send = {}

local PREFIX = PROJECT .. ':'
local function key(suffix) return PREFIX .. suffix end

-- Ends the script. Redis does not roll back, so every refusal comes before the first write.
local function refuse(reason) error(redis.error_reply('REFUSED ' .. reason)) end

local function number(field) return tonumber(call('HGET', PROJECT, field)) or 0 end

local function add(field, amount) return call('HINCRBY', PROJECT, field, amount) end

local function set_fields(hash, fields)
  local flat = {}
  for field, value in pairs(fields) do
    flat[#flat + 1] = field
    flat[#flat + 1] = value
  end
  if #flat > 0 then call('HSET', hash, unpack(flat)) end
end

local function require_project(reason)
  if call('HGET', PROJECT, 'status') ~= 'live' then refuse(reason or 'no_project') end
end

-- Only the holder of a lock may write under it: a worker that stalled must not overwrite others.
local function require_lock(name)
  if call('GET', key('lock:' .. name)) ~= args.token then refuse('lock_lost') end
end

-- Whether a plan has asked for a pretrained model's vectors, and has not been told to do without.
local function is_embedding()
  local wanted, declined = unpack(call('HMGET', PROJECT, 'embed_wanted', 'embed:declined'))
  return wanted and wanted ~= '' and wanted ~= declined
end

-- Asks for one message for this task, unless one is already on its way or running.
local function wake(task)
  if call('HSETNX', PROJECT, 'sent:' .. task, NOW) == 1 then send[#send + 1] = task end
end

-- Records that the last plan no longer reflects the project. Once in a script is enough.
local outdated = false
local function outdate()
  if outdated then return end
  outdated = true
  add('version', 1)
  call('HSETNX', PROJECT, 'outdated_at', NOW)
  wake('plan')
end
