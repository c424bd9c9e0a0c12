"""JSON files: which tool wrote one, and the answers in Prodigy's and doccano's."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import PurePath
from typing import Any, Final

from whoknows.errors import InvalidInput
from whoknows.formats import label_studio
from whoknows.formats.annotated import Annotated, read_annotated
from whoknows.formats.cells import as_name
from whoknows.formats.reading import ForeignAnswer, Reading
from whoknows.formats.records import as_sheet, first_records, read_records
from whoknows.formats.source import Sheet, Source

_PRODIGY_OWN: Final = ("options", "accept", "answer", "label", "config", "score", "priority")
_PRODIGY_ANSWERS: Final = ("accept", "reject", "ignore")
_DOCCANO_OWN: Final = ("label", "Comments", "_labeler")


def read(source: Source) -> Sheet | Reading:
    format, records = read_records(source)
    first = first_records(records)
    if first and all(map(label_studio.is_task, first)):
        return label_studio.read_tasks(source, format, records)
    if any(map(_is_prodigy, first)):
        convert = partial(_prodigy, PurePath(source.name).stem, source.options.classes)
        return read_annotated(source, format, "Prodigy", records, convert)
    if first and "label" in first[0] and is_doccano(source):
        return read_doccano(source, [source])
    return as_sheet(format, records)


def _is_prodigy(record: dict[str, Any]) -> bool:
    marked = not record.keys().isdisjoint(("accept", "_input_hash", "_annotator_id", "label"))
    return marked and record.get("answer") in _PRODIGY_ANSWERS


def _prodigy(default_labeler: str, classes: Sequence[str], record: dict[str, Any]) -> Annotated:
    if record.get("answer") not in (*_PRODIGY_ANSWERS, None):
        raise InvalidInput(f"answer should be accept, reject or ignore: {record['answer']!r:.40}")
    fields = {k: v for k, v in record.items() if k not in _PRODIGY_OWN and not k.startswith("_")}
    if "_input_hash" in record:
        fields.setdefault("id", record["_input_hash"])
    who = record.get("_annotator_id") or record.get("_session_id") or default_labeler
    binary = "accept" not in record
    label = as_name(record.get("label" if binary else "accept"), "label" if binary else "accept")
    if record.get("answer") == "reject":
        others = [name for name in classes if name != label]
        if not (binary and len(classes) == 2 and len(others) == 1):
            return Annotated(fields, left_out=["rejects, which say only what an item is not"])
        label = others[0]
    elif record.get("answer") != "accept" or label is None:
        return Annotated(fields, left_out=["skips"])
    return Annotated(fields, [ForeignAnswer("", str(who), label)])


def is_doccano(source: Source) -> bool:
    """doccano gives every text a list of labels. Naming that column makes it the known label."""
    options = source.options
    if options.label or "label" in options.keep:
        return False
    first = first_records(read_records(source)[1])
    return bool(first) and all(
        isinstance(record.get("label"), list) and record.keys() & {"text", "data", "filename"}
        for record in first
    )


def read_doccano(source: Source, files: Sequence[Source]) -> Reading:
    """One file for each labeler, named after them. Each lists every text, answered or not."""

    def records() -> Iterator[tuple[int, dict[str, Any]]]:
        for done, file in enumerate(files):
            if file is not source:
                source.meter = partial(lambda n, f: (n + f.progress()) / len(files), done, file)
            labeler = PurePath(file.name).stem
            try:
                for number, record in read_records(file)[1]():
                    yield number, {**record, "_labeler": labeler}
            except InvalidInput as error:
                raise InvalidInput(f"{file.name}: {error}") from None

    source.note("Each file's labels are the answers of the labeler that it is named after.")
    return read_annotated(source, "jsonl", "doccano", records, _doccano)


def _doccano(record: dict[str, Any]) -> Annotated:
    fields = {k: v for k, v in record.items() if k not in _DOCCANO_OWN}
    label = as_name(record.get("label"), f"label of {record['_labeler']}")
    return Annotated(fields, [ForeignAnswer("", record["_labeler"], label)] if label else [])
