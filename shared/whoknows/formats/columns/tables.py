"""A table that no known tool wrote is read only where one reading fits: long, wide or items."""

import re
from collections import Counter
from typing import Final

from whoknows.formats import names
from whoknows.formats.cells import FLAGS
from whoknows.formats.codecs.formulas import unescaped
from whoknows.formats.columns import wide
from whoknows.formats.columns.content import (
    find_content,
    find_fields,
    find_own_id,
    find_shown,
    is_prose,
)
from whoknows.formats.columns.items import ItemRows
from whoknows.formats.columns.long import (
    DETAILS,
    NO_ANSWER,
    read_long,
    stated_beside,
    varies_by_item,
)
from whoknows.formats.columns.predictions import Predicted, confidence_beside
from whoknows.formats.columns.questions import by_question, claim_columns, refuse_unknown_questions
from whoknows.formats.columns.roles import Roles
from whoknows.formats.export_columns import ANSWER
from whoknows.formats.names import key, listed
from whoknows.formats.numbers import looks_numeric
from whoknows.formats.reading import SHOWN, Reading
from whoknows.formats.source import Cells, InputFile, Sheet

_REMARKS: Final = ("comment", "broken")
_DETAIL_NAMES: Final = {
    **{key(field): field for field in DETAILS if field not in _REMARKS},
    **{key(ANSWER + field): field for field in DETAILS},
    "leadtime": "seconds",
}
_VALUE: Final = (*names.ANSWER, *names.LABEL, *names.RATING, "value")
"""What a table that names a question in each row calls its values."""
_PERSON: Final = re.compile(
    "user|worker|annotat|label+er|rater|coder|judge|reviewer|turk|participant|contributor|expert"
)
_MANY_ANSWERS: Final = re.compile(
    "annotat(?!.*(note|comment))|judge?ments|(response|answer|rating|vote|worker|rater|label+er)s"
)
_MODELS_OUTPUT: Final = re.compile(
    r"\w*(confidence|probability|logprobs?|reasoning|rationale|explanation|prediction)s?"
    r"|conf|prob|score|model(name|version)?"
)
_LISTS: Final = re.compile(r"\[[^]]|\{[^}]|[^,;|]{1,30}([,;|][^,;|]{1,30})+$")
_LISTS_PEOPLE: Final = re.compile(
    rf"""\[\{{(?=.{{0,300}}({_PERSON.pattern})\w{{0,9}}['"]:).{{0,300}}['"](label|value|answer)['"]:"""
)


def read_table(source: InputFile, sheet: Sheet, *, expect_answers: bool) -> Reading:
    def fresh(sheet: Sheet) -> Roles:
        roles = Roles(source, sheet)
        roles.take_options()
        claim_columns(roles)
        return roles

    if _is_long(roles := fresh(sheet)):
        return _read_long(fresh(unescaped(sheet)))
    said = expect_answers or source.options.format == "cleanlab" or bool(source.options.wide)
    if said or _is_wide(roles):
        return _read_wide(fresh(unescaped(sheet)))
    return read_items(fresh(sheet))


def read_items(roles: Roles, predicted: Predicted | None = None) -> Reading:
    sheet, spread = roles.sheet, bool(roles.all("question"))
    # An `item` column that repeats may as well be what was bought.
    ids = [
        c
        for c in roles.free(names.ID)
        if roles.keys[c] != "item" or spread or not _repeats(sheet, c)
    ]
    roles.settle("id", ids)
    find_own_id(roles, repeats=spread)
    roles.settle("gold", roles.free(names.GOLD))
    roles.settle("label", roles.free(_VALUE if spread else names.LABEL))
    if spread and not roles.all("label", "gold", "prediction"):
        message = "Each row names a question. Name its values with `label`, `prediction` or `wide`."
        raise roles.ask(message, "label", roles.free())
    roles.give("meta", roles.free(names.LABEL))
    _set_aside_models_output(roles)
    _refuse_nested_answers(roles)
    find_content(roles)
    if not (roles.has_content or (roles.all("id") and roles.all("label", "gold", "prediction"))):
        message = "No column holds something to label. Name one with `text`, `image` or `features`."
        raise roles.ask(message, "text", roles.named())
    _refuse_answer_rows(roles)
    _note_unread_labels(roles)
    return ItemRows(roles, repeats=spread, predicted=predicted).reading()


def _set_aside_models_output(roles: Roles) -> None:
    """As a feature or a text, what came with a prediction would be shown to labelers."""
    if not roles.all("prediction"):
        return
    theirs = [c for c in roles.free() if _MODELS_OUTPUT.fullmatch(roles.keys[c])]
    roles.give("meta", theirs)
    beside = {confidence_beside(roles, column) for column in roles.all("prediction")}
    roles.give("detail", [column for column in theirs if column in beside])
    stated = [c for c in theirs if c not in beside and re.search("conf|prob|score", roles.keys[c])]
    if stated and not roles.all("confidence"):
        roles.source.note(
            f"No confidence is read from {listed(roles.names(stated), 3)}. "
            "If it is the model's, name it with `confidence`."
        )


