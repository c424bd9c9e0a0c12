"""A worker's copy of a project. Each task reads only what is new since the last."""

from collections import OrderedDict
from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from math import nan

import numpy as np

from whoknows.app import team
from whoknows.app.status import basis_of, settings_of
from whoknows.app.vectors import Vectors
from whoknows.domain import events
from whoknows.domain.classes import Classes
from whoknows.domain.units import from_millionths
from whoknows.features import class_vectors
from whoknows.learning.consensus import Consensus
from whoknows.learning.history import History
from whoknows.learning.plan import Plan
from whoknows.learning.snapshot import Snapshot
from whoknows.store import attendance, labels, members, models, pool, predictions, summary
from whoknows.store.connection import ProjectStore
from whoknows.store.events import read_entries
from whoknows.store.projects import ModelRecord, ProjectState

# Beside the project at hand, a process keeps those it last worked on, up to these bounds.
OTHERS, OTHERS_BYTES = 32, 200 << 20


class Mirror:
    def __init__(self, project: ProjectStore, state: ProjectState) -> None:
        self.project = project
        self._edits, self._rewrites = state.counts.edits, state.counts.rewrites
        self.history, self.position = History(0), 0
        self.members: list[members.MemberRecord] = []
        self.vectors: Vectors | None = None
        self.last_plan: tuple[str, Plan] | None = None
        """With what it was made for: it helps only the same strategy in the same space."""
        self.last_consensus: Consensus | None = None
        self.planned_at = (0, 0, 0)
        """The `moment` of the state that those two were made for."""
        self._roster = -1
        self._known = b""
        self._models: dict[int, ModelRecord] = {}
        self._last_entries: list[list[bytes]] = []

    def published_vectors(self, version: str) -> Vectors:
        """The vectors of the last plan's space, which another process may have fitted."""
        if self.vectors is None or self.vectors.version != version:
            self.vectors = None  # Frees the old matrix first.
            self.vectors = Vectors(self.project, models.read_space(self.project), self._rewrites)
        return self.vectors

    def snapshot(self, state: ProjectState, vectors: Vectors) -> Snapshot:
        self._catch_up(state)
        given, gold = labels.unpack_known(self._known)
        gold[state.practice] = False  # Labelers have seen those labels.
        names = state.classes.names
        about = [state.classes.descriptions.get(name, "") for name in names]
        snapshot = self.history.snapshot(
            vectors.matrix(state.counts.items),
            np.array([from_millionths(member.price) for member in self.members]),
            settings_of(state),
            given=given,
            gold=gold,
            working=np.array([member.working for member in self.members], bool),
            classes=np.searchsorted(state.classes.live, state.classes.current),
            class_vectors=class_vectors(vectors.space, names, about),
        )
        present = attendance.read(self.project, state)
        snapshot = replace(snapshot, team=team.team_of(snapshot, self.members, present))
        finish = summary.of(state).finish
        if finish and (finish.basis, finish.team) == (basis_of(state), team.digest(snapshot)):
            return replace(snapshot, finished_at=finish.ordinal)
        return snapshot

    def planned_consensus(self, state: ProjectState) -> Consensus | None:
        """That of this process's last plan, if nothing has happened since."""
        return self.last_consensus if self.planned_at == state.counts.moment else None

    def with_excluded(self) -> "Mirror":
        """A view in which nobody is excluded. Take it only after a snapshot of the same state."""
        view = copy(self)
        view.history = copy(self.history)
        view.history.excluded = set()
        return view

    def _catch_up(self, state: ProjectState) -> None:
        counts = state.counts
        for entries in read_entries(self.project, self.position, counts.position):
            _replay(self.history, events.decode(entries))
            self.position, self._last_entries = self.position + len(entries), [entries[-1:]]
        self._known += pool.read_known(self.project, len(self._known) // 2, counts.items)
        if self._roster != counts.roster:
            self.members = members.read(self.project, range(counts.members))
            self._roster = counts.roster
        kept = {
            m: self.history.predictions[m] for m, _ in self._models.items() & state.models.items()
        }
        new = {
            m: predictions.read(self.project, state, m)[0] for m in state.models if m not in kept
        }
        self.history.predictions, self._models = kept | new, state.models

    def matches(self, state: ProjectState) -> bool:
        """False once an item was updated, or the store has gone back to an earlier state."""
        if self._edits != state.counts.edits:
            return False
        if self.position > state.counts.position or len(self._known) > 2 * state.counts.items:
            return False
        last = read_entries(self.project, max(self.position - 1, 0), self.position)
        return list(last) == self._last_entries


def _replay(history: History, logged: Iterable[events.Event]) -> None:
    """Verdicts are read, never computed again."""
    for e in logged:
        match e:
            case events.Answered():
                seconds = nan if e.seconds is None else e.seconds
                label = e.said if isinstance(e.said, int) else -1
                history.answer(e.labeler, e.item, label, e.sure, e.doubt, e.purpose, seconds)
            case events.Judged():
                history.judge(e.ordinal, e.verdict)
            case events.Undone():
                history.undone.add(e.ordinal)
            case events.Reviewed():
                history.review(e.item, int(e.label))
            case events.Reopened():
                history.reopen(e.item)
            case events.Removed():
                history.removed.add(e.item)
            case events.Excluded(excluded=True):
                history.excluded.add(e.labeler)
            case events.Excluded():
                history.excluded.discard(e.labeler)
            case events.ClassesChanged():
                history.n_classes = len(Classes(e.classes).live)


_mirrors: OrderedDict[str, Mirror] = OrderedDict()


def mirror_of(project: ProjectStore, state: ProjectState) -> Mirror:
    mirror = _mirrors.pop(project.id, None)
    while len(_mirrors) > OTHERS or sum(map(_weight, _mirrors.values())) > OTHERS_BYTES:
        _mirrors.popitem(last=False)
    _mirrors[project.id] = mirror if mirror and mirror.matches(state) else Mirror(project, state)
    return _mirrors[project.id]


def _weight(mirror: Mirror) -> int:
    return mirror.vectors.nbytes if mirror.vectors else 0
