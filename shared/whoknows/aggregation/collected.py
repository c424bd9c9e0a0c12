"""Answers and items as they were read, before anything is learned from them."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple

import numpy as np

from whoknows.domain.answers import check_share
from whoknows.domain.items import Item
from whoknows.domain.validation import is_stored_image
from whoknows.errors import InvalidInput
from whoknows.formats import ForeignAnswer, ForeignPrediction, Ledger, Reading
from whoknows.formats.names import listed
from whoknows.formats.reading import (
    ANOTHER_PREDICTION,
    NO_ITEM,
    NOTHING_TO_SHOW,
    REPEATED,
    row_error,
    shows_nothing,
)
from whoknows.learning.arrays import Ints


class Coded(NamedTuple):
    """A column of names, with each distinct one held once."""

    codes: Ints
    names: Sequence[str]
    """The empty name is a blank."""


@dataclass(frozen=True)
class Collected:
    row: Ints
    """For each answer, its row as the user counts them."""
    item: Coded
    labeler: Coded
    label: Coded
    detailed: dict[int, ForeignAnswer] = field(default_factory=dict)
    """By position, the answers that say more than a sure label or "I don't know"."""
    place: Callable[[int], str] = "row {}".format

    def answer(self, at: int) -> ForeignAnswer:
        """What it says, apart from its item and its labeler."""
        label = self.label.names[self.label.codes[at]] or None
        return self.detailed.get(at) or ForeignAnswer("", "", label, label is not None)

    def error(self, at: int, cause: object) -> InvalidInput:
        """What is wrong with the answer at this position."""
        return row_error(self.place(int(self.row[at])), cause)


@dataclass(frozen=True)
class Pool:
    items: Sequence[Item] = ()
    columns: Sequence[str] = ()
    load_image: Callable[[str], bytes] | None = None
    content_ids: bool = False
    """Whether the ids derive from the content, so that they tell a reader nothing."""
    predictions: Sequence[ForeignPrediction] = ()

    @property
    def has_content(self) -> bool:
        return not all(map(shows_nothing, self.items))


def collect_answers(reading: Reading, ledger: Ledger, pool: Pool | None = None) -> Collected:
    """`pool` holds the same file's items. An answer is left out if its item was."""
    rows, items, labelers, labels = (array("i") for _ in range(4))
    item_of, labeler_of, label_of = (defaultdict[str, int](count().__next__) for _ in range(3))
    detailed, ids = {}, {item.id for item in pool.items} if pool and pool.has_content else None
    for row, answer in reading.answers(ledger):
        item, labeler, label = answer.item, answer.labeler, answer.label
        if ids and item not in ids:
            ledger.leave_out("answers", NO_ITEM, row)
            continue
        if answer != ForeignAnswer(item, labeler, label, label is not None):
            detailed[len(rows)] = answer
        rows.append(row)
        items.append(item_of[item])
        labelers.append(labeler_of[labeler])
        labels.append(label_of[label or ""])
    if not rows:
        left_out = (tally.sentence() for tally in ledger.tallies(reading.place))
        raise InvalidInput(" ".join(("The file holds no answers.", *left_out)))
    return Collected(
        row=np.array(rows),
        item=Coded(np.array(items), list(item_of)),
        labeler=Coded(np.array(labelers), list(labeler_of)),
        label=Coded(np.array(labels), list(label_of)),
        detailed=detailed,
        place=reading.place,
    )


def collect_items(
    reading: Reading, ledger: Ledger, load_image: Callable[[str], bytes] | None = None
) -> Pool:
    """An item with nothing to show stays for its answers' sake, except among images."""
    found: dict[str, Item] = {}
    blank: dict[str, int] = {}
    for row, item in reading.items(ledger):
        if item.id not in found:
            found[item.id] = item
            blank |= {item.id: row} if shows_nothing(item) else {}
        elif found[item.id] == item:
            ledger.leave_out("items", REPEATED, row)
        else:
            raise row_error(reading.place(row), f"item {item.id!r:.80} comes again, and differs")
    if any(item.image and is_stored_image(item.image) for item in found.values()):
        ledger.add("items", "left_out", NOTHING_TO_SHOW, list(blank.values()))
        found = {id: item for id, item in found.items() if id not in blank}
    content_ids = all(column.role != "id" for column in reading.layout.columns)
    shown = () if all(map(shows_nothing, found.values())) else found
    predicted = _collect_predictions(reading, ledger, shown)
    return Pool(list(found.values()), reading.layout.features, load_image, content_ids, predicted)


def _collect_predictions(
    reading: Reading, ledger: Ledger, items: Collection[str]
) -> list[ForeignPrediction]:
    """Without `items`, the file has only answers, which name the items."""
    found: dict[tuple[str, str, str | None], ForeignPrediction] = {}
    for row, prediction in reading.predictions(ledger):
        try:
            check_share("confidence", prediction.confidence)
        except InvalidInput as error:
            raise row_error(reading.place(row), error) from None
        first = found.get(key := (prediction.model, prediction.item, prediction.question))
        if first:
            reason = REPEATED if first == prediction else ANOTHER_PREDICTION
            ledger.leave_out("predictions", reason, row)
        elif items and prediction.item not in items:
            ledger.leave_out("predictions", NO_ITEM, row)
        else:
            found[key] = prediction
    return list(found.values())


def answered_or_shown(pool: Pool, collected: Collected) -> tuple[Pool, list[str]]:
    """The pool without the items of which nothing is known, and a note on those."""
    answered = set(collected.item.names)
    if not pool.has_content:  # The file gives only gold, so the answers name the other items.
        known = {item.id for item in pool.items}
        others = [Item(id) for id in collected.item.names if id not in known] if known else []
        return replace(pool, items=[*pool.items, *others]), []
    idle = {i.id: None for i in pool.items if shows_nothing(i) and i.id not in answered}
    note = f"{len(idle):,} items left out: {NOTHING_TO_SHOW} ({listed(idle, 5)})."
    kept = [item for item in pool.items if item.id not in idle]
    return replace(pool, items=kept), [note] if idle else []