def _repeats(sheet: Sheet, column: int) -> bool:
    return len(set(map(str, sheet.values(column)))) < len(sheet.values(column))


def _is_long(roles: Roles) -> bool:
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
    return bool(shown or (ids and labelled)) or any(_repeats(roles.sheet, c) for c in ids + people)


def _shown(roles: Roles) -> list[int]:
    return roles.all(*SHOWN) or roles.free((*names.TEXT, *names.IMAGE, *names.AUDIO))


def _read_long(roles: Roles) -> Reading:
    sheet = roles.sheet
    who = roles.settle("labeler", roles.free(names.LABELER))
    # Beside a `tweet_id`, an `id` that no two rows share is the answer's own.
    ids = roles.free((*names.ANSWERED, *names.OWN_ID))
    shared = [column for column in ids if _repeats(sheet, column)]
    again = any(_mostly_repeats(sheet, [column]) for column in _shown(roles))
    if shared or roles.free(names.ANSWERED) != roles.free(["id"]) or not again:
        roles.settle("id", [c for c in shared or ids if c in roles.free(names.ANSWERED)])
    _refuse_unknown_questions(roles)
    details = _remarks(roles, blanks=False)
    find_shown(roles)
    find_own_id(roles, repeats=True)
    if not (roles.has_content or roles.all("id")):
        prose = [column for column in roles.free() if is_prose(sheet, column)]
        roles.give("text", [c for c in prose if _repeats(sheet, c)] or prose[:1])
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
    if roles.all("text", "field") or not roles.has_content:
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
    exported = "overbudget" in roles.keys
    found = {
        roles.keys[c]: c
        for c in (roles.free(_REMARKS) if roles.all("id", *SHOWN) else ())
        if exported or varies_by_item(roles, c, blanks=blanks)
        if roles.keys[c] != "broken" or {str(v).lower() for v in roles.sheet.values(c)} <= {*FLAGS}
    }
    roles.give("detail", found.values())
    return found


def _answer_column(roles: Roles) -> int:
    sheet = roles.sheet
    usual = _VALUE if by_question(roles) else (*names.ANSWER, *names.LABEL)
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


def _mostly_repeats(sheet: Sheet, columns: list[int]) -> bool:
    rows = [row for _, cells in sheet.sample if any(row := [cells[c] for c in columns])]
    return 3 * len(set(map(str, rows))) <= 2 * len(rows) > 0


def _rivals(roles: Roles, named: list[int]) -> list[int]:
    labels = set(map(str, roles.sheet.values(named[0])))
    alike = [c for c in wide.may_vote(roles) if labels & set(map(str, roles.sheet.values(c)))]
    words = [column for column in alike if not labels <= {*FLAGS, *map(str, range(100))}]
    return [c for c in dict.fromkeys(named[1:] + words) if varies_by_item(roles, c)]


def _is_wide(roles: Roles) -> bool:
    """Whether a table that the user has said nothing about is wide. If it may be, this asks."""
    source, classes = roles.source, roles.source.options.classes
    if roles.all("feature"):
        return False
    if len(wide.named_like_labelers(roles, wide.may_vote(roles))) > 1:
        return True
    columns = wide.sharing_classes(roles, wide.may_vote(roles)) if classes else []
    if len(columns) < 2:
        return False
    rest = set(roles.free()) - set(columns)
    if roles.keys[0] in ("item", "task") and rest == {0}:
        return True
    # Any column may hold yes and no, or small numbers. And `label_2` may be a second class.
    common = all(name.lower() in FLAGS or name.lstrip("-").isdigit() for name in classes)
    if not common and not any(re.search("label|class|tag|model", roles.keys[c]) for c in columns):
        return True
    message = (
        f"The columns {listed(roles.names(columns), 5)} hold classes. "
        "If each is one labeler's answers, name each with `wide`"
    )
    texts = [c for c in rest if roles.keys[c] in names.TEXT or is_prose(roles.sheet, c)]
    if not common or texts or roles.all(*SHOWN):
        raise roles.ask(f"{message}; if not, with `keep`.", "wide", columns)
    source.note(f"{message}.")
    return False


