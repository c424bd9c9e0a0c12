"""From collected answers, which go by name, to the snapshot that learning reads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import msgspec
import numpy as np

from whoknows.aggregation.classes import find_classes
from whoknows.aggregation.collected import Collected, Pool
from whoknows.domain.answers import check_answer, labeler_name
from whoknows.domain.doubt import Doubt, to_confidence
from whoknows.domain.item_schema import KINDS, kind_of
from whoknows.domain.items import Item
from whoknows.domain.validation import is_stored_image
from whoknows.errors import InvalidInput
from whoknows.formats.names import listed
from whoknows.learning.arrays import NONE, Bools, Floats, Ints
from whoknows.learning.history import History, Predictions
from whoknows.learning.settings import LearningSettings
from whoknows.learning.snapshot import Answers, Purpose, Snapshot, Verdict


@dataclass(frozen=True)
class Indexed:
    snapshot: Snapshot
    items: Sequence[str]
    labelers: Sequence[str]
    classes: Sequence[str]
    notes: list[str]


def index(
    collected: Collected, pool: Pool, classes: Sequence[str], seed: int, encoder: str | None
) -> Indexed:
    """Where `classes` is empty, they are the labels that occur."""
    _check(collected)
    given = [item.label or "" for item in pool.items]
    classes, class_of = find_classes(
        collected, [*given, *(p.label for p in pool.predictions)], classes
    )
    label = np.array([class_of[name] for name in collected.label.names])[collected.label.codes]
    ids, item = _items(collected, pool)
    answers, excluded = _answers(collected, item, label, len(classes))

    pair = item.astype(np.int64) * len(collected.labeler.names) + answers.labeler
    repeated = _repeated(np.where(excluded, -1 - answers.ordinal, pair))
    notes = [f"The classes are {listed(classes)}."]
    if excluded.any():
        notes.append(f"Answers marked as excluded are left out: {excluded.sum():,}.")
    if repeated.any():
        notes.append(
            "Only a labeler's first answer on an item counts. Later ones are left out: "
            f"{repeated.sum():,}, the first in {collected.place(collected.row[repeated.argmax()])}."
        )
    if known := sum(map(bool, given)):
        notes.append(f"Items that came with a label keep it: {known:,}.")

    settings = LearningSettings(seed=seed)
    features, class_vectors = _features(pool, len(ids), classes, seed, encoder)
    history, people = History(len(classes)), collected.labeler.names
    models, unplaced = _predictions(pool, ids, class_of)
    if taken := models.keys() & set(people):
        raise InvalidInput(f"{min(taken)!r:.80} is a labeler. Choose another name for `model`.")
    if unplaced:
        notes.append(f"Predictions for items that nobody answered are left out: {unplaced:,}.")
    history.predictions = dict(enumerate(models.values(), len(people)))
    blank = history.snapshot(
        features,
        np.ones(len(people) + len(models)),
        settings,
        given=np.array([class_of[name] for name in given]) if given else None,
        class_vectors=class_vectors,
    )
    dropped = excluded | repeated
    counted = answers[~dropped] if dropped.any() else answers
    snapshot = replace(blank, answers=counted, ordinal=len(answers))
    return Indexed(snapshot, ids, [*people, *models], classes, notes)


def _predictions(
    pool: Pool, ids: Sequence[str], class_of: dict[str, int]
) -> tuple[dict[str, Predictions], int]:
    """Each model's by its name, and how many are of no item."""
    own_ids = [item.id for item in pool.items] or ids
    position = {id: at for at, id in enumerate(own_ids)} if pool.predictions else {}
    placed = [p for p in pool.predictions if p.item in position]
    models = {
        name: Predictions(np.full(len(ids), NONE), np.full(len(ids), np.nan))
        for name in dict.fromkeys(p.model for p in placed)
    }
    for p in placed:
        label, confidence = models[p.model]
        label[position[p.item]] = class_of[p.label]
        confidence[position[p.item]] = np.nan if p.confidence is None else p.confidence
    return models, len(pool.predictions) - len(placed)


