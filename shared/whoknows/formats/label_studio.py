"""Label Studio's tasks and its three exports: JSON, JSON_MIN and CSV."""

from typing import Any, Final

import msgspec
from msgspec import Struct

from whoknows.errors import InvalidInput
from whoknows.formats import names
from whoknows.formats.annotated import Annotated, read_annotated
from whoknows.formats.answer_rows import read_long
from whoknows.formats.cells import as_name
from whoknows.formats.reading import ForeignAnswer, Reading
from whoknows.formats.records import Records, first_records
from whoknows.formats.roles import SHOWN, Roles, find_item_columns, find_shown
from whoknows.formats.source import Source

_BOOKKEEPING: Final = ("annotationid", "createdat", "updatedat", "agreement")


class _Origin(Struct):
    """What whoknows writes into a result's `meta`, as Label Studio has no field for it."""

    labeler: str | None = None
    sure: bool = True
    confidence: float | None = None
    source: str | None = None
    gold: bool = False


class _Result(Struct):
    type: str = ""
    from_name: str = ""
    value: dict[str, Any] = {}
    meta: _Origin | None = None


class _Annotation(Struct):
    result: list[_Result] | None = None
    completed_by: int | str | dict[str, Any] | None = None
    was_cancelled: bool = False
    ground_truth: bool = False
    lead_time: float | None = None
    created_at: str | None = None


class _Task(Struct):
    data: dict[str, Any]
    id: int | str | None = None
    annotations: list[_Annotation] | None = None
    predictions: list[Any] | None = None


def is_task(record: dict[str, Any]) -> bool:
    return isinstance(record.get("data"), dict) and "text" not in record


def read_tasks(source: Source, format: str, records: Records) -> Reading:
    # The label option picks one of several questions, which are not columns of the task's data.
    question = source.options.label
    if question and question not in first_records(records)[0]["data"]:
        source.options = source.options.model_copy(update={"label": None})
    else:
        question = None
    return read_annotated(source, format, "Label Studio", records, lambda r: _task(r, question))


def _task(record: dict[str, Any], question: str | None) -> Annotated:
    try:
        task = msgspec.convert(record, _Task)
    except msgspec.ValidationError as error:
        raise InvalidInput(f"this is not a Label Studio task: {error}") from None
    read = Annotated(dict(task.data), left_out=["predictions"] * len(task.predictions or ()))
    if "features" in task.data:
        read.fields.pop("row", None)  # whoknows writes the features again under their names.
    if task.id is not None and not {"id", "item"} & task.data.keys():
        read.fields["id"] = task.id
    for annotation in task.annotations or ():
        result = _choice(annotation, question)
        origin = result.meta if result and result.meta else _Origin()
        label = as_name(result.value.get("choices"), result.from_name) if result else None
        # A cancelled annotation is a skip, unless whoknows wrote it for "I don't know".
        if origin.labeler is None and (annotation.was_cancelled or label is None):
            read.left_out.append("skips" if annotation.was_cancelled else "answers with no choice")
            continue
        if annotation.ground_truth and label:
            read.fields["label"] = label
        if origin.gold:
            read.fields["gold"] = True
        if origin.source:
            continue
        who = annotation.completed_by
        who = who.get("email") or who.get("id") if isinstance(who, dict) else who
        labeler = origin.labeler or as_name(who, "completed_by") or "unknown"
        read.answers.append(
            ForeignAnswer(
                "",
                labeler,
                label,
                sure=origin.sure and label is not None,
                confidence=origin.confidence,
                seconds=annotation.lead_time,
                answered_at=annotation.created_at,
            )
        )
    return read


def _choice(annotation: _Annotation, question: str | None) -> _Result | None:
    results = [result for result in annotation.result or () if result.type == "choices"]
    if question:
        results = [result for result in results if result.from_name == question]
    if len(results) > 1:
        raise InvalidInput(
            f"the task asks several questions ({names.listed(r.from_name for r in results)}); "
            "name one with the label option"
        )
    return results[0] if results else None


def is_flat_export(roles: Roles) -> bool:
    return {"annotationid", "annotator", "id"} <= set(roles.keys) and bool(
        roles.all("labeler") or roles.free(["annotator"])
    )


def read_flat_export(roles: Roles) -> Reading:
    """JSON_MIN and CSV, which repeat a task for each annotation. Its author names the columns."""
    sheet = roles.sheet
    who = roles.settle("labeler", roles.free(["annotator"]))
    task = roles.settle("id", roles.free(["item", "id"]))
    roles.give("unused", roles.free((*_BOOKKEEPING, "id")))
    timing = roles.free(["leadtime"])
    find_shown(roles)
    if roles.one("label") is None and who is not None and task is not None:
        free = [column for column in roles.free() if column not in timing]
        answers = [column for column in free if _is_answer(roles, column, who)]
        named = [c for c in roles.free((*names.ANSWER, *names.LABEL_PERHAPS)) if c in answers]
        varied = [c for c in answers if len(set(map(str, sheet.values(c)))) < len(sheet.values(c))]
        candidates = named[:1] or _differing(roles, answers, task) or varied or answers
        if len(candidates) != 1:
            raise InvalidInput(
                f"Which of {names.listed(roles.names(free))} holds the answers? "
                "Name it with the label option."
            )
        roles.give("label", candidates)
    for value in sheet.values(roles.all("label")[0]):
        if str(value).startswith(("{", "[{")):
            raise InvalidInput(f"The answer {value!r:.80} is not one class.")
    if not any(map(roles.all, (*SHOWN, "feature"))):
        roles.give("unused", timing)
        find_item_columns(roles)
        roles.release(timing)
    return read_long(roles, "Label Studio", blank_is_answer=False)


def _is_answer(roles: Roles, column: int, who: int) -> bool:
    """A task's own data is there even when nobody has answered."""
    unanswered = (cells for _, cells in roles.sheet.sample if cells[who] in (None, ""))
    return all(cells[column] in (None, "") for cells in unanswered)


def _differing(roles: Roles, columns: list[int], task: int) -> list[int]:
    """The columns in which two rows of one task differ."""
    rows = [cells for _, cells in roles.sheet.sample]
    tasks = len({str(cells[task]) for cells in rows})
    return [c for c in columns if len({(str(r[task]), str(r[c])) for r in rows}) > tasks]