def _read_wide(roles: Roles) -> Reading:
    sheet = roles.sheet
    roles.settle("id", roles.free(names.ANSWERED))
    find_own_id(roles)
    if not roles.all("id") and roles.keys[0] in names.ROW_NUMBER and sheet.values(0):
        roles.give("id", [0])
    roles.settle("label", roles.free(names.LABEL))
    roles.settle("gold", roles.free(names.GOLD))
    refuse_unknown_questions(roles, roles.all("id"))
    find_shown(roles)
    if not roles.all("question") and any(_repeats(sheet, column) for column in roles.all("id")):
        raise roles.ask(
            "An item has several rows, but no column is known to say who answered. "
            "Name it with `labeler`.",
            "labeler",
            roles.free(),
        )
    if not (roles.has_content or roles.all("id")):
        roles.give("text", [column for column in wide.may_vote(roles) if is_prose(sheet, column)])
    candidates = wide.may_vote(roles)
    if roles.source.asked.several and not roles.all("question", "answer"):
        roles.give("answer", [c for c in candidates if roles.source.asked.within(sheet.names[c])])
    if not roles.all("answer"):
        said = roles.source.options.format == "cleanlab"
        columns = (
            candidates if said and not candidates[1:] else wide.sharing_classes(roles, candidates)
        )
        doubt = "No columns plainly hold answers." if len(columns) < 2 - said else None
        if doubt := doubt or (None if said else wide.other_reading(roles, candidates, columns)):
            _refuse_nested_answers(roles)
            raise roles.ask(
                f"{doubt} For one answer a row, name the columns with `labeler` and `label`; "
                "for one column a labeler, name each with `wide`.",
                "wide",
                roles.free(),
            )
        roles.give("answer", columns)
        if others := [column for column in roles.free() if sheet.values(column)]:
            roles.source.note(
                f"No answers are read from {listed(roles.names(others), 5)}. "
                "To choose the labelers' columns, name each with `wide`."
            )
    if roles.all("text", "field"):
        find_fields(roles)
    if not roles.has_content:
        roles.give("unused", [] if roles.source.options.gold else roles.all("label", "gold"))
    roles.give("meta", roles.free())
    return wide.read_wide(roles)


def _note_unread_labels(roles: Roles) -> None:
    """Labels show by a column's name, by the classes in it, or by another with the same words."""
    sheet, options = roles.sheet, roles.source.options
    classes = {name.casefold() for name in options.classes if not looks_numeric(name)} - {*FLAGS}
    rest = [c for c in roles.all("meta", "feature") if sheet.names[c] not in options.keep]
    cells = {c: [str(cell).casefold() for cell in sheet.values(c)[:50]] for c in rest}
    words = {c: frozenset(cells[c]) for c in wide.may_vote(roles, roles.all("meta")) if c in rest}
    users = Counter(w for w in words.values() if 1 < len(w) < 10 and w.isdisjoint(FLAGS))

    def holds_classes(column: int) -> bool:
        found = sum(not classes.isdisjoint(re.split("['\"]", cell)) for cell in cells[column])
        return 2 * found > len(cells[column]) or users[words.get(column, frozenset())] > 1

    asked = roles.source.asked
    perhaps = names.LABEL_PERHAPS if asked.one_choice else (*names.LABEL_PERHAPS, *names.RATING)
    hints = [c for c in rest if roles.keys[c] in perhaps or holds_classes(c)]
    hints += [c for c in rest if c not in hints and asked.several and asked.within(sheet.names[c])]
    if hints and not roles.all("label"):
        roles.source.note(
            f"No labels or answers are read from {listed(roles.names(hints), 3)}. "
            "Name a column of known classes with `label`, a model's with `prediction`, "
            "and each labeler's with `wide`."
        )


def _refuse_nested_answers(roles: Roles) -> None:
    for column in roles.free():
        shape = _LISTS if _MANY_ANSWERS.search(roles.keys[column]) else _LISTS_PEOPLE
        cells = roles.sheet.values(column)[: None if shape is _LISTS else 20]
        if any(shape.match(str(cell)) and not looks_numeric(cell) for cell in cells):
            raise roles.ask(
                f"Column {roles.sheet.names[column]!r:.60} seems to hold several answers in each "
                "cell, in a shape that is not known. Save them with one answer a row, as item, "
                "labeler and label. To import only the items, name the column with `keep`.",
                "keep",
                [column],
            )


def _refuse_answer_rows(roles: Roles) -> None:
    """Rows are answers if labelers give them, or if items come again with other people."""
    sheet, options = roles.sheet, roles.source.options
    named = [c for c, name in enumerate(roles.keys) if name in (*names.ANSWERED, *names.OWN_ID)]
    item = roles.all(*SHOWN) or [c for c in named if _mostly_repeats(sheet, [c])][:1]
    labelled = roles.all("label") or {*roles.keys} & {*names.ANSWER, *names.LABEL_PERHAPS}
    others = [c for c in roles.all("meta", "feature") if c not in item]

    def is_labeler(column: int) -> bool:
        words = {*names.words(sheet.names[column])} - {"id", "ids"}
        return bool(words & {*names.LABELER}) and words.isdisjoint(names.NO_LABELER)

    def tells_rows_apart(column: int) -> bool:
        pairs = {str([cells[c] for c in (*item, column)]) for _, cells in sheet.sample}
        return len(pairs) >= 0.9 * len(sheet.sample)

    people = list(filter(is_labeler, others)) if labelled and not roles.all(*SHOWN) else []
    if item and _mostly_repeats(sheet, item + roles.all("question")):
        people += [column for column in others if _PERSON.search(roles.keys[column])]
        people = people or list(filter(tells_rows_apart, others[:50] if labelled else ()))
    people = [column for column in dict.fromkeys(people) if _repeats(sheet, column)]
    settled = {*map(key, options.keep + options.features)} & {roles.keys[c] for c in people}
    if people and not settled:
        raise roles.ask(
            f"This may be a table of answers. If {listed(roles.names(people), 3)} says who "
            "answered, name it with `labeler`; if not, with `keep`.",
            "labeler",
            people,
        )
