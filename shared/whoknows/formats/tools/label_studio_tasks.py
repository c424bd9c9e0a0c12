"""Writing a project as Label Studio's tasks, and as the labeling config that goes with them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, Final
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from whoknows.domain.questions import Question
from whoknows.formats.columns.suggestions import OWN_MODEL
from whoknows.formats.reading import ForeignAnswer
from whoknows.formats.table import ItemRecord, Results, json_list
from whoknows.formats.tools.label_studio import FIELD_KEYS, VALUES

_OWN_KEYS: Final = (
    *("item", "id", "text", "image", "audio", "row", "features", "meta"),
    *("fields", "predictions", FIELD_KEYS),
)
_TAGS: Final = {
    "choices": "Choices",
    "rating": "Rating",
    "number": "Number",
    "textarea": "TextArea",
}
_STARS: Final = 10
"""A rating from 1 to at most this is shown as stars, and any other as a number."""


def write(results: Results, format: str) -> Iterator[bytes]:
    return json_list(map(_Project(results).task, results.records))


def write_config(results: Results, format: str) -> Iterator[bytes]:
    yield _Project(results).config()


def _control(question: Any) -> tuple[str, dict[str, str]]:
    """The type of a question's results, and the attributes of its tag."""
    if question.kind == "rating":
        low, high = question.scale
        if low == 1 and high <= _STARS:
            return "rating", {"maxRating": str(high)}
        return "number", {"min": str(low), "max": str(high)}
    return {
        "choice": ("choices", {}),
        "multi": ("choices", {"choice": "multiple"}),
        "text": ("textarea", {"maxSubmissions": "1"}),
    }[question.kind]


class _Project:
    def __init__(self, results: Results) -> None:
        self._results, self._questions, schema = results, results.questions, results.schema
        self._keys: dict[str, str] = {}
        """Each field's key in a task's data. A config can refer only to plain words."""
        for name in schema.fields:
            plain = re.sub(r"\W", "_", name, flags=re.ASCII)
            self._keys[name] = _unused(plain, [*_OWN_KEYS, *self._keys.values()])
        self._tags: dict[str, str] = {}
        """For each key that is shown, the name of its tag."""
        for key in [*self._keys.values(), *schema.shown] or ["row"]:
            self._tags[key] = _unused(
                key, [*(q.name for q in self._questions), *self._tags.values()]
            )
        self._target = next(iter(self._tags.values()))

    def config(self) -> bytes:
        view, titles = Element("View"), {key: name for name, key in self._keys.items()}
        for key, name in self._tags.items():
            if key in titles:
                SubElement(view, "Header", value=titles[key])
            tag = {"image": "Image", "audio": "Audio", "row": "Table"}.get(key, "Text")
            SubElement(view, tag, name=name, value=f"${key}")
        for question in self._questions:
            type, attributes = _control(question)
            SubElement(view, "Header", value=question.description or question.name)
            control = SubElement(
                view, _TAGS[type], attributes, name=question.name, toName=self._target
            )
            for name in question.classes.names:
                SubElement(control, "Choice", value=name)
        indent(view)
        return tostring(view, "unicode").encode() + b"\n"

    def task(self, record: ItemRecord) -> dict[str, Any]:
        annotations = [self._annotation(answer) for answer in record.answers if not answer.excluded]
        decided, by_source = [], defaultdict(list)
        for question, label in zip(self._questions, record.labels, strict=True):
            if label.source in ("given", "review"):
                meta = {"source": label.source, "gold": record.item.gold}
                decided.append(self._result(question, label.value) | {"meta": meta})
            elif label.value is not None and question.has_consensus:
                result = self._result(question, label.value) | {"score": label.confidence}
                by_source[label.source].append(result)
        if decided:
            annotations.append({"result": decided, "ground_truth": True})
        predictions = [
            {
                "result": results,
                "score": min(result["score"] or 0 for result in results),
                "model_version": f"{OWN_MODEL}{source}",
            }
            for source, results in by_source.items()
        ]
        return {"data": self._data(record), "annotations": annotations, "predictions": predictions}

    def _data(self, record: ItemRecord) -> dict[str, Any]:
        item = record.item
        data = {"item": item.id, "text": item.text, "image": item.image, "audio": item.audio}
        data |= {key: (item.fields or {}).get(name, "") for name, key in self._keys.items()}
        more = {
            FIELD_KEYS: self._keys or None,
            "features": item.features,
            "row": self._results.row(item) if "row" in self._tags else None,
            "meta": item.meta or None,
        }
        return {key: value for key, value in (data | more).items() if value is not None}

    def _annotation(self, answer: ForeignAnswer) -> dict[str, Any]:
        """`completed_by` must be one of Label Studio's own users, so the name is in the results."""
        responses = list(zip(self._questions, self._results.responses(answer), strict=True))
        given = [(question, said) for question, said in responses if said.value is not None]
        note = {"comment": answer.comment, "broken": answer.broken}
        meta = {"labeler": answer.labeler} | {name: value for name, value in note.items() if value}
        return {
            "result": [
                self._result(question, said.value)
                | {"meta": meta | {"sure": said.sure, "confidence": said.confidence}}
                for question, said in given or responses[:1]
            ],
            "lead_time": answer.seconds,
            "was_cancelled": not given,
            "ground_truth": False,  # Label Studio's import takes it for true unless told.
        }

    def _result(self, question: Question, value: Any) -> dict[str, Any]:
        type, _ = _control(question)
        if type in ("rating", "number"):
            value = round(value or 0)
        elif not isinstance(value, list):
            value = [] if value is None else [value]
        names = {"from_name": question.name, "to_name": self._target}
        return names | {"type": type, "value": {VALUES[type]: value}}


def _unused(name: str, taken: Sequence[str]) -> str:
    while name in taken:
        name += "_"
    return name
