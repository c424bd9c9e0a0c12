"""The predictions that another tool keeps with its tasks, by its own names for the questions."""

from collections.abc import Mapping
from typing import Any, Final

from whoknows.formats.columns.predictions import Guess, Said
from whoknows.formats.columns.questions import (
    by_question,
    question_of,
)
from whoknows.formats.columns.roles import Roles
from whoknows.formats.columns.work import NO_QUESTION

OWN_MODEL: Final = "whoknows-"
"""How the name of a model begins whose predictions are the labels that whoknows exported."""


def guesses(
    roles: Roles,
    model: str,
    values: Mapping[str, Any],
    scores: Mapping[str, Any],
    *,
    all_classify: bool,
) -> list[Said]:
    """What a model says in a tool's file, where both mappings are by the file's questions.

    With `all_classify`, a value that is no class is a mistake, and not about something else.
    """
    asked = roles.source.asked
    if model.startswith(OWN_MODEL):
        return ["it is a label that whoknows exported"]
    model = roles.source.options.model or model or "model"
    if asked.several:
        renamed = {roles.title(at): question_of(roles, at) for at in roles.all("answer")}
        found = ((name, renamed.get(name) or asked.named(name)) for name in values)
        return [
            Guess(model, values[n], scores.get(n), q) for n, q in found if q and q.has_consensus
        ]
    if asked.only and not asked.only.has_consensus:
        return []
    classes = {name.casefold() for name in roles.source.options.classes}
    names = (
        [roles.title(at) for at in roles.all("answer") if roles.title(at) != NO_QUESTION]
        or [name for name in values if asked.named(name)]
        or [name for name in values if classes & {*map(str.casefold, _texts(values[name]))}]
        or (list(values) if all_classify or not classes else [])
    )
    given = [name for name in names if values.get(name) is not None]
    cell = [text for name in given for text in _texts(values[name])] if given else None
    score = scores.get(given[0]) if given else None
    return [Guess(model, cell, score, asked.only if by_question(roles) else None)]


def _texts(value: Any) -> list[str]:
    return [str(v) for v in (value if isinstance(value, list) else [value]) if v is not None]


def predictions_in(roles: Roles, name: str) -> int | None:
    """The tool's own column of predictions, unless the user has given it another role."""
    names = roles.sheet.names
    at = roles.settle("prediction", [at for at in roles.free() if names[at] == name])
    if at is None or names[at] != name:
        return None
    roles.source.note(
        f"{name.title()} come in as a model's. To do without, name their column with `keep`."
    )
    return at
