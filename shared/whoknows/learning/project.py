"""The history of a project with any questions, in the codes that its log holds."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from math import nan
from typing import Any

import numpy as np

from whoknows.domain.classes import Class, Classes
from whoknows.domain.questions import Code, Questions
from whoknows.domain.responses import Response
from whoknows.learning.arrays import NONE, Floats, Ints
from whoknows.learning.history import History, Predictions
from whoknows.learning.kinds import KINDS
from whoknows.learning.kinds.base import Codebook, Kind, Offer
from whoknows.learning.settings import LearningSettings
from whoknows.learning.snapshot import Purpose, Snapshot


class ProjectHistory:
    """A `History` for each question. Every answer goes into all of them, under one ordinal."""

    def __init__(self, questions: Questions) -> None:
        self.questions = questions
        """As they are now. Replace them when classes change, and call `change_classes`."""
        self._kinds = [KINDS[question.kind] for question in questions]
        self._codebooks: list[Codebook] = [{} for _ in questions]
        self._offers = [Offer(len(question.classes.entries), True) for question in questions]
        self._first_offers = [offer._replace(dated=False) for offer in self._offers]
        self._given: list[dict[int, int]] = [{} for _ in questions]
        self.histories = [History(self.kind(at).n_classes) for at in range(len(questions))]
        first = self.histories[0]
        self.removed, self.excluded, self.undone = first.removed, first.excluded, first.undone

    def __len__(self) -> int:
        return len(self.histories[0])

    def kind(self, place: int) -> Kind:
        return self._kinds[place].of(self.questions[place], self._codebooks[place])

    def label(self, place: int, code: Code | None, *, dated: bool = False) -> int:
        """A `dated` code was chosen among the classes of the last `change_classes`."""
        if code is None:
            return NONE
        offer = (self._offers if dated else self._first_offers)[place]
        return self._kinds[place].label_of(code, offer, self._codebooks[place])

    def change_classes(self, place: int, entries: Sequence[Class]) -> None:
        """Those that later answers and reviews choose among."""
        self.histories[place].n_classes = len(Classes(entries).live)
        self._offers[place] = Offer(len(entries), True)
        self._first_offers[place] = min(self._first_offers[place], Offer(len(entries), False))

    def answer(
        self,
        labeler: int,
        item: int,
        responses: Sequence[Response],
        purpose: int = Purpose.IMPORTED,
        seconds: float = nan,
        broken: bool = False,
    ) -> int:
        """Returns its ordinal."""
        ordinal = len(self)
        for place, (history, one) in enumerate(zip(self.histories, responses, strict=True)):
            label = self.label(place, one.code, dated=True)
            history.answer(labeler, item, label, one.sure, one.doubt, purpose, seconds, broken)
        return ordinal

    def judge(self, ordinal: int, verdict: int) -> None:
        for history in self.histories:
            history.judge(ordinal, verdict)

    def review(self, item: int, codes: Sequence[Code | None]) -> None:
        for place, code in enumerate(codes):
            self.histories[place].review(item, self.label(place, code, dated=True))

    def reopen(self, item: int) -> None:
        for history in self.histories:
            history.reopen(item)

    def give(self, item: int, codes: Sequence[Code | None]) -> None:
        """The values that an item was imported with."""
        for place, code in enumerate(codes):
            self._given[place][item] = self.label(place, code)

    def predict(self, model: int, place: int, codes: Ints, confidence: Floats) -> None:
        """What a model says of the first so many items: a code for each, or NONE."""
        distinct, which = np.unique(codes, return_inverse=True)
        labels = [NONE if code == NONE else self.label(place, code) for code in distinct.tolist()]
        said = Predictions(np.array(labels, np.int32)[which], confidence)
        self.histories[place].predictions[model] = said

    def snapshots(
        self,
        features: Floats,
        prices: Floats,
        settings: LearningSettings,
        *,
        given: Mapping[int, Ints] | None = None,
        class_vectors: Sequence[Floats | None] = (),
        **shared: Any,
    ) -> list[Snapshot]:
        """One for each question. `given` holds some questions' known labels, in place of `give`.

        What is `shared` goes to each `History.snapshot`.
        """
        snapshots = []
        for place, history in enumerate(map(copy, self.histories)):
            history.removed, history.excluded = self.removed, self.excluded
            history.undone = self.undone
            if (known := (given or {}).get(place)) is None:
                known = np.full(len(features), NONE)
                known[list(self._given[place])] = list(self._given[place].values())
            vectors = class_vectors[place] if class_vectors else None
            own: dict[str, Any] = {
                "given": known,
                "class_vectors": vectors,
                "kind": self.kind(place),
            }
            snapshot = history.snapshot(features, prices, settings, **own, **shared)
            snapshots.append(replace(snapshot, required=self.questions[place].required))
        return snapshots
