"""Whether a plain table has a row for each answer, and which column is what if it has."""

from typing import Final

from whoknows.formats import names
from whoknows.formats.cells import FLAGS
from whoknows.formats.columns import wide
from whoknows.formats.columns.content import (
    find_fields,
    find_own_id,
    find_shown,
    is_prose,
    mostly_recurs,
    recurs,
)
from whoknows.formats.columns.long import (
    DETAILS,
    NO_ANSWER,
    read_long,
    stated_beside,
    varies_by_item,
)
from whoknows.formats.columns.questions import by_question, refuse_unknown_questions
from whoknows.formats.columns.roles import Roles
from whoknows.formats.export_columns import ANSWER
from whoknows.formats.names import key, listed
from whoknows.formats.reading import SHOWN, Reading
from whoknows.formats.source import Cells

_REMARKS: Final = ("comment", "broken")
_DETAIL_NAMES: Final = {
    **{key(field): field for field in DETAILS if field not in _REMARKS},
    **{key(ANSWER + field): field for field in DETAILS},
    "leadtime": "seconds",
}


def is_long(roles: Roles) -> bool:
    if roles.all("labeler"):
        return True
    people = roles.free(names.LABELER)
    if not people or roles.all("answer"):
        return False
    shown = _shown(roles) or [column for column in roles.free() if is_prose(roles.sheet, column)]
    ids = roles.all("id") or roles.free((*names.ANSWERED, *names.OWN_ID))
    labelled = roles.all("label", "question") or roles.free(names.ANSWER)
    if not (labelled or set(roles.free()) - {*shown, *ids, *people}):
        return False
    return bool(shown or (ids and labelled)) or any(recurs(roles.sheet, c) for c in ids + people)


def _shown(roles: Roles) -> list[int]:
    return roles.all(*SHOWN) or roles.free((*names.TEXT, *names.IMAGE, *names.AUDIO))


def read_long_table(roles: Roles) -> Reading:
    sheet = roles.sheet
    who = roles.settle("labeler", roles.free(names.LABELER))
    # Beside a `tweet_id`, an `id` that no two rows share is the answer's own.
    ids = roles.free((*names.ANSWERED, *names.OWN_ID))
    shared = [column for column in ids if recurs(sheet, column)]
    again = any(mostly_recurs(sheet, [column]) for column in _shown(roles))
    if shared or roles.free(names.ANSWERED) != roles.free(["id"]) or not again:
        roles.settle("id", [c for c in shared or ids if c in roles.free(names.ANSWERED)])
    _refuse_unknown_questions(roles)
    details = _remarks(roles, blanks=False)
    find_shown(roles)
    find_own_id(roles, repeats=True)
    if not (roles.has_content or roles.all("id")):
        prose = [column for column in roles.free() if is_prose(sheet, column)]
        roles.give("text", [c for c in prose if recurs(sheet, c)] or prose[:1])
        roles.settle("id", [] if prose else roles.free(["question"]))
    if not (roles.has_content or roles.all("id")):
        raise roles.ask(
            f"Column {sheet.names[who or 0]!r:.60} names labelers, but which one says what was "
            "answered? Name it with `id`. If these are no answers, name the labelers' with `keep`.",
            "id",
            roles.free(),
        )
    details |= _remarks(roles, blanks=True)
    details |= {_DETAIL_NAMES[roles.keys[c]]: c for c in roles.free(list(_DETAIL_NAMES))}
    roles.give("detail", details.values())
    roles.give("answer", answers := roles.all("label") or [_answer_column(roles)])
    roles.give("detail", [c for column in answers for c in stated_beside(roles, column).values()])
    # A status that is the same in all of an item's rows may be the item's own.
    status = [c for c in roles.free(("status", "assignmentstatus")) if varies_by_item(roles, c)]
    roles.give("unused", status)
    find_fields(roles, [column for column in roles.free() if not varies_by_item(roles, column)])
    if roles.has_content:
        roles.settle("gold", roles.free(names.GOLD))
        roles.give("meta", roles.free())
    roles.source.note(_how_long_is_read(roles))

    def refused(cells: Cells) -> str | None:
        return NO_ANSWER.get(str(cells[status[0]]).strip().lower())

    return read_long(roles, answers, details, refused=refused if status else None)


