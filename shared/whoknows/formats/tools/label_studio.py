"""Label Studio's tasks and exports: JSON, the files of a storage, JSON_MIN and CSV."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, Final

import msgspec
from msgspec import Struct

from whoknows.errors import InvalidInput
from whoknows.formats.asked import Asked
from whoknows.formats.columns import work
from whoknows.formats.columns.predictions import Predicted, Said
from whoknows.formats.columns.questions import by_question, claim_columns, question_of
from whoknows.formats.columns.roles import Roles
from whoknows.formats.columns.suggestions import guesses, predictions_in
from whoknows.formats.columns.tables import read_items
from whoknows.formats.reading import Reading
from whoknows.formats.source import Cells, InputFile, Row, Sheet

_FLAT_OWN: Final = ("annotationid", "createdat", "updatedat", "agreement", "leadtime", "id")
_DETAILS: Final = ("sure", "confidence", "seconds", "answered_at", "comment", "broken")
VALUES: Final = {
    "choices": "choices",
    "pairwise": "selected",
    "rating": "rating",
    "number": "number",
    "textarea": "text",
}
"""For each type of result, the key of its value."""
FIELD_KEYS: Final = "field_keys"
"""In the tasks that whoknows writes, this has the key of each field by its name."""
_PREDICTIONS: Final = "predictions"


class _Origin(Struct):
    """What whoknows writes into a result's `meta`, as Label Studio has no field for it."""

    labeler: str | None = None
    sure: bool = True
    confidence: float | None = None
    source: str | None = None
    gold: bool = False
    comment: str | None = None
    broken: bool = False


class _Result(Struct):
    type: str = ""
    from_name: str = ""
    value: dict[str, Any] = {}
    score: float | str | None = None
    meta: _Origin | None = None


class _Annotation(Struct):
    result: list[_Result] | None = None
    completed_by: int | float | str | dict[str, Any] | None = None
    was_cancelled: bool | None = None
    ground_truth: bool | None = None
    lead_time: float | None = None
    created_at: str | None = None


class _Prediction(Struct):
    result: list[_Result] | None = None
    score: float | str | None = None
    model_version: str | int | float | None = None


class _Task(Struct):
    data: dict[str, Any]
    id: int | float | str | None = None
    annotations: list[_Annotation] | None = None
    completions: list[_Annotation] | None = None
    """What annotations were called before version 1."""
    predictions: list[Any] | None = None


def recognises(source: InputFile, sheet: Sheet) -> bool:
    if work.has_columns(source, sheet, "annotation_id", "annotator", "id"):
        return True
    holder = "task" if {"task", "result"} <= set(sheet.names) else "data"
    if holder not in sheet.names or "text" in sheet.names:
        return False
    return all(isinstance(cells[sheet.names.index(holder)], dict) for _, cells in sheet.sample)


def read(source: InputFile, sheet: Sheet) -> Reading:
    if work.has_columns(source, sheet, "annotation_id", "annotator"):
        return _read_flat(source, sheet)
    table = work.unnest(sheet, partial(_task, source.asked))
    if "seconds" not in table.own:
        return _read_tasks(source, table)
    roles, own = table.roles(source, ["item", "id"]), table.own
    questions = work.choose_questions(roles, table.questions, any_column=False)
    _fill_unticked(roles, table, questions)

    def truth(at: int) -> Callable[[Cells], Any]:
        return lambda cells: cells[at] if cells[own["ground_truth"]] else None

    truths = {at: truth(at) for at in questions if "ground_truth" in own}
    return work.read_work(
        roles,
        "Label Studio",
        questions,
        table.inputs,
        details={name: own[name] for name in _DETAILS},
        refused=table.refused,
        known=work.known_from(roles, truths, lambda cells: cells[own["is_gold"]]),
        predicted=_predicted(roles),
    )


def _fill_unticked(roles: Roles, table: work.Unnested, questions: Sequence[int]) -> None:
    """An annotation has no result for a multi in which nothing was ticked."""
    several = [
        at for at in questions if by_question(roles) and question_of(roles, at).takes_several
    ]

    def rows() -> Iterator[Row]:
        for number, cells in table.sheet.rows():
            blank = several if cells[table.own["submitted"]] else ()
            yield number, [[] if at in blank and c is None else c for at, c in enumerate(cells)]

    if several:
        roles.sheet = replace(table.sheet, rows=rows)


def _read_tasks(source: InputFile, table: work.Unnested) -> Reading:
    """Tasks that nobody has worked on are a plain table of their data."""
    part = slice(table.inputs.start, table.inputs.stop)
    data = replace(
        table.sheet,
        names=table.sheet.names[part],
        rows=lambda: ((number, cells[part]) for number, cells in table.sheet.rows()),
    )
    roles = Roles(source, data)
    roles.take_options()
    claim_columns(roles)
    return read_items(roles, _predicted(roles))


