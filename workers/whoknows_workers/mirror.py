"""A worker's copy of a project. Each task reads only what is new since the last."""

from collections import OrderedDict

import numpy as np

from whoknows.learning.history import History
from whoknows.learning.plan import Plan
from whoknows.learning.snapshot import Snapshot
from whoknows.store import events, labels, members, models, pool, replay
from whoknows.store.connection import Project, from_millionths
from whoknows.store.projects import Head
from whoknows_workers.vectors import Vectors

# Beside the project at hand, a process keeps those it last worked on, up to these bounds.
OTHERS, OTHERS_BYTES = 32, 200 << 20


class Mirror:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.history, self.position = History(0), 0
        self.members: list[members.MemberRecord] = []
        self.vectors: Vectors | None = None
        self.last_plan: tuple[str, Plan] | None = None
        """With what it was made for: it helps only the same strategy in the same space."""
        self._roster = -1
        self._known = b""
        self._last_entries: list[list[bytes]] = []

    def published_vectors(self, version: str) -> Vectors:
        """The vectors of the last plan's space, which another process may have fitted."""
        if self.vectors is None or self.vectors.version != version:
            self.vectors = None  # Frees the old matrix first.
            self.vectors = Vectors(self.project, models.read_space(self.project))
        return self.vectors

    def snapshot(self, head: Head, vectors: Vectors) -> Snapshot:
        self._catch_up(head)
        given, gold = labels.unpack_known(self._known)
        gold[head.practice] = False  # Labelers have seen those labels.
        return self.history.snapshot(
            vectors.matrix(head.counts.items),
            np.array([from_millionths(member.price) for member in self.members]),
            head.settings,
            given=given,
            gold=gold,
            working=np.array([member.working for member in self.members], bool),
            classes=np.searchsorted(head.classes.live, head.classes.current),
        )

    def _catch_up(self, head: Head) -> None:
        counts = head.counts
        for entries in events.read_entries(self.project, self.position, counts.position):
            replay.apply(self.history, events.decode(entries))
            self.position, self._last_entries = self.position + len(entries), [entries[-1:]]
        self._known += pool.read_known(self.project, len(self._known) // 2, counts.items)
        if self._roster != counts.roster:
            self.members = members.read(self.project, range(counts.members))
            self._roster = counts.roster

    def matches(self, head: Head) -> bool:
        """False once the store has been restored or has failed over to an earlier state."""
        if self.position > head.counts.position or len(self._known) > 2 * head.counts.items:
            return False
        last = events.read_entries(self.project, max(self.position - 1, 0), self.position)
        return list(last) == self._last_entries


_mirrors: OrderedDict[str, Mirror] = OrderedDict()


def mirror_of(project: Project, head: Head) -> Mirror:
    mirror = _mirrors.pop(project.id, None)
    while len(_mirrors) > OTHERS or sum(map(_weight, _mirrors.values())) > OTHERS_BYTES:
        _mirrors.popitem(last=False)
    _mirrors[project.id] = mirror if mirror and mirror.matches(head) else Mirror(project)
    return _mirrors[project.id]


def _weight(mirror: Mirror) -> int:
    return mirror.vectors.nbytes if mirror.vectors else 0
