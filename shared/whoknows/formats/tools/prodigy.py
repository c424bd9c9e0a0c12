"""Prodigy's examples: a choice among options, or one class that is accepted or rejected."""

from collections import defaultdict
from pathlib import PurePath
from typing import Any, Final

from whoknows.errors import InvalidInput
from whoknows.formats.columns import work
from whoknows.formats.columns.labels import class_speller, label_reader
from whoknows.formats.reading import OpenOption, Reading, Unclear
from whoknows.formats.source import InputFile, Sheet

_OWN: Final = ("options", "accept", "answer", "label", "config", "score", "priority")
_MARKS: Final = ("accept", "_input_hash", "_annotator_id", "label")
_ANSWERS: Final = ("accept", "reject", "ignore")


def recognises(source: InputFile, sheet: Sheet) -> bool:
    if "answer" not in sheet.names or set(sheet.names).isdisjoint(_MARKS):
        return False
    answers = sheet.values(sheet.names.index("answer"))
    return work.has_columns(source, sheet, "answer") and any(a in _ANSWERS for a in answers)


def read(source: InputFile, sheet: Sheet) -> Reading:
    read_label, classes = label_reader(source), source.options.classes
    spell, several = class_speller(classes), source.asked.only and source.asked.only.takes_several
    if {"versions", "sessions"} <= set(sheet.names):
        source.note(
            "This is a review, so the answers are the reviewer's. "
            "For those of the annotators, import the datasets that were reviewed."
        )

    def asked(row: dict[str, Any]) -> tuple[Any, str]:
        """The labeler, and the item."""
        who = row.get("_annotator_id") or row.get("_session_id") or PurePath(source.name).stem
        return str(who), str([row.get(name) for name in ("_input_hash", "text", "image", "audio")])

    # Binary questions ask about one class at a time, so an answer is what all of them come to.
    said: dict[tuple[Any, str], dict[str, str]] = defaultdict(dict)
    for number, cells in sheet.rows() if "label" in sheet.names else ():
        row = dict(zip(sheet.names, cells, strict=True))
        try:
            if row.get("accept") is None and row["answer"] in _ANSWERS[:2]:
                said[asked(row)][read_label(row["label"]) or ""] = row["answer"]
        except InvalidInput as error:
            raise sheet.error(number, error) from None
    labels = {label for verdicts in said.values() for label in verdicts}
    if len(labels) == 1 and not classes and any("reject" in v.values() for v in said.values()):
        raise Unclear(
            f"A reject says only that an item is not {min(labels)!r:.60}. "
            "To give it the other class, name both with `classes`.",
            OpenOption(option="classes", choices=list(labels)),
        )

    def chosen(row: dict[str, Any]) -> Any:
        """`accept` lists the options' ids, which may be numbers where the classes are the texts."""
        accept, options = row.get("accept"), row.get("options")
        if not (isinstance(accept, list) and isinstance(options, list)):
            return accept
        named = [o for o in options if isinstance(o, dict) and is_class(o.get("text"))]
        texts = {str(option.get("id")): option["text"] for option in named}
        return [id if is_class(id) else texts.get(str(id), id) for id in accept]

    def is_class(name: Any) -> bool:
        return spell(str(name).strip()) in classes

    def response(row: dict[str, Any]) -> tuple[Any, str | None]:
        if row["answer"] not in (*_ANSWERS, None):
            raise InvalidInput(f"answer should be accept, reject or ignore: {row['answer']!r:.40}")
        if row["answer"] in ("ignore", None):
            return None, "the task was skipped"
        if row.get("accept") is not None or row.get("label") is None:
            return chosen(row), "the task was rejected" if row["answer"] == "reject" else None
        verdicts = said[asked(row)]
        accepted = [label for label, verdict in verdicts.items() if verdict == "accept"]
        left = [name for name in classes if name not in verdicts]
        if several:
            return accepted, "only some of the classes were asked about" if left else None
        if row["answer"] == "accept":
            return accepted, None
        if len(classes) == 2 and len(left) == len(verdicts) == 1:
            return left, None
        return None, "a reject says only what the item is not"

    def convert(row: dict[str, Any]) -> work.Task:
        fields = {k: v for k, v in row.items() if k not in _OWN and not k.startswith("_")}
        if fields.get("id") is None and row.get("_input_hash") is not None:
            fields["id"] = row["_input_hash"]
        label, refused = response(row)
        return fields, [work.Response(asked(row)[0], {"label": label}, refused)]

    table = work.unnest(sheet, convert)
    return work.read_work(table.roles(source), "Prodigy", [0], table.inputs, refused=table.refused)
