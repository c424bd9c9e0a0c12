"""A project's events, gathered into the arrays that learning reads.

Workers feed it from the log and simulations feed it directly, so both learn from the same thing.
"""

from array import array
from math import isnan, nan
from typing import NamedTuple

import numpy as np

from whoknows.domain.doubt import Doubt, to_confidence
from whoknows.learning.arrays import NONE, Bools, Floats, Ints
from whoknows.learning.classifier.logistic import LogisticLearner
from whoknows.learning.kinds.base import Kind
from whoknows.learning.kinds.choice import ChoiceKind
from whoknows.learning.learner import Learner
from whoknows.learning.settings import LearningSettings
from whoknows.learning.snapshot import Answers, Purpose, Snapshot, Team, Verdict


class Predictions(NamedTuple):
    """One model's, for the first so many items of the pool."""

    label: Ints
    """NONE where it has none."""
    confidence: Floats
    """NaN where it states none."""


class History:
    """Grows by one event at a time. An answer is known by its ordinal."""

    def __init__(self, n_classes: int) -> None:
        self.n_classes = n_classes
        self.reviewed: dict[int, int] = {}
        self.reopened: dict[int, int] = {}
        self.removed: set[int] = set()
        self.excluded: set[int] = set()
        self.undone: set[int] = set()
        self.predictions: dict[int, Predictions] = {}
        """By the model's index among the labelers."""
        self._item, self._labeler, self._label = array("i"), array("i"), array("i")
        self._sure, self._verdict, self._purpose = array("b"), array("b"), array("b")
        self._confidence, self._seconds = array("d"), array("f")
        self._broken: set[int] = set()

    def __len__(self) -> int:
        return len(self._item)

    def answer(
        self,
        labeler: int,
        item: int,
        label: int,
        sure: bool,
        doubt: Doubt | None = None,
        purpose: int = Purpose.IMPORTED,
        seconds: float = nan,
        broken: bool = False,
    ) -> int:
        """Record an answer, with NONE as the label of a plain "I don't know"."""
        if broken:
            self._broken.add(len(self))
        self._confidence.append(self._to_confidence(doubt, label))
        self._labeler.append(labeler)
        self._label.append(label)
        self._sure.append(sure)
        self._verdict.append(Verdict.NONE)
        self._purpose.append(purpose)
        self._seconds.append(seconds)
        self._item.append(item)
        return len(self) - 1

    def judge(self, ordinal: int, verdict: int) -> None:
        self._verdict[ordinal] = verdict

    def review(self, item: int, label: int) -> None:
        self.reviewed[item] = label

    def reopen(self, item: int) -> None:
        self.reviewed.pop(item, None)
        self.reopened[item] = len(self)

    def answers(self) -> Answers:
        """Every answer ever given, undone ones too."""
        return Answers(
            ordinal=np.arange(len(self)),
            item=np.array(self._item),
            labeler=np.array(self._labeler),
            label=np.array(self._label),
            sure=np.array(self._sure, bool),
            confidence=np.array(self._confidence),
            verdict=np.array(self._verdict),
            purpose=np.array(self._purpose),
            seconds=np.array(self._seconds),
            broken=_mask(self._broken, len(self)),
        )

    def snapshot(
        self,
        features: Floats,
        prices: Floats,
        settings: LearningSettings,
        *,
        given: Ints | None = None,
        gold: Bools | None = None,
        working: Bools | None = None,
        team: Team | None = None,
        finished_at: int = NONE,
        classes: Ints | None = None,
        learner: Learner | None = None,
        class_vectors: Floats | None = None,
        kind: Kind | None = None,
    ) -> Snapshot:
        """The project as it stands. `classes` maps each class to the one it was merged into."""
        n_items, n_labelers = len(features), len(prices)
        kind = kind or ChoiceKind(range(self.n_classes) if classes is None else classes)
        removed, excluded = _mask(self.removed, n_items), _mask(self.excluded, n_labelers)

        answers = self.answers()
        answers.label[:] = kind.renumber(answers.label)
        dropped = _mask(self.undone, len(self)) | removed[answers.item] | excluded[answers.labeler]
        predictions = []
        for model, (label, confidence) in sorted(self.predictions.items()):
            if not excluded[model]:
                items = np.flatnonzero((label[:n_items] != NONE) & ~removed[: len(label)])
                said = items, kind.renumber(label[items]), confidence[items]
                predictions.append(Answers.unasked(Purpose.PREDICTED, model, *said))
        return Snapshot(
            features=features,
            kind=kind,
            answers=answers[~dropped] if dropped.any() else answers,
            ordinal=len(self),
            given=np.full(n_items, NONE) if given is None else kind.renumber(given),
            gold=np.zeros(n_items, bool) if gold is None else gold & ~removed,
            reviewed=kind.renumber(_spread(self.reviewed, n_items)),
            reopened=_spread(self.reopened, n_items),
            removed=removed,
            prices=prices,
            working=~excluded if working is None else working & ~excluded,
            team=team or Team.present(n_labelers, len(self)),
            finished_at=finished_at,
            settings=settings,
            learner=learner or LogisticLearner(),
            class_vectors=class_vectors,
            predictions=tuple(predictions),
        )

    def _to_confidence(self, doubt: Doubt | None, label: int) -> float:
        if doubt is None or label == NONE:
            return nan
        earlier = nan
        if (other := doubt.compared_with) is not None:
            earlier = self._confidence[other]
            if isnan(earlier) and self._sure[other]:
                earlier = 1.0
        return to_confidence(doubt, label, self.n_classes, earlier)


def _mask(members: set[int], size: int) -> Bools:
    mask = np.zeros(size, bool)
    mask[list(members)] = True
    return mask


def _spread(values: dict[int, int], size: int) -> Ints:
    spread = np.full(size, NONE)
    spread[list(values)] = list(values.values())
    return spread
