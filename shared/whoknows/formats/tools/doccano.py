"""doccano's export: a file for each labeler, in JSON Lines, JSON or CSV, that lists every text."""

from collections import defaultdict
from pathlib import PurePath
from typing import Any, Final

from whoknows.formats.cells import as_name
from whoknows.formats.columns import work
from whoknows.formats.names import LABELER, key
from whoknows.formats.reading import Reading
from whoknows.formats.source import Cells, InputFile, Sheet

_SHOWN: Final = {"text", "data", "filename"}
_EARLY_OWN: Final = ("annotation_approver", "created_at", "updated_at")
_NUMBERED: Final = "This version of doccano gives each class as its number."


def recognises(source: InputFile, sheet: Sheet) -> bool:
    """Naming the column of labels makes them known labels, in a plain table."""
    names = set(sheet.names)
    if _is_early(source, sheet):
        return True
    if _is_early_csv(source, sheet):
        return True
    says_who = source.options.labeler or not {*map(key, names)}.isdisjoint(LABELER)
    if says_who or (source.options.label and len(sheet.files) < 2):
        return False
    if not (names & _SHOWN and "label" in names and work.has_columns(source, sheet, "label")):
        return False
    at = sheet.names.index("label")
    listed = all(isinstance(cells[at], list) for _, cells in sheet.sample)
    if not source.asked.one_choice:  # Anyone lists the classes of a multi.
        listed = listed and "id" in names and ("data" in names or len(sheet.files) > 1)
    # Up to version 1.6, a CSV file had these three columns and then the metadata's, sorted.
    older = ["id", "data", "label", *sorted(sheet.names[3:])]
    return listed or {"id", "Comments"} <= names or [*sheet.names] == older


def read(source: InputFile, sheet: Sheet) -> Reading:
    if _is_early(source, sheet):
        table = work.unnest(sheet, _early)
        source.note(_NUMBERED)
        return work.read_work(table.roles(source), "doccano", [0], table.inputs)
    if _is_early_csv(source, sheet):
        roles = work.open_work(source, sheet, "id", "user")
        source.note(_NUMBERED)
        inputs = [at for at, name in enumerate(sheet.names) if name not in _EARLY_OWN]
        questions = work.choose_questions(roles, [sheet.names.index("label")])
        return work.read_work(roles, "doccano", questions, inputs)
    labelers = [PurePath(name).stem for name in sheet.files or [source.name]]
    label, classes = sheet.names.index("label"), source.options.classes

    def more(number: int, cells: Cells) -> Cells:
        cell = cells[label]
        joined = isinstance(cell, str) and "#" in cell.strip("#") and cell not in classes
        return labelers[sheet.file_at(number)], cell.split("#") if joined else cell or None

    roles = work.open_work(source, sheet.extended(["file name", "answer"], more), "id", "file name")
    roles.give("unused", [label])
    inputs = [at for at, name in enumerate(sheet.names) if name != "Comments"]
    if "filename" not in sheet.names and not source.images.files:
        roles.settle("text", roles.free(["text", "data"]))
    source.note(
        "Each file holds the answers of the labeler that it is named after. "
        "If one file's labels are known to be right, set `label` to 'label'."
    )
    return work.read_work(roles, "doccano", [len(sheet.names) + 1], inputs)


def _is_early(source: InputFile, sheet: Sheet) -> bool:
    """Before version 1.3 there was one file, in which a text lists who gave which label."""
    if "annotations" not in sheet.names or not work.has_columns(source, sheet, "annotations"):
        return False
    cells = sheet.values(sheet.names.index("annotations"))
    given = [one for cell in cells for one in (cell if isinstance(cell, list) else [cell])]
    return bool(given) and all(_is_label(one) and "start_offset" not in one for one in given)


def _is_early_csv(source: InputFile, sheet: Sheet) -> bool:
    """Those versions' CSV has a row for each label that was given."""
    signed = {"id", "text", "label", "user", "annotation_approver"} <= set(sheet.names)
    return signed and work.has_columns(source, sheet, "user")


def _is_label(one: Any) -> bool:
    return isinstance(one, dict) and one.keys() >= {"label", "user"}


def _early(row: dict[str, Any]) -> work.Task:
    given = row.pop("annotations")
    row.pop("annotation_approver", None)
    labels: dict[str, list[Any]] = defaultdict(list)
    for one in filter(_is_label, given if isinstance(given, list) else ()):
        labels[as_name(one["user"], "user") or ""].append(one["label"])
    return row, [work.Response(user, {"label": ticked}) for user, ticked in labels.items()]
