"""Adding models' predictions, from a file or a REST call. All are checked before any is written.

A model's new prediction for an item replaces its old one, so a run that dies halfway is finished
by the next.
"""

from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from math import nan

import numpy as np
from numpy.typing import NDArray

from whoknows.app import item_import
from whoknows.app.answer_import import Standing
from whoknows.app.item_import import ItemImport
from whoknows.domain import limits
from whoknows.domain.answers import check_share, labeler_name
from whoknows.domain.questions import Code
from whoknows.errors import Conflict, InvalidInput, TooLarge
from whoknows.formats import ForeignPrediction, Ledger
from whoknows.formats.ledger import Fate
from whoknows.formats.reading import ANOTHER_PREDICTION, NO_ITEM, REPEATED
from whoknows.learning.arrays import NONE, Bools, Floats, Ints
from whoknows.learning.history import Predictions
from whoknows.schemas.predictions import NewPredictions, PredictionsAdded
from whoknows.store import members, pool, predictions
from whoknows.store.connection import CHUNK, ProjectStore

Numbered = Iterable[tuple[int, ForeignPrediction]]

_FATES: dict[Standing, tuple[Fate, str]] = {
    Standing.NEW: ("added", ""),
    Standing.SAME: ("existing", ""),
    Standing.DIFFERS: ("changed", "the model gave another before, updated"),
    Standing.REPEATS: ("left_out", REPEATED),
    Standing.CONTRADICTS: ("left_out", ANOTHER_PREDICTION),
}


@dataclass
class _Rows:
    """One model's predictions on one question, as they are read."""

    name: str
    member: int | None
    question: int
    number: "array[int]" = field(default_factory=lambda: array("q"))
    item: "array[int]" = field(default_factory=lambda: array("q"))
    code: list[Code] = field(default_factory=list)
    confidence: "array[float]" = field(default_factory=lambda: array("f"))


@dataclass(frozen=True)
class Checked:
    """The same, with the standing of each."""

    name: str
    question: int
    number: Ints
    item: Ints
    said: Predictions
    standing: NDArray[np.int8]


def add_predictions(project: ProjectStore, new: NewPredictions) -> PredictionsAdded:
    ledger, place = Ledger(), "predictions[{}]".format
    given = (
        ForeignPrediction(p.item, new.model, p.label, p.confidence, p.question)
        for p in new.predictions
    )
    with item_import.opened(project, [], place, item_import.REQUEST_PATIENCE) as adding:
        found = check(adding, enumerate(given), ledger, with_items=False)
        for at in (n for each in found for n in each.number[each.standing == Standing.CONTRADICTS]):
            item = new.predictions[at].item
            raise InvalidInput(f"{place(at)}: item {item!r:.80} has another prediction before it")
        add(adding, found)
    added, changed = (ledger.count("predictions", fate) for fate in ("added", "changed"))
    existing = len(new.predictions) - added - changed
    return PredictionsAdded(added=added, changed=changed, existing=existing)


def check(
    adding: ItemImport, given: Numbered, ledger: Ledger, *, with_items: bool
) -> list[Checked]:
    """This refuses the first prediction that could not be added.

    In a file `with_items`, a prediction whose item is missing shares that item's fate.
    """
    questions, models = adding.state.questions, _Models(adding)
    for number, prediction, item in _with_indices(adding, given):
        try:
            if item is None and not with_items:
                raise InvalidInput(f"there is no item {prediction.item!r:.80}; import it first")
            check_share("confidence", prediction.confidence)
            question = questions[at := questions.place(prediction.question)]
            code = question.read_prediction(question.parse(prediction.label))
        except InvalidInput as error:
            raise InvalidInput(f"{adding.place(number)}: {error}") from None
        rows = models.rows(prediction.model, at)
        if item is None:
            ledger.leave_out("predictions", NO_ITEM, number)
            continue
        rows.number.append(number)
        rows.item.append(item)
        rows.code.append(code)
        rows.confidence.append(nan if prediction.confidence is None else prediction.confidence)

    found = [_compared(adding, rows) for rows in models.by_id.values() if rows.item]
    for checked in found:
        for standing, (fate, reason) in _FATES.items():
            numbers = checked.number[checked.standing == standing]
            ledger.add("predictions", fate, reason, numbers.tolist())
    return found


