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
    mostly_recurs,
    recurs,
)
from whoknows.formats.columns.items import ItemRows
from whoknows.formats.columns.long_roles import is_long, read_long_table
from whoknows.formats.columns.predictions import Predicted, confidence_beside
from whoknows.formats.columns.questions import claim_columns, refuse_unknown_questions
from whoknows.formats.columns.roles import Roles
from whoknows.formats.columns.ticks import gathered
from whoknows.formats.names import key, listed
from whoknows.formats.numbers import looks_numeric
from whoknows.formats.reading import SHOWN, Reading
from whoknows.formats.source import InputFile, Sheet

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
    sheet, ticks = gathered(source, sheet)

    def fresh(sheet: Sheet) -> Roles:
        roles = Roles(source, sheet)
        roles.take_options()
        roles.give("detail", ticks)
        claim_columns(roles)
        return roles

    if is_long(roles := fresh(sheet)):
        return read_long_table(fresh(unescaped(sheet)))
    said = expect_answers or source.options.format == "cleanlab" or bool(source.options.wide)
    if said or _is_wide(roles):
        return _read_wide(fresh(unescaped(sheet)))
    return read_items(fresh(sheet))


def read_items(roles: Roles, predicted: Predicted | None = None) -> Reading:
    sheet, spread = roles.sheet, bool(roles.all("question"))
    # An `item` column that repeats may as well be what was bought.
    ids = [
        c for c in roles.free(names.ID) if roles.keys[c] != "item" or spread or not recurs(sheet, c)
    ]
    roles.settle("id", ids)
    find_own_id(roles, repeats=spread)
    roles.settle("gold", roles.free(names.GOLD))
    roles.settle("label", roles.free(names.VALUE if spread else names.LABEL))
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
    if not roles.all("question") and any(recurs(sheet, column) for column in roles.all("id")):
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
    if roles.has_content:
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
    item = roles.all(*SHOWN) or [c for c in named if mostly_recurs(sheet, [c])][:1]
    labelled = roles.all("label") or {*roles.keys} & {*names.ANSWER, *names.LABEL_PERHAPS}
    others = [c for c in roles.all("meta", "feature") if c not in item]

    def is_labeler(column: int) -> bool:
        words = {*names.words(sheet.names[column])} - {"id", "ids"}
        return bool(words & {*names.LABELER}) and words.isdisjoint(names.NO_LABELER)

    def tells_rows_apart(column: int) -> bool:
        pairs = {str([cells[c] for c in (*item, column)]) for _, cells in sheet.sample}
        return len(pairs) >= 0.9 * len(sheet.sample)

    people = list(filter(is_labeler, others)) if labelled and not roles.all(*SHOWN) else []
    if item and mostly_recurs(sheet, item + roles.all("question")):
        people += [column for column in others if _PERSON.search(roles.keys[column])]
        people = people or list(filter(tells_rows_apart, others[:50] if labelled else ()))
    people = [column for column in dict.fromkeys(people) if recurs(sheet, column)]
    settled = {*map(key, options.keep + options.features)} & {roles.keys[c] for c in people}
    if people and not settled:
        raise roles.ask(
            f"This may be a table of answers. If {listed(roles.names(people), 3)} says who "
            "answered, name it with `labeler`; if not, with `keep`.",
            "labeler",
            people,
        )