def _predicted(roles: Roles) -> Predicted | None:
    """Each `model_version` is a model. Under one name, a task's last prediction is the newest."""
    if (at := predictions_in(roles, _PREDICTIONS)) is None:
        return None
    asked = roles.source.asked

    def said(entry: Any) -> list[Said]:
        if not isinstance(entry, dict):
            return ["the file has only its id"]
        try:
            prediction = msgspec.convert(entry, _Prediction)
        except msgspec.ValidationError as error:
            raise InvalidInput(f"this is not a Label Studio prediction: {error}") from None
        results = _results(asked, prediction.result)
        scores = {
            n: prediction.score if r.score is None or not asked.several else r.score
            for n, r in results.items()
        }
        version = str(prediction.model_version or "").strip()
        return guesses(roles, version, _values(results), scores, all_classify=asked.one_choice)

    return lambda cells: chain.from_iterable(map(said, reversed(cells[at] or ())))


def _task(asked: Asked, row: dict[str, Any]) -> work.Task:
    if isinstance(row.get("task"), dict):
        row = {**row["task"], "annotations": [row], "predictions": None}
    try:
        task = msgspec.convert(row, _Task)
    except msgspec.ValidationError as error:
        raise InvalidInput(f"this is not a Label Studio task: {error}") from None
    fields = task.data
    if "features" in fields:  # whoknows writes the features again under their names.
        fields = {name: value for name, value in fields.items() if name != "row"}
    if isinstance(keys := fields.get(FIELD_KEYS), dict):
        named = {name: fields.get(str(key)) for name, key in keys.items()}
        rest = fields.keys() - {FIELD_KEYS, *map(str, keys.values())}
        fields = {**{key: fields[key] for key in fields if key in rest}, "fields": named}
    if task.id is not None and not {"id", "item"} & fields.keys():
        fields = {**fields, "id": task.id}
    fields = {f"data.{n}" if n == _PREDICTIONS else n: value for n, value in fields.items()}
    if task.predictions:
        fields[_PREDICTIONS] = task.predictions
    return fields, [_response(asked, done) for done in task.annotations or task.completions or ()]


def _results(asked: Asked, results: list[_Result] | None) -> dict[str, _Result]:
    """By question. For one choice a rating does as a class, where nothing else was chosen."""
    known = [r for r in results or () if r.type in VALUES]
    if asked.one_choice:
        choices = [r for r in known if r.type in ("choices", "pairwise")]
        known = choices or [r for r in known if r.type == "rating"]
    return {r.from_name or "label": r for r in known}


def _values(results: dict[str, _Result]) -> dict[str, Any]:
    return {name: r.value.get(VALUES[r.type]) for name, r in results.items()}


def _response(asked: Asked, annotation: _Annotation) -> work.Response:
    results = _results(asked, annotation.result)
    origin = next((result.meta for result in results.values()), None) or _Origin()
    who = annotation.completed_by
    who = who.get("email") or who.get("id") if isinstance(who, dict) else who
    # A cancelled annotation is a skip, unless whoknows wrote it for "I don't know".
    skipped = annotation.was_cancelled and origin.labeler is None
    refused = (
        "the task was skipped" if skipped else origin.source and "it is the item's known label"
    )
    more: dict[str, Any] = {
        "sure": origin.sure if origin.labeler else None,
        "confidence": origin.confidence,
        "seconds": annotation.lead_time,
        "answered_at": annotation.created_at,
        "comment": origin.comment,
        "broken": origin.broken or None,
        "submitted": not (origin.labeler or origin.source),
    }
    for name, result in () if asked.one_choice else results.items():
        if result.meta and result.meta.labeler:
            more |= {f"{name}.sure": result.meta.sure, f"{name}.confidence": result.meta.confidence}
    if annotation.ground_truth and not skipped:
        more |= {"ground_truth": True, "is_gold": origin.gold}
    values = dict.fromkeys(results) if annotation.was_cancelled else _values(results)
    return work.Response(origin.labeler or who or "unknown", values, refused, more)


def _read_flat(source: InputFile, sheet: Sheet) -> Reading:
    """A task comes again for each annotation, and its author has named the columns."""
    roles = work.open_work(source, sheet, "item" if "item" in sheet.names else "id", "annotator")
    plain = [at for at in roles.free() if roles.keys[at] not in _FLAT_OWN]
    candidates, inputs = work.split_inputs(roles, plain)
    # A task's own data is there even when nobody has answered.
    (who,) = roles.all("labeler")
    idle = [cells for _, cells in sheet.sample if cells[who] in (None, "")]
    candidates = [at for at in candidates if all(cells[at] in (None, "") for cells in idle)]
    questions = work.choose_questions(roles, candidates)
    details = {"seconds": work.column(sheet, "lead_time")}
    return work.read_work(roles, "Label Studio", questions, inputs, details=details)
