"""Writing a project as Argilla's records, and as the settings of a dataset that takes them.

Argilla takes responses only from its own users, so the labels go as suggestions, without answers.
"""

from collections.abc import Iterator
from typing import Any, Final

import msgspec

from whoknows.domain.item_schema import ItemSchema
from whoknows.domain.questions import Questions
from whoknows.formats.columns.suggestions import OWN_MODEL
from whoknows.formats.export_columns import FIELD, own_name
from whoknows.formats.table import ItemRecord, Results, json_list

_RATINGS: Final = range(11)
"""Those that Argilla can ask for. Any other scale becomes a text."""


def write(results: Results, format: str) -> Iterator[bytes]:
    names = _field_names(results.schema, results.questions)
    as_text = [_settings(question)["type"] == "text" for question in results.questions]

    def record(source: ItemRecord) -> dict[str, Any]:
        item, suggestions = source.item, {}
        row = "\n".join(f"{name}: {cell}" for name, cell in results.row(item).items())
        shown = {"text": item.text, "image": item.image, "audio": item.audio, "row": row}
        fields = {
            name: (item.fields or {}).get(key) if own else shown[key]
            for (key, own), name in names.items()
        }
        for question, label, text in zip(results.questions, source.labels, as_text, strict=True):
            if (value := label.value) not in (None, []):  # Argilla refuses an empty list.
                value = round(value) if isinstance(value, float) else value
                suggestions[question.name] = {
                    "value": str(value) if text else value,
                    # A multi would need a score for each class.
                    "score": None if question.takes_several else label.confidence,
                    "agent": f"{OWN_MODEL}{label.source}",
                }
        return {
            "id": item.id,
            "fields": {name: text for name, text in fields.items() if text},
            "metadata": item.meta or {},
            "suggestions": suggestions,
            "responses": {},
        }

    return json_list(map(record, results.records))


def write_settings(results: Results, format: str) -> Iterator[bytes]:
    fields = [
        {
            "name": name,
            "title": key,
            "required": False,
            "settings": {"type": "image" if (key, own) == ("image", False) else "text"},
        }
        for (key, own), name in _field_names(results.schema, results.questions).items()
    ]
    questions = [
        {
            "name": question.name,
            "title": question.name,
            "description": question.description or None,
            "required": question.required,
            "settings": _settings(question),
        }
        for question in results.questions
    ]
    settings = {"fields": fields, "questions": questions, "allow_extra_metadata": True}
    yield msgspec.json.format(msgspec.json.encode(settings)) + b"\n"


def _field_names(schema: ItemSchema, questions: Questions) -> dict[tuple[str, bool], str]:
    """By what is shown, and whether that is a field. None may be named like a question."""
    shown = [(key, False) for key in schema.shown] + [(name, True) for name in schema.fields]
    names: dict[tuple[str, bool], str] = {}
    for key, own in shown or [("row", False)]:
        names[key, own] = own_name(key, FIELD, [*(q.name for q in questions), *names.values()])
    return names


def _settings(question: Any) -> dict[str, Any]:
    if question.kind == "rating" and all(end in _RATINGS for end in question.scale):
        return {"type": "rating", "options": [{"value": int(word)} for word in question.words]}
    if type := {"choice": "label_selection", "multi": "multi_label_selection"}.get(question.kind):
        return {"type": type, "options": [{"value": name, "text": name} for name in question.words]}
    return {"type": "text"}
