"""From collected answers, which go by name, to the snapshot that learning reads."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import msgspec
import numpy as np

from whoknows.aggregation.classes import find_classes
from whoknows.aggregation.collected import Collected, Pool
from whoknows.domain.answers import check_answer, labeler_name
from whoknows.domain.doubt import Doubt, to_confidence
from whoknows.domain.item_schema import KINDS, kind_of
from whoknows.domain.items import Item
from whoknows.domain.questions import Code, Codes, Questions, naming
from whoknows.domain.responses import Response
from whoknows.domain.validation import is_stored_image
from whoknows.errors import InvalidInput
from whoknows.formats import ForeignAnswer, ForeignPrediction
from whoknows.formats.names import listed
from whoknows.learning.arrays import NONE, Bools, Floats, Ints
from whoknows.learning.project import ProjectHistory
from whoknows.learning.settings import LearningSettings
from whoknows.learning.snapshot import Answers, Purpose, Snapshot, Verdict


@dataclass(frozen=True)
class Indexed:
    questions: Questions
    snapshots: list[Snapshot]
    """One for each question. An answer's ordinal is its position among the `collected`."""
    responses: Sequence[list[Response]]
    """For each row of the snapshots' answers. There are none where the file has one choice."""
    given: dict[int, Codes]
    collected: Collected
    pool: Pool
    items: Sequence[str]
    labelers: Sequence[str]
    notes: list[str]
    """What was assumed or left out."""


def index(
    collected: Collected,
    pool: Pool,
    asked: Questions | Sequence[str],
    seed: int,
    encoder: str | None,
    notes: Sequence[str] = (),
) -> Indexed:
    """`asked` may be the classes of one choice. If it is empty, they are the labels that occur."""
    _check(collected)
    ids, item = _items(collected, pool)
    notes, responses = list(notes), []
    if isinstance(asked, Questions):
        history = ProjectHistory(questions := asked)
        responses = _log(history, collected, item)
        given = _given(pool, questions)

        def predicted(prediction: ForeignPrediction) -> tuple[int, Code]:
            question = questions[place := questions.place(prediction.question)]
            return place, question.read_prediction(question.parse(prediction.label))
    else:
        known = {at: item.label for at, item in enumerate(pool.items) if item.label}
        others = [*known.values(), *(p.label for p in pool.predictions)]
        classes, class_of = find_classes(collected, others, asked)
        history = ProjectHistory(questions := Questions.of_classes(classes))
        label = np.array([class_of[name] for name in collected.label.names])[collected.label.codes]
        plain = _answers(collected, item, label, len(classes))
        given = {at: [class_of[name]] for at, name in known.items()}
        notes.append(f"The classes are {listed(classes)}.")

        def predicted(prediction: ForeignPrediction) -> tuple[int, Code]:
            return 0, class_of[prediction.label]

    counting = _counting(collected, item, notes)
    if given:
        notes.append(f"Items that came with a label keep it: {len(given):,}.")
    for at, codes in given.items():
        history.give(at, codes)
    people = collected.labeler.names
    labelers = [*people, *_predict(history, pool, ids, people, predicted, notes)]
    features, class_vectors = _features(pool, len(ids), questions, seed, encoder)
    settings, prices = LearningSettings(seed=seed), np.ones(len(labelers))
    snapshots = []
    for whole in history.snapshots(features, prices, settings, class_vectors=class_vectors):
        answers = whole.answers if responses else plain
        counted = answers if counting.all() else answers[counting]
        snapshots.append(replace(whole, answers=counted, ordinal=len(answers)))
    responses = list(compress(responses, counting))
    return Indexed(questions, snapshots, responses, given, collected, pool, ids, labelers, notes)


def _log(history: ProjectHistory, collected: Collected, items: Ints) -> list[list[Response]]:
    """Enter every answer, and return its responses."""
    found, labelers = [], collected.labeler.codes.tolist()
    for at, (item, labeler) in enumerate(zip(items.tolist(), labelers, strict=True)):
        answer = collected.answer(at)
        try:
            found.append(responses := answer.responses(history.questions))
        except InvalidInput as error:
            raise collected.error(at, error) from None
        if answer.difficulty is not None:
            doubt = Doubt(difficulty=answer.difficulty)
            responses[:] = [Response(one.code, one.sure, one.doubt or doubt) for one in responses]
        seconds = np.nan if answer.seconds is None else answer.seconds
        history.answer(labeler, item, responses, seconds=seconds, broken=answer.broken)
        history.judge(at, _verdict(answer))
    return found


