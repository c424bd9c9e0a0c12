"""What a plan needs to know of the labelers, and publishing it."""

from collections.abc import Mapping, Sequence

import msgspec
import numpy as np

from whoknows.domain import limits
from whoknows.learning.arrays import Bools
from whoknows.learning.plan import Choice, Demand, Gold
from whoknows.store.connection import CHUNK, ProjectStore, as_text, chunks
from whoknows.store.projects import ProjectState
from whoknows.store.webhooks import News
from whoknows.store.work import Lock

# A queue holds twice what its labeler used between the last two plans, within these bounds.
SHORTEST_QUEUE, LONGEST_QUEUE = 8, limits.HELD
# Answers wait for the fsync of whatever was written before them.
PIECE_BYTES = 1 << 17
# A plan's labels and model go into the append-only file if they are this small, or come to no more
# than so much for each change since they last did. lua/lib/unsaved.lua has the rest.
SMALL_BYTES, BYTES_A_CHANGE = 20_000, 500


def demands(project: ProjectStore, labelers: Sequence[int], n_items: int) -> list[Demand]:
    wanted = []
    for part in chunks(labelers, CHUNK // 4):
        pipeline = project.redis.pipeline(transaction=False)
        for labeler in part:
            pipeline.hmget(project.key("member", labeler), "served", "pace")
            pipeline.lrange(project.key("held", labeler), 0, -1)
            pipeline.zrange(project.key("skipped", labeler), -CHUNK, -1)
        for labeler, (usage, held, skipped) in zip(
            part, chunks(pipeline.execute(), 3), strict=True
        ):
            size = min(max(2 * max(int(n or 0) for n in usage), SHORTEST_QUEUE), LONGEST_QUEUE)
            avoid = np.array([int(item) for item in held + skipped], int)
            wanted.append(Demand(labeler, size, avoid[avoid < n_items]))
    return wanted


def standing_queues(project: ProjectStore, labelers: Sequence[int]) -> tuple[set[int], list[int]]:
    """Those who have a queue and have not been served from it, and the items in those or held."""
    standing, items = set(), list(map(int, project.redis.hkeys(project.key("leased"))))
    for part in chunks(labelers, CHUNK // 4):
        pipeline = project.redis.pipeline(transaction=False)
        for labeler in part:
            pipeline.hget(project.key("member", labeler), "served")
            pipeline.lrange(project.key("queue", labeler), 0, -1)
        for labeler, (served, queue) in zip(part, chunks(pipeline.execute(), 2), strict=True):
            if queue and not int(served or 0):
                standing.add(labeler)
                items += [int(line.partition(b" ")[0]) for line in queue]
    return standing, items


def publish_states(lock: Lock, position: int, closed: Bools) -> None:
    """Write only the items whose state differs from the store's."""
    project = lock.project
    # numpy pads an empty array with whatever is in memory, and any other with zeros.
    bitmap = np.frombuffer(project.redis.get(project.key("closed")) or b"\0", np.uint8)
    was_closed = np.unpackbits(bitmap, count=len(closed)).astype(bool)
    for to, changed in ((True, closed & ~was_closed), (False, was_closed & ~closed)):
        for part in chunks(np.flatnonzero(changed).tolist(), CHUNK // 2):
            lock.run("publish_states", position=position, items=part, closed=to)


def publish_queues(
    lock: Lock, position: int, queues: Mapping[int, Sequence[Choice]], saved: bool = True
) -> None:
    def line(choice: Choice) -> str:
        why = f"{choice.informativeness:.3g},{choice.knows:.3g},{choice.reliability:.3g}"
        # The reasons end up in the log as JSON, which has no NaN or infinity.
        return f"{choice.item} {choice.purpose:d} {position} {'' if 'n' in why else why}"

    for part in chunks(list(queues.items()), 20):
        lines = {int(labeler): list(map(line, queue)) for labeler, queue in part}
        lock.run("publish_queues", queues=lines, saved=saved)


def offers_gold(project: ProjectStore) -> bool:
    return bool(project.redis.exists(project.key("gold")))


def publish_gold(lock: Lock, gold: Gold | None, saved: bool = True) -> None:
    fields: dict[str, object] = {}
    if gold:
        fields["seed"] = gold.seed
        own = {f":{labeler}": lists for labeler, lists in gold.own.items()}
        for whose, (share, by_class) in {"": gold.shared, **own}.items():
            fields[f"share{whose}"] = share
            fields[f"items{whose}"] = msgspec.json.encode(by_class).decode()
    lock.run("publish_gold", fields=as_text(fields), saved=saved)


def worth_saving(state: ProjectState, values: Mapping[str, bytes]) -> bool:
    size = sum(map(len, values.values()))
    changes = state.counts.version - int(state.fields.get("labels:unsaved", state.counts.version))
    return "labels" in values and size <= max(SMALL_BYTES, BYTES_A_CHANGE * changes)


def publish(
    lock: Lock,
    counter: str,
    version: int,
    values: Mapping[str, bytes],
    news: News | None = None,
    saved: bool = True,
    trend: tuple[int, bytes] | None = None,
    /,
    **fields: str | int,
) -> None:
    """Stage large values in pieces, then expose them and the fields by one switch."""
    for name, value in values.items():
        for offset in range(0, max(len(value), 1), PIECE_BYTES):
            piece = value[offset : offset + PIECE_BYTES]
            lock.run("stage_value", name=name, offset=offset, piece=piece, saved=saved)
    lock.run(
        "publish",
        counter=counter,
        version=version,
        staged=[*values],
        saved=saved,
        fields=as_text(fields),
        news=news,
        trend=trend,
    )
