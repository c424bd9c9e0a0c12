"""A worker's copy of a project. Each task reads only what is new since the last."""

from collections import OrderedDict
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from math import nan

import numpy as np

from whoknows.app import team
from whoknows.app.status import basis_of, settings_of
from whoknows.app.vectors import Vectors
from whoknows.domain import events
from whoknows.domain.classes import Classes
from whoknows.domain.responses import Response
from whoknows.domain.units import from_millionths
from whoknows.features import class_vectors
from whoknows.features.space import Matrix
from whoknows.learning.kinds.base import Fitted
from whoknows.learning.plan import Plan
from whoknows.learning.project import ProjectHistory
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
        self.history, self.position = ProjectHistory(state.questions), 0
        self.members: list[members.MemberRecord] = []
        self.vectors: Vectors | None = None
        self.last_plan: tuple[str, Plan] | None = None
        """With what it was made for: it helps only the same strategy in the same space."""
        self.last_fits: Sequence[Fitted] = ()
        """One for each question, under any strategy."""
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

    def snapshot(self, state: ProjectState, vectors: Vectors, place: int = 0) -> Snapshot:
        return self.snapshots(state, vectors)[place]

    def snapshots(self, state: ProjectState, vectors: Vectors) -> list[Snapshot]:
        """One for each question."""
        self._catch_up(state)
        given, gold = labels.unpack_known(self._known)
        gold[state.practice] = False  # Labelers have seen those labels.
        snapshots = self.history.snapshots(
            vectors.matrix(state.counts.items),
            np.array([from_millionths(member.price) for member in self.members]),
            settings_of(state),
            given={0: given} if state.questions.lone_choice else None,
            gold=gold,
            working=np.array([member.working for member in self.members], bool),
            class_vectors=[_named(vectors, question.classes) for question in state.questions],
        )
        present = team.team_of(snapshots[0], self.members, attendance.read(self.project, state))
        snapshots = [replace(snapshot, team=present) for snapshot in snapshots]
        finish = summary.of(state).finish
        if finish and (finish.basis, finish.team) == (basis_of(state), team.digest(snapshots[0])):
            return [replace(snapshot, finished_at=finish.ordinal) for snapshot in snapshots]
        return snapshots

    def planned_fits(self, state: ProjectState) -> Sequence[Fitted]:
        """Those of this process's last plan, if nothing has happened since."""
        return self.last_fits if self.planned_at == state.counts.moment else ()

    def with_excluded(self) -> "Mirror":
        """A view in which nobody is excluded. Take it only after a snapshot of the same state."""
        view = copy(self)
        view.history = copy(self.history)
        view.history.excluded = set()
        return view

    def _catch_up(self, state: ProjectState) -> None:
        counts, self.history.questions = state.counts, state.questions
        for entries in read_entries(self.project, self.position, counts.position):
            _replay(self.history, events.decode(entries))
            self.position, self._last_entries = self.position + len(entries), [entries[-1:]]
        seen = len(self._known) // 2
        if not state.questions.lone_choice:
            for item, codes in labels.read_given(self.project, state, seen, counts.items).items():
                self.history.give(item, codes)
        self._known += pool.read_known(self.project, seen, counts.items)
        if self._roster != counts.roster:
            self.members = members.read(self.project, range(counts.members))
            self._roster = counts.roster
        for model, _ in self._models.items() - state.models.items():
            for history in self.history.histories:
                history.predictions.pop(model, None)
        for model, _ in state.models.items() - self._models.items():
            for place, said in predictions.read(self.project, state, model).items():
                self.history.predict(model, place, *said)
        self._models = state.models

    def matches(self, state: ProjectState) -> bool:
        """False once an item was updated, or the store has gone back to an earlier state."""
        if self._edits != state.counts.edits:
            return False
        if self.position > state.counts.position or len(self._known) > 2 * state.counts.items:
            return False
        last = read_entries(self.project, max(self.position - 1, 0), self.position)
        return list(last) == self._last_entries


def _named(vectors: Vectors, classes: Classes) -> Matrix | None:
    about = [classes.descriptions.get(name, "") for name in classes.names]
    return class_vectors(vectors.space, classes.names, about) if about else None


def _replay(history: ProjectHistory, logged: Iterable[events.Event]) -> None:
    """Verdicts are read, never computed again."""
    questions, first = history.questions, history.histories[0]
    for e in logged:
        match e:
            case events.Answered():
                seconds = nan if e.seconds is None else e.seconds
                rest = e.purpose, seconds, e.note is not None and e.note.broken
                if questions.lone_choice and isinstance(e.said, int):  # This is twice as fast.
                    first.answer(e.labeler, e.item, e.said, e.sure, e.doubt, *rest)
                else:  # A difficulty or a comparison is stated of the whole answer.
                    said = e.responses(len(questions))
                    said = [Response(one.code, one.sure, one.doubt or e.doubt) for one in said]
                    history.answer(e.labeler, e.item, said, *rest)
            case events.Judged():
                history.judge(e.ordinal, e.verdict)
            case events.Undone():
                history.undone.add(e.ordinal)
            case events.Reviewed():
                history.review(e.item, questions.unpack(e.label))
            case events.Reopened():
                history.reopen(e.item)
            case events.Removed():
                history.removed.add(e.item)
            case events.Excluded(excluded=True):
                history.excluded.add(e.labeler)
            case events.Excluded():
                history.excluded.discard(e.labeler)
            case events.ClassesChanged() if e.classes:
                history.change_classes(e.question, e.classes)


_mirrors: OrderedDict[str, Mirror] = OrderedDict()


def mirror_of(project: ProjectStore, state: ProjectState) -> Mirror:
    mirror = _mirrors.pop(project.id, None)
    while len(_mirrors) > OTHERS or sum(map(_weight, _mirrors.values())) > OTHERS_BYTES:
        _mirrors.popitem(last=False)
    _mirrors[project.id] = mirror if mirror and mirror.matches(state) else Mirror(project, state)
    return _mirrors[project.id]


def _weight(mirror: Mirror) -> int:
    return mirror.vectors.nbytes if mirror.vectors else 0