def _verdict(answer: ForeignAnswer) -> Verdict:
    return Verdict.__members__.get((answer.verdict or "").upper(), Verdict.NONE)


def _given(pool: Pool, questions: Questions) -> dict[int, Codes]:
    given = {}
    for at, item in enumerate(pool.items):
        with naming(f"Item {item.id!r:.80}"):
            if (packed := questions.known(item.label, item.labels)) is not None:
                given[at] = questions.unpack(packed)
    return given


def _counting(collected: Collected, item: Ints, notes: list[str]) -> Bools:
    """Whether each answer counts. It adds a note on those that do not."""
    excluded = np.zeros(len(item), bool)
    excluded[[at for at, answer in collected.detailed.items() if answer.excluded]] = True
    pair = item.astype(np.int64) * len(collected.labeler.names) + collected.labeler.codes
    repeated = _repeated(np.where(excluded, -1 - np.arange(len(item)), pair))
    if excluded.any():
        notes.append(f"Answers marked as excluded are left out: {excluded.sum():,}.")
    if repeated.any():
        notes.append(
            "Only a labeler's first answer on an item counts. Later ones are left out: "
            f"{repeated.sum():,}, the first in {collected.place(collected.row[repeated.argmax()])}."
        )
    return ~(excluded | repeated)


def _predict(
    history: ProjectHistory,
    pool: Pool,
    ids: Sequence[str],
    people: Sequence[str],
    read: Callable[[ForeignPrediction], tuple[int, Code]],
    notes: list[str],
) -> list[str]:
    """Enter the predictions, and return their models. It adds a note on those that have no item."""
    own_ids = [item.id for item in pool.items] or ids
    position = {id: at for at, id in enumerate(own_ids)} if pool.predictions else {}
    placed = [p for p in pool.predictions if p.item in position]
    models = {name: at for at, name in enumerate(dict.fromkeys(p.model for p in placed))}
    if taken := models.keys() & set(people):
        raise InvalidInput(f"{min(taken)!r:.80} is a labeler. Choose another name for `model`.")
    if unplaced := len(pool.predictions) - len(placed):
        notes.append(f"Predictions for items that nobody answered are left out: {unplaced:,}.")
    said = defaultdict[tuple[int, int], tuple[Ints, Floats]](
        lambda: (np.full(len(ids), NONE, object), np.full(len(ids), np.nan))
    )
    for p in placed:
        with naming(f"The prediction for item {p.item!r:.80}"):
            place, code = read(p)
        codes, confidence = said[len(people) + models[p.model], place]
        codes[position[p.item]] = code
        confidence[position[p.item]] = np.nan if p.confidence is None else p.confidence
    for (model, place), own in said.items():
        history.predict(model, place, *own)
    return list(models)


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


def _answers(collected: Collected, item: Ints, label: Ints, n_classes: int) -> Answers:
    """Those to one choice, which are mostly plain, and are then not read one by one."""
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
    for at, answer in collected.detailed.items():
        answers.broken[at] = answer.broken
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
        if not answer.sure:
            answers.verdict[at] = _verdict(answer)
    return answers


def _repeated(keys: Ints) -> Bools:
    """Whether each key has come before."""
    repeated = np.zeros(len(keys), bool)
    if not np.diff(np.sort(keys)).all():  # Sorting values is many times faster than their order.
        repeated[:] = True
        repeated[np.unique(keys, return_index=True)[1]] = False
    return repeated


def _features(
    pool: Pool, n_items: int, questions: Questions, seed: int, encoder: str | None
) -> tuple[Floats, Sequence[Floats | None]]:
    """Of the items, and of each question's classes' names."""
    blank = np.empty((n_items, 0), np.float32), ()
    if not pool.items:
        return blank
    from whoknows.features import class_vectors, featurize

    # An image that is only named, and an item that is only answered, give nothing to learn from.
    items = [
        item
        if item.text or item.fields or item.features or is_stored_image(item.image or "")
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
    names = (question.classes.names for question in questions)
    return rows, [class_vectors(space, each) if each else None for each in names]
