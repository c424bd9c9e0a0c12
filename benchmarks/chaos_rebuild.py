"""A project's records rebuilt from its log, with none of the product's code, and the live ones."""

import json
from collections import Counter, defaultdict

KINDS = ("sure", "guesses", "dont_know", "spent")
VERDICTS = {1: "accepted", -1: "rejected"}


def differences(redis, project):
    """The names of the records in which the two differ."""
    key = f"whoknows:{{{project}}}"
    log = [json.loads(fields[b"e"]) for _, fields in redis.xrange(f"{key}:log")]
    rebuilt, live = _rebuild(log), _read(redis, key)
    return [name for name in rebuilt if rebuilt[name] != live[name]]


def _rebuild(log):
    answers, undone, verdicts, reviews = {}, set(), {}, {}
    for kind, _, first, *rest in log:
        if kind == "answer":
            labeler, item, label, sure, _, _, _, price, *_ = rest
            answers[first] = labeler, item, label, sure, price
        elif kind == "undo":
            undone.add(first)
        elif kind == "verdict":
            verdicts[first] = rest
        elif kind == "review":
            reviews[first] = rest[0]
        elif kind == "reopen":
            reviews.pop(first, None)

    bases, counts = defaultdict(set), Counter()
    for ordinal in answers.keys() - undone:
        labeler, item, label, sure, price = answers[ordinal]
        bases[sure].add((labeler, item))
        for whose in ("project", labeler):
            counts[whose, "sure" if sure else "guesses" if label >= 0 else "dont_know"] += 1
            counts[whose, "spent"] += price
        if name := VERDICTS.get(verdicts.get(ordinal, [0])[0]):
            counts["project", name] += 1
    return {
        "B+": bases[True],
        "B−": bases[False],
        "counts": counts,
        "verdicts": verdicts,
        "reviews": reviews,
        "undone": undone,
    }


def _read(redis, key):
    bases, counts = defaultdict(set), Counter()
    records = [("project", key, (*KINDS, *VERDICTS.values()))]
    for labeler in range(int(redis.hget(key, "members"))):
        records.append((labeler, f"{key}:member:{labeler}", KINDS))
        for item, score in redis.zrange(f"{key}:knows:{labeler}", 0, -1, withscores=True):
            bases[score > 0].add((labeler, int(item)))
    for whose, record, names in records:
        for name, count in zip(names, redis.hmget(record, names), strict=True):
            counts[whose, name] = int(count or 0)

    def table(suffix):
        return {int(k): json.loads(v) for k, v in redis.hgetall(f"{key}:{suffix}").items()}

    return {
        "B+": bases[True],
        "B−": bases[False],
        "counts": counts,
        "verdicts": table("verdicts"),
        "reviews": table("reviewed"),
        "undone": set(map(int, redis.smembers(f"{key}:undone"))),
    }
