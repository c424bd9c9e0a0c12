"""Argilla's records: nested as `to_json` writes them, or flat as on Hugging Face's Hub."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, repeat
from typing import Any, Final

import msgspec
from msgspec import Struct

from whoknows.errors import InvalidInput
from whoknows.formats.cells import as_list, is_blank
from whoknows.formats.columns import work
from whoknows.formats.columns.content import may_choose_fields
from whoknows.formats.columns.fields import show
from whoknows.formats.columns.long import NO_ANSWER
from whoknows.formats.columns.predictions import Predicted, Said
from whoknows.formats.columns.roles import Roles
from whoknows.formats.columns.suggestions import guesses, predictions_in
from whoknows.formats.reading import Reading
from whoknows.formats.source import Cells, InputFile, Sheet

_NOBODY: Final = "unknown"
_SUGGESTIONS: Final = "suggestions"
_USERS: Final = ".responses.users"
_SUGGESTED: Final = "-suggestion-metadata"
"""How version 1 ends a column's name, for each question."""
_OWN: Final = re.compile(
    r"status|_server_id|(inserted|updated)_at|.*(\.responses|[.-]suggestion).*"
)
_MEDIA: Final = re.compile(r"(data:|https?://)\S+$|\S+\.(png|jpe?g|gif|webp|bmp)$", re.IGNORECASE)
_LEGACY: Final = ("inputs", "annotation", "annotation_agent", "multi_label")
"""The signature of version 1's older kind of dataset, which has one annotation for a record."""
_LEGACY_OWN: Final = (
    *_LEGACY,
    *("prediction", "prediction_agent", "explanation", "status", "metrics", "search_keywords"),
)


class _Given(Struct):
    value: Any = None
    user_id: str | None = None
    status: str | None = None


class _Suggestion(Struct):
    value: Any = None
    score: float | str | list[Any] | None = None
    """A multi has one for each class."""
    agent: str | None = None


class _Record(Struct):
    fields: dict[str, Any]
    id: str | int | None = None
    metadata: dict[str, Any] | None = None
    responses: dict[str, list[_Given] | None] | None = None
    suggestions: dict[str, Any] | None = None


def recognises(source: InputFile, sheet: Sheet) -> bool:
    nested = {"fields", "responses", "suggestions"} <= set(sheet.names)
    flat = any(name.endswith((_USERS, _SUGGESTED, ".suggestion.agent")) for name in sheet.names)
    return nested or flat or _is_legacy(source, sheet)


def _is_legacy(source: InputFile, sheet: Sheet) -> bool:
    return set(_LEGACY) <= set(sheet.names) and work.has_columns(source, sheet, "annotation")


def read(source: InputFile, sheet: Sheet) -> Reading:
    shown: set[str] = set()
    if _is_legacy(source, sheet):
        table = work.unnest(sheet, _legacy)
    elif "responses" in sheet.names:
        table = work.unnest(sheet, partial(_nested, shown))
        source.note(
            "Argilla's nested records do not say which responses are drafts or discarded, so all "
            "are read. Its flat records do, as `to_datasets` writes them."
        )
    else:
        table = work.unnest(sheet, _flat)
    roles = table.roles(source)
    questions = work.choose_questions(roles, table.questions, any_column=False)
    if may_choose_fields(roles):
        texts = [at for at in roles.free() if at in table.inputs and roles.title(at) in shown]
        show(roles, texts if texts[1:] else [])
    return work.read_work(
        roles,
        "Argilla",
        questions,
        table.inputs,
        refused=table.refused,
        predicted=_predicted(roles),
    )


def _predicted(roles: Roles) -> Predicted | None:
    """Each `agent` is a model."""
    if (at := predictions_in(roles, _SUGGESTIONS)) is None:
        return None

    def said(cells: Cells) -> Iterator[Said]:
        agents: dict[str, dict[str, _Suggestion]] = defaultdict(dict)
        for name, one in _typed(cells[at] or {}, dict[str, _Suggestion | None]).items():
            if one and not is_blank(one.value):
                agents[(one.agent or "").strip()][name] = one
        for agent, found in agents.items():
            values = {name: one.value for name, one in found.items()}
            scores = {name: one.score for name, one in found.items() if as_list(one.score) is None}
            yield from guesses(roles, agent, values, scores, all_classify=False)

    return said


