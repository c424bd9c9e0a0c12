"""Questions and their values, as they are typed and printed at a terminal."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from whoknows.errors import InvalidInput

if TYPE_CHECKING:
    from whoknows.schemas.answers import AnswerRecord
    from whoknows.schemas.items import LabelledItem, ShownItem

FORMS = (
    "NAME:choice:a,b,c, NAME:multi:a,b,c, NAME:rating:1..5, NAME:text, "
    "or for a preference between two fields NAME:compares:FIELD,FIELD[,tie]"
)


def question_of(option: str) -> dict[str, Any]:
    """One --question, as the REST call takes it."""
    name, kind, terms = (*option.split(":", 2), "", "")[:3]
    classes, scale = terms.split(","), re.fullmatch(r"\s*(-?\d+)\s*\.\.\s*(-?\d+)\s*", terms)
    question: dict[str, Any] = {"name": name, "kind": kind.strip().lower()}
    match question["kind"]:
        case "choice" | "multi" if len(classes) > 1:
            return question | {"classes": classes}
        case "compares" if len(classes) > 1:
            return question | {"kind": "choice", "classes": classes, "compares": classes[:2]}
        case "rating" if scale:
            return question | {"scale": [int(end) for end in scale.groups()]}
        case "text" if not terms:
            return question
    raise InvalidInput(f"--question {option!r:.80}: write {FORMS}")


def questions_in(path: Path) -> list[dict[str, Any]]:
    try:
        found = json.loads(path.read_bytes())
    except ValueError as error:
        raise InvalidInput(f"{path} is not JSON: {error}") from None
    if not isinstance(found, list) or not all(isinstance(each, dict) for each in found):
        raise InvalidInput(f"{path} must hold a list of questions, each with `name` and `kind`")
    return found


def decision_of(words: Sequence[str], names: Sequence[str]) -> str | dict[str, str]:
    """A value alone, or NAME=VALUE for each of the questions with these names."""
    pairs = [word.partition("=") for word in words]
    if len(names) == len(words) == 1 and not (pairs[0][1] and pairs[0][0] == names[0]):
        return words[0]
    if not all(equals for _, equals, _ in pairs):
        raise InvalidInput(f"write NAME=VALUE for each question: {', '.join(names)}")
    return {name: value for name, _, value in pairs}


def values(by_question: Mapping[str, object]) -> str:
    """A project's only question goes unnamed."""
    shown = {name: _value(value) for name, value in by_question.items() if value is not None}
    if len(by_question) == 1:
        return "".join(shown.values())
    return "; ".join(f"{name}={value}" for name, value in shown.items())


def label(item: "LabelledItem") -> str:
    return values({name: label.value for name, label in item.labels.items()})


def said(answer: "AnswerRecord", guess: str) -> str:
    """`guess` follows a value that is not sure."""
    responses = {name: (r.value, r.sure) for name, r in answer.answers.items()}
    marked = {
        name: None if value is None else _value(value) + ("" if sure else guess)
        for name, (value, sure) in (responses or {"": (answer.label, answer.sure)}).items()
    }
    words = [values(marked) or ("" if answer.broken else "don't know")]
    words += [
        "flagged as broken" * answer.broken,
        (answer.comment and f'"{answer.comment:.200}"') or "",
    ]
    return ", ".join(filter(None, words))


def texts(item: "ShownItem") -> dict[str, str]:
    return ({"text": item.text} if item.text else {}) | (item.fields or {})


def _value(value: object) -> str:
    if isinstance(value, list):
        return "|".join(value) or "none"
    return f"{value:g}" if isinstance(value, float) else f"{value!s:.200}"
