"""Wide tables, with one row for each item and one column for each labeler."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Final

from whoknows.errors import InvalidInput
from whoknows.formats import names
from whoknows.formats.columns.content import is_prose
from whoknows.formats.columns.items import ItemRows
from whoknows.formats.columns.labels import SEVERAL, SeveralClasses, label_counter, label_reader
from whoknows.formats.columns.questions import NOT_CHOSEN, by_question, question_of
from whoknows.formats.columns.responses import response_reader, whole
from whoknows.formats.columns.roles import Roles
from whoknows.formats.ledger import Ledger
from whoknows.formats.reading import NO_ITEM, ForeignAnswer, Reading
from whoknows.formats.source import Cells

_ONE_LABELER: Final = re.compile(
    rf"(label|answer)?({'|'.join(names.LABELER)}|judge)(\d+|[a-z])(label|answer)?|a0\d{{3}}"
)
_FEW: Final = 20
"""So many classes are plainly few. More are, only if each of them recurs."""


def named_like_labelers(roles: Roles, columns: Sequence[int]) -> list[int]:
    return [c for c in columns if _ONE_LABELER.fullmatch(names.key(_labeler(roles, c)))]


def _labeler(roles: Roles, column: int) -> str:
    """Among several questions, a column such as `ann_topic` is named after one and its labeler."""
    asked, name = roles.source.asked, roles.sheet.names[column]
    within = None if asked.one_choice else asked.within(name)
    return within[1] if within else name


def may_vote(roles: Roles, among: Sequence[int] | None = None) -> list[int]:
    """The columns, of the free ones by default, whose names do not rule out answers."""
    taken = (*names.ID, *names.ANSWERED, *names.ROW_NUMBER, *names.LABEL, *names.GOLD, *names.TEXT)
    return [
        column
        for column in (roles.free() if among is None else among)
        if roles.keys[column] not in taken
        and names.NO_LABELER.isdisjoint(names.words(roles.sheet.names[column]))
    ]


def sharing_classes(roles: Roles, columns: Sequence[int]) -> list[int]:
    """The columns that plainly hold the same few classes."""
    sheet, count = roles.sheet, label_counter(roles.source)
    notes = list(roles.source.notes)
    stated = _folded(roles.source.options.classes)
    if stated:  # Most tables have no column of classes, and a few cells show that.
        first = {c: count(sheet.values(c)[:20]).keys() for c in columns}
        likely = {c for c in columns if not first[c] or stated & first[c]}
        columns = sorted(likely.union(named_like_labelers(roles, columns)))
    labels = {column: count(sheet.values(column)) for column in columns}
    found = _sharing(roles, labels)
    # A labeler may have begun far down the file.
    if len(found) < len(columns) and (found or not (stated or all(labels.values()))):
        rows = islice(sheet.rows(), len(sheet.sample), None)
        while part := list(islice(rows, len(sheet.sample))):
            for column in (c for c in columns if c not in found and len(labels[c]) < 5_000):
                filled = [cell for _, cells in part if (cell := cells[column]) not in (None, "")]
                labels[column] += count(filled)
        found = _sharing(roles, labels)
    roles.source.notes[:] = notes  # They would be about columns that may hold no labels.
    return found


def _folded(classes: Sequence[str]) -> set[str]:
    return {name.casefold().removesuffix(".0") for name in classes}


def _sharing(roles: Roles, labels: dict[int, Counter[str]]) -> list[int]:
    named = named_like_labelers(roles, list(labels))
    classes = stated = _folded(roles.source.options.classes)
    if not stated:
        users = Counter(label for found in labels.values() for label in found)
        classes = {label for c in named for label in labels[c]} if named[1:] else set()
        classes = classes or {label for label, count in users.items() if count > 1}
    fit = [
        c for c, n in labels.items() if 2 * sum(n[k] for k in classes & n.keys()) >= n.total() > 0
    ]
    fit = [column for column in fit if not _counts_up(labels[column], classes)]
    if named[1:]:
        fit = sorted({*fit, *named})
    if stated or not fit:
        return fit
    # Two groups of columns, such as names and answers, have no label in common.
    reached, unreached = set[str](), [labels[column].keys() for column in fit]
    linked = [unreached.pop()]
    while linked:
        reached.update(*linked)
        linked = [other for other in unreached if not reached.isdisjoint(other)]
        unreached = [other for other in unreached if reached.isdisjoint(other)]
    few = len(reached) <= max(_FEW, sum(labels[column].total() for column in fit) / 4)
    return fit if few and (named[1:] or not unreached) else []


def _counts_up(labels: Counter[str], classes: set[str]) -> bool:
    """Row numbers begin like classes that are numbers, but go on beyond them."""
    runs = ([str(n) for n in range(start, start + labels.total())] for start in (0, 1))
    return list(labels) in runs and labels.total() > 2 and not labels.keys() <= classes


def other_reading(roles: Roles, candidates: Sequence[int], columns: Sequence[int]) -> str | None:
    """What else a table may be whose columns share their values."""
    sheet, keys = roles.sheet, roles.keys
    numbered = [c for c in candidates if re.search(r"\d", keys[c]) and not is_prose(sheet, c)]
    series = Counter(re.sub(r"\d+", "#", keys[column]) for column in numbered)
    rest = sorted({*candidates} - {*columns})
    if sum(count > 1 for count in series.values()) > 1 or sharing_classes(roles, rest)[1:]:
        return "Several groups of columns may hold answers."
    if named_like_labelers(roles, columns):
        return None
    people = roles.free((*names.LABELER, "name", "email", "participant", "respondent"))
    asks = all(len(sheet.names[column].split()) > 3 for column in columns)
    if asks or (people and not (roles.all("id") or roles.has_content)):
        return "Each row may be a labeler, and each column an item."
    rows = [[str(cells[column]) for column in columns] for _, cells in sheet.sample]
    if len(rows) > 2 and all(cell.isdecimal() and len(cell) < 9 for row in rows for cell in row):
        sums = Counter(sum(map(int, row)) for row in rows if len(set(row)) > 1)
        if max(sums.values(), default=0) >= 0.8 * len(rows):
            return "Each column may count one class's votes."
    return None


def read_wide(roles: Roles) -> Reading:
    """The labelers' columns have their role. A blank means that this labeler was not asked."""
    sheet, source = roles.sheet, roles.source
    labelers: dict[str, list[int]] = {}
    for column in roles.all("answer"):
        labelers.setdefault(_labeler(roles, column), []).append(column)
    named = by_question(roles)
    for columns in labelers.values():
        apart = named and not roles.all("question")
        if len({question_of(roles, c).name if apart else None for c in columns}) < len(columns):
            raise InvalidInput("Two labelers' columns have the same name. Rename one of them.")
    source.note(
        f"Each of {names.listed(labelers, 5)} is one labeler. "
        "A blank means that they were not asked."
    )
    numbered = roles.one("id") is None and not roles.has_content
    if numbered:
        source.note("There is no id column, so items are numbered from 0.")
    spread = bool(roles.all("question"))
    rows, read_label = ItemRows(roles, repeats=spread), label_reader(source)
    prefix = source.options.labeler_prefix
    responses = {
        labeler: response_reader(
            roles, dict.fromkeys(columns, lambda _: {}), blank_is_unknown=False, exact=False
        )
        for labeler, columns in (labelers.items() if named else ())
    }

    def read(cells: Cells, item: str | None, labeler: str) -> ForeignAnswer | str | None:
        try:
            said = responses[labeler](cells) if named else read_label(cells[labelers[labeler][0]])
        except SeveralClasses:
            return SEVERAL
        if not said:
            filled = any(cells[column] not in (None, "") for column in labelers[labeler])
            return NOT_CHOSEN if named and said is None and filled else None
        if item is None:
            if roles.has_content:
                return NO_ITEM
            raise InvalidInput("the answers name no item")
        if isinstance(said, dict):
            return ForeignAnswer(item, prefix + labeler, answers=said)
        return ForeignAnswer(item, prefix + labeler, said)

    def answers(ledger: Ledger) -> Iterator[tuple[int, ForeignAnswer]]:
        for position, (number, cells, item) in enumerate(rows.with_ids()):
            item, answered = str(position) if numbered else item, False
            for labeler, columns in labelers.items():
                if not named and ((cell := cells[columns[0]]) == "" or cell is None):
                    continue
                try:
                    found = read(cells, item, labeler)
                except InvalidInput as error:
                    raise sheet.error(number, error) from None
                if isinstance(found, ForeignAnswer):
                    yield number, found
                elif found:
                    ledger.leave_out("answers", found, number)
                answered = answered or found is not None
            if not (answered or roles.has_content):
                ledger.leave_out("items", "nobody has answered it", number)

    return rows.reading("cleanlab", whole(roles, answers))