def _refuse_unknown_questions(roles: Roles) -> None:
    shown = [column for column in _shown(roles) if roles.keys[column] not in names.QUESTION]
    refuse_unknown_questions(roles, roles.all("id") or shown)
    exported = [column for column in roles.free() if "sure" in stated_beside(roles, column)]
    if exported[1:] and not roles.all("label"):
        message = (
            f"The file asks several questions: {listed(roles.names(exported))}. "
            "For a project that has only one, name its column with `label`."
        )
        raise roles.ask(message, "label", exported, exported)
    if exported and not (roles.all("label") or roles.source.asked.all):
        raise roles.ask("Name the column of answers with `label`.", "label", exported, exported)
    roles.settle("label", exported)
    # Another question's column may have any name, such as `text`.
    others = [column for column in exported if column in roles.free()]
    roles.give("unused", others + [c for at in others for c in stated_beside(roles, at).values()])
    if others:
        roles.source.note(f"No answers are read from {listed(roles.names(others))}.")


def _remarks(roles: Roles, *, blanks: bool) -> dict[str, int]:
    """A `comment` that is the same in all of an item's rows is the item's, and may be its text."""
    source, item = roles.source, roles.all("id", *SHOWN)
    # Where no item has two rows, only the project can tell: its items have their texts already.
    settled = source.fields or (source.fields is not None and not source.asked.one_choice)
    shown = "comment" in map(key, source.fields or ())
    theirs = "overbudget" in roles.keys or (
        settled and not (shown or any(recurs(roles.sheet, c) for c in item))
    )
    found = {
        roles.keys[c]: c
        for c in (roles.free(_REMARKS) if item else ())
        if theirs or varies_by_item(roles, c, blanks=blanks)
        if roles.keys[c] != "broken" or {str(v).lower() for v in roles.sheet.values(c)} <= {*FLAGS}
    }
    roles.give("detail", found.values())
    return found


def _answer_column(roles: Roles) -> int:
    sheet = roles.sheet
    usual = names.VALUE if by_question(roles) else (*names.ANSWER, *names.LABEL)
    named = [column for column in roles.free(usual) if not is_prose(sheet, column)]
    truths = [c for c in named if not names.NO_LABELER.isdisjoint(names.words(sheet.names[c]))]
    named = [c for c in named if c not in truths or varies_by_item(roles, c)]
    named = named or roles.free(names.ANSWER)
    # A label that is the same in all of an item's rows may be an old one, beside the answers.
    rivals = named and not varies_by_item(roles, named[0]) and _rivals(roles, named)
    if named and not rivals:
        return named[0]
    how = (
        "Name each column after its question"
        if roles.source.asked.several
        else "Name it with `label`"
    )
    raise roles.ask(
        f"Column {roles.names(roles.all('labeler'))[0]!r:.60} names labelers, but which one holds "
        f"their answers? {how}. If none does, name the labelers' with `keep`.",
        "label",
        [named[0], *rivals] if rivals else roles.free(),
        () if named else roles.free(names.RATING)[:1],
    )


def _how_long_is_read(roles: Roles) -> str:
    rows = "A labeler's rows on one item are" if roles.all("question") else "Each row is"
    several = any(question.takes_several for question in roles.source.asked.all)
    none = ", and [] is none of the classes" if several else ""
    return f'{rows} one answer. A blank label is "I don\'t know"{none}.'


def _rivals(roles: Roles, named: list[int]) -> list[int]:
    labels = set(map(str, roles.sheet.values(named[0])))
    alike = [c for c in wide.may_vote(roles) if labels & set(map(str, roles.sheet.values(c)))]
    words = [column for column in alike if not labels <= {*FLAGS, *map(str, range(100))}]
    return [c for c in dict.fromkeys(named[1:] + words) if varies_by_item(roles, c)]