def _typed(value: Any, kind: Any) -> Any:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise InvalidInput(f"this is not an Argilla record: {error}") from None


def _nested(shown: set[str], row: dict[str, Any]) -> work.Task:
    """`shown` gathers the names of the fields that are texts."""
    record = _typed(row, _Record)
    shown.update(n for n, v in record.fields.items() if isinstance(v, str) and not _MEDIA.match(v))
    data = {"id": record.id, **record.fields, "meta": record.metadata or None}
    return _suggesting(data, record.suggestions), _by_user(record.responses or {})


def _suggesting(data: dict[str, Any], suggestions: dict[str, Any] | None) -> dict[str, Any]:
    return {**data, _SUGGESTIONS: suggestions} if suggestions else data


def _flat_suggestions(row: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    for name, value in row.items():
        if name.endswith((".suggestion", "-suggestion")) and not is_blank(value):
            beside = {part: row.get(f"{name}.{part}") for part in ("score", "agent")}
            about = _typed(row.get(f"{name}-metadata") or beside, dict[str, Any])
            yield name[: -len(".suggestion")], {**about, "value": value}


def _flat(row: dict[str, Any]) -> work.Task:
    responses: dict[str, list[_Given] | None] = {}
    for question in (name.removesuffix(_USERS) for name in row if name.endswith(_USERS)):
        values, users, states = (
            as_list(row.get(f"{question}.responses{part}")) or []
            for part in ("", ".users", ".status")
        )
        if len(values) != len(users):
            raise InvalidInput(f"{question!r:.60} has not one response for each of its users")
        responses[question] = list(map(_Given, values, users, chain(states, repeat(None))))
    for question in (name.removesuffix(_SUGGESTED) for name in row if name.endswith(_SUGGESTED)):
        if isinstance(row.get(question), str):
            raise InvalidInput("CSV has garbled Argilla's responses; save as JSON Lines or Parquet")
        responses[question] = _typed(row.get(question), list[_Given] | None)
    fields = {k: v for k, v in row.items() if not (k in responses or _OWN.fullmatch(k))}
    suggestions = dict(_flat_suggestions(row))
    return _suggesting(_with_id_and_meta(fields), suggestions), _by_user(responses)


def _legacy(row: dict[str, Any]) -> work.Task:
    fields = {name: value for name, value in row.items() if name not in _LEGACY_OWN}
    if isinstance(row["inputs"], dict) and not row.get("text"):
        fields.pop("text", None)
        fields |= row["inputs"]
    refused = NO_ANSWER.get(str(row.get("status")).lower())
    who, said = row["annotation_agent"] or _NOBODY, {"annotation": row["annotation"]}
    responses = [] if is_blank(row["annotation"]) else [work.Response(who, said, refused)]
    return _with_id_and_meta(fields), responses


def _with_id_and_meta(fields: dict[str, Any]) -> dict[str, Any]:
    """Version 1 writes the metadata as text, which would pass for something to show."""
    if "id" not in fields and (id := fields.pop("external_id", None)) is not None:
        fields["id"] = id
    if "meta" not in fields and (meta := fields.pop("metadata", None)):
        with suppress(msgspec.DecodeError, TypeError, RecursionError):
            meta = msgspec.json.decode(meta)
        fields["meta"] = meta or None
    return fields


def _by_user(responses: dict[str, list[_Given] | None]) -> list[work.Response]:
    values: dict[tuple[str, str, int], dict[str, Any]] = defaultdict(dict)
    for question, given in responses.items():
        earlier = Counter[str]()  # Several responses may lack a user, and each must be counted.
        for one in given or ():
            user = _NOBODY if one.user_id in (None, "None") else str(one.user_id)
            values[user, str(one.status), earlier[user]][question] = one.value
            earlier[user] += 1
    return [
        work.Response(user, said, NO_ANSWER.get(state)) for (user, state, _), said in values.items()
    ]
