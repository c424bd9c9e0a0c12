"""Reading a backup through before a restore writes anything: is it whole, and does it add up?"""

import re
from collections import Counter
from collections.abc import Callable, Iterable

import msgspec

from whoknows.app import status
from whoknows.app.imports import ImportJob
from whoknows.domain import events, limits
from whoknows.domain.invites import InviteRecord
from whoknows.domain.questions import Codes
from whoknows.schemas.audit import CURSOR
from whoknows.store import frames, members, migration, pool, predictions, webhooks
from whoknows.store.audit import Action
from whoknows.store.backup import PASSING
from whoknows.store.connection import ProjectStore, Store
from whoknows.store.projects import ProjectState


def check(store: Store, read: Iterable[frames.Frame]) -> dict[str, ProjectState]:
    """Each project's state, by its id."""
    found: dict[str, tuple[ProjectState, Counter[str]]] = {}
    current = None
    try:
        for frame in read:
            if isinstance(frame, frames.ProjectFrame):
                _require(frame.id not in found, "a project is in it twice")
                current = found[frame.id] = _state(store.project(frame.id), frame.fields), Counter()
            elif current is None:
                raise ValueError("it does not begin with a project")
            else:
                _check_frame(frame, *current)
        for state, seen in found.values():
            counts = state.counts
            expected = (counts.members, counts.items, 2 * counts.items, counts.position)
            kinds = ("members", "items", "known", "events")
            _require(tuple(seen[kind] for kind in kinds) == expected, "records are missing")
            _require(all(seen[f"model {m}"] for m in state.models), "predictions are missing")
    except (ValueError, KeyError, IndexError, OverflowError, RecursionError) as error:
        raise frames.damaged(str(error).partition("\n")[0]) from None
    return {id: state for id, (state, _) in found.items()}


def _state(project: ProjectStore, fields: dict[str, str]) -> ProjectState:
    migrated = migration.changed_fields(fields) if migration.is_due(fields) else {}
    state = ProjectState(0, 0, 0, 0, fields | migrated)
    status.of(project, state)  # It parses the configuration, the counts and the summary.
    _require(not any(map(PASSING.fullmatch, fields)), "an unknown field")
    _require(0 <= state.counts.items <= limits.ITEMS, "too many items")
    _require(0 <= state.counts.members <= limits.LABELERS, "too many members")
    _require(all(0 <= model < state.counts.members for model in state.models), "an unknown model")
    return state


def _check_frame(frame: frames.Frame, state: ProjectState, seen: Counter[str]) -> None:
    match frame:
        case frames.ValueFrame(name, data):
            seen[name] += len(data)
        case frames.PredictionsFrame(model, data):
            seen[f"model {model}"] += len(data)
            fits = (
                seen[f"model {model}"]
                <= state.counts.items * predictions.layout(state.questions).itemsize
            )
            _require(model in state.models and fits, "predictions without a model or an item")
        case frames.MembersFrame(rows):
            seen["members"] += len(rows)
            for row in rows:
                members.parse_terms(row.terms or "{}"), members.parse_visits(row.visits or "{}")
        case frames.ItemsFrame(rows):
            seen["items"] += len(rows)
            whole = len(pool.decode(rows)) == len(rows) and all(map(pool.can_be_cut, rows))
            _require(whole, "an item is malformed")
        case frames.EventsFrame(rows):
            seen["events"] += len(rows)
            for event in events.decode(rows):
                _check_indices(state, getattr(event, "labeler", None), getattr(event, "item", None))
                if isinstance(event, events.Answered):
                    _check_codes(state, event.codes(len(state.questions)))
                elif isinstance(event, events.Reviewed):
                    _check_codes(state, state.questions.unpack(event.label))
        case frames.QueriesFrame(rows):
            for labeler, item, *_ in rows:
                _check_indices(state, labeler, item)
        case frames.TableFrame(rows, name):
            parse: dict[str, Callable[[bytes], object]] = {
                "invites": InviteRecord.model_validate_json,
                "participants": lambda index: _check_indices(state, int(index), None),
                "webhooks": webhooks.parse_webhook,
                "messages": webhooks.parse_messages,
                "imports": ImportJob.model_validate_json,
            }
            for _, value in rows:
                parse.get(name, int)(value)
        case frames.AuditFrame(rows):
            for id, entry in rows:
                _require(re.fullmatch(CURSOR, id), "an audit entry is malformed")
                msgspec.json.decode(entry, type=Action)


def _check_indices(state: ProjectState, labeler: int | None, item: int | None) -> None:
    _require(labeler is None or 0 <= labeler < state.counts.members, "an unknown labeler")
    _require(item is None or 0 <= item < state.counts.items, "an unknown item")


def _check_codes(state: ProjectState, codes: Codes) -> None:
    for question, code in zip(state.questions, codes, strict=True):
        fits = 0 <= code < question.n_codes if isinstance(code, int) else not question.has_consensus
        _require(code is None or fits, "an unknown class")


def _require(condition: object, cause: str) -> None:
    if not condition:
        raise ValueError(cause)