def _check(collected: Collected) -> None:
    """Refuse what the service would refuse to import."""
    for name in collected.labeler.names:
        labeler_name(name)
    for at, answer in collected.detailed.items():
        try:
            check_answer(answer)
        except InvalidInput as error:
            raise collected.error(at, error) from None


def _items(collected: Collected, pool: Pool) -> tuple[Sequence[str], Ints]:
    """Every item's id, and each answer's item among them."""
    codes, names = collected.item
    if not pool.items:
        return names, codes
    ids = [item.id for item in pool.items]
    position = {id: at for at, id in enumerate(ids)}
    if names[0] not in position and pool.items[0].image:
        # An image's id derives from its content, but answers know it by its file's name.
        ids = [str((item.meta or {}).get("file", item.id)) for item in pool.items]
        position = {id: at for at, id in enumerate(ids)}
    item = np.array([position.get(name, NONE) for name in names])[codes]
    if (item == NONE).any():
        at = int((item == NONE).argmax())
        raise collected.error(
            at,
            f"there is no item {names[codes[at]]!r:.80} for this answer; "
            f"the items' ids are {listed(position, 3)}",
        )
    return ids, item


def _answers(
    collected: Collected, item: Ints, label: Ints, n_classes: int
) -> tuple[Answers, Bools]:
    """Every answer, and whether it is marked as excluded."""
    n = len(item)
    answers = Answers(
        ordinal=np.arange(n),
        item=item,
        labeler=collected.labeler.codes,
        label=label,
        sure=label != NONE,
        confidence=np.full(n, np.nan),
        verdict=np.full(n, Verdict.NONE, np.int8),
        purpose=np.full(n, Purpose.IMPORTED, np.int8),
        seconds=np.full(n, np.nan, np.float32),
        broken=np.zeros(n, bool),
    )
    excluded = np.zeros(n, bool)
    for at, answer in collected.detailed.items():
        excluded[at] = answer.excluded
        if answer.seconds is not None:
            answers.seconds[at] = answer.seconds
        if answer.label is None:
            continue
        stated = answer.confidence
        if stated is None and answer.probabilities:
            stated = answer.probabilities.get(answer.label, 0)
        doubt = Doubt(stated, difficulty=answer.difficulty)
        answers.confidence[at] = to_confidence(doubt, label[at], n_classes)
        answers.sure[at] = answer.sure
        if answer.verdict and not answer.sure:
            answers.verdict[at] = Verdict.__members__.get(answer.verdict.upper(), Verdict.NONE)
    return answers, excluded


def _repeated(keys: Ints) -> Bools:
    """Whether each key has come before."""
    repeated = np.zeros(len(keys), bool)
    if not np.diff(np.sort(keys)).all():  # Sorting values is many times faster than their order.
        repeated[:] = True
        repeated[np.unique(keys, return_index=True)[1]] = False
    return repeated


def _features(
    pool: Pool, n_items: int, classes: Sequence[str], seed: int, encoder: str | None
) -> tuple[Floats, Floats | None]:
    """Of the items, and of the classes' names."""
    blank = np.empty((n_items, 0), np.float32), None
    if not pool.items:
        return blank
    from whoknows.features import class_vectors, featurize

    # An image that is only named, and an item that is only answered, give nothing to learn from.
    items = [
        item
        if item.text or item.features or is_stored_image(item.image or "")
        else Item(item.id, features=[None for _ in pool.columns] or None)
        for item in pool.items
    ]
    kinds = {kind_of(item): item.id for item in reversed(items)}
    if kinds.keys() == {"address"}:
        return blank
    if kinds.keys() == {"text", "address"}:  # An empty text still has its answers.
        items = [msgspec.structs.replace(item, text=item.text or "") for item in items]
    elif len(kinds) > 1:
        unlike = (f"item {id!r:.80} has {KINDS[kind]}" for kind, id in kinds.items())
        raise InvalidInput(f"The items are not of one kind: {', but '.join(unlike)}.")
    space, rows = featurize(items, seed=seed, encoder=encoder, load_image=pool.load_image)
    return rows, class_vectors(space, classes)
