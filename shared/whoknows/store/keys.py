"""Every key's name. A project's keys are its hash's name plus a suffix, under one hash tag."""

from typing import Final

from whoknows.domain.tasks import TASKS

FORMAT_VERSION: Final = 2

FORMAT: Final = "whoknows:format"
PROJECTS: Final = "whoknows:projects"
METRICS: Final = "whoknows:metrics"
AUDIT: Final = "whoknows:audit"
SWEPT_AT: Final = "whoknows:swept_at"

PROJECT_SUFFIXES: Final = {
    "log": "stream: every event, with its position as the id",
    "items": "hash: item index → the item, as pool.py's `to_record` lays it out",
    "ids": "hash: item id → index",
    "known": "string: an int16 an item; 0, or 1 + a lone choice's given class, negative if gold",
    "classes": "hash that format 1 left, for a process that still serves during an upgrade",
    "reused": "the same",
    "members": "hash: member id → index",
    "tokens": "hash: token digest → member index",
    "invites": "hash: token digest → the invite",
    "joins": "hash: invite id → how many have joined by it",
    "participants": "hash: digest of a platform's participant id → member index",
    "webhooks": "hash: webhook id → its address, events and secret, and when it may be called",
    "messages": "hash: webhook id → the messages that wait for it, one on each line",
    "imports": "hash: import id → its record",
    "importing": "list: the imports that have not ended",
    "audit": "stream: what the operator, managers and reviewers did",
    "taken": "bitmap: items that are no longer fresh",
    "closed": "bitmap: items that need no answer, or that wait for a plan to say so",
    "returned": "sorted set: open items that are not fresh, by when they came back",
    "queries": "hash: labeler.item → the query between them",
    "leases": "sorted set: labeler.item, by expiry",
    "leased": "hash: item → its number of leases",
    "active": "sorted set: labelers, by when they last asked",
    "seen": "string: a big-endian uint32 for each member; 0, or the ordinal at its last ask + 1",
    "events": "hash: item → the log positions of its events",
    "guesses": "sorted set: ordinals that wait for a verdict, by when their claim runs out",
    "verdicts": "hash: ordinal → verdict and votes",
    "undone": "set: ordinals",
    "reviewed": "hash: item → the reviewer's values",
    "reopened": "sorted set: items, by the project's version at their last reopening",
    "claims": "hash: reviewer → when its claim ends, and the items in review that it is shown",
    "removed": "set: items",
    "gold": "hash: gold's seed, and its share and items by class, for all and for each labeler",
    "labels": "string: the last plan's label, confidence, source and state of each item",
    "details": "string: the same for each question, unless there is only a choice",
    "review": "string: the last plan's items in review as int32, the most valuable first",
    "model": "string: the last plan's learner",
    "space": "string: the feature space that the learner reads",
    "trend": "string: progress and accuracy over time",
    "report": "string: the last report",
    "atlas": "string: the pool's areas, for one feature space",
    "layout": "string: their landmarks' places on the map",
    "map": "string: the last map's points",
    "layers": "string: for each of its labelers, a byte of P(knows) for each point",
}

MEMBER_SUFFIXES: Final = {
    "member": "hash: its id, name, role, price, flags and counts, and its invite's terms",
    "knows": "sorted set: B+ by log position, and B− by minus that",
    "queue": "list: the choices that the last plan ranked for it",
    "held": "list: the items leased to it",
    "skipped": "sorted set: items, by when it skipped them",
    "predicted": "string: a model's label and confidence for each item",
}
"""Each is followed by a member's index."""

LOCKS: Final = ("items", "restore", *TASKS)
"""Each follows `lock:`."""


def project_hash(project: str) -> str:
    return f"whoknows:{{{project}}}"


def fence(key: str) -> str:
    """A scratch key in the same cluster slot as this one. It lives for a millisecond."""
    tag = key.partition("{")[2].partition("}")[0] or key
    return f"whoknows:fence:{{{tag}}}"