def add(adding: ItemImport, found: Iterable[Checked]) -> None:
    """The items must be committed."""
    for checked in found:
        if (new := np.isin(checked.standing, [Standing.NEW, Standing.DIFFERS])).any():
            model = members.add(adding.project, checked.name, "model", 0, digest="")
            _require_model(adding.project, model)  # A person may have joined since the check.
            said = Predictions(checked.said.label[new], checked.said.confidence[new])
            predictions.write(adding.lock, model, checked.question, checked.item[new], said)


def _with_indices(
    adding: ItemImport, given: Numbered
) -> Iterator[tuple[int, ForeignPrediction, int | None]]:
    remaining = iter(given)
    while part := list(islice(remaining, CHUNK)):
        indices = pool.indices_of(adding.project, [prediction.item for _, prediction in part])
        yield from ((number, p, indices.get(p.item)) for number, p in part)


class _Models:
    """The models that a file or a call names."""

    def __init__(self, adding: ItemImport) -> None:
        self._adding, self._by_name = adding, dict[tuple[str, int], _Rows]()
        self.by_id: dict[tuple[str, int], _Rows] = {}

    def rows(self, name: str, question: int) -> _Rows:
        if (name, question) not in self._by_name:
            self._by_name[name, question] = self._find(labeler_name(name, "model"), question)
        return self._by_name[name, question]

    def _find(self, name: str, question: int) -> _Rows:
        project, known, id = self._adding.project, self._adding.state.models, members.id_for(name)
        if (member := members.index_of(project, id)) is not None:
            _require_model(project, member)
        found = self.by_id.setdefault((id, question), _Rows(name, member, question))
        new = {id for (id, _), rows in self.by_id.items() if rows.member not in known}
        if len(known) + len(new) > limits.MODELS:
            raise TooLarge(
                f"a project has at most {limits.MODELS} models; "
                "give several versions of one the same name with `model`"
            )
        return found


def _require_model(project: ProjectStore, index: int) -> None:
    (member,) = members.read(project, [index])
    if member.role != "model":
        raise Conflict(f"{member.id!r:.80} is a {member.role}; choose another name for `model`")


def _compared(adding: ItemImport, rows: _Rows) -> Checked:
    item, label, confidence = (
        np.array(rows.item),
        np.array(rows.code, object),
        np.array(rows.confidence),
    )
    question = adding.state.questions[rows.question]

    def equals(other_label: Ints, other_confidence: Floats) -> Bools:
        as_sure = np.isclose(confidence, other_confidence, rtol=0, atol=0, equal_nan=True)
        same: Bools = as_sure & (label == other_label)
        return same

    standing = np.full(len(item), Standing.NEW, np.int8)
    if rows.member is not None:
        stored = predictions.read_span(adding.project, adding.state, rows.member, item)[
            rows.question
        ]
        codes, which = np.unique(stored.label, return_inverse=True)
        now = [NONE if code == NONE else question.as_of_now(code) for code in codes.tolist()]
        current = np.array(now, object)[which]
        standing[current != NONE] = Standing.DIFFERS
        standing[equals(current, stored.confidence)] = Standing.SAME
    _, first, slot = np.unique(item, return_index=True, return_inverse=True)
    earliest = first[slot]
    later, agrees = earliest != np.arange(len(item)), equals(label[earliest], confidence[earliest])
    standing[later] = np.where(agrees, Standing.REPEATS, Standing.CONTRADICTS)[later]
    return Checked(
        rows.name,
        rows.question,
        np.array(rows.number),
        item,
        Predictions(label, confidence),
        standing,
    )
