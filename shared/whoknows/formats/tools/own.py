"""Reading whoknows's own labels export back. Its answers export is a long table like any other."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Final

import msgspec

from whoknows.domain.items import Item
from whoknows.formats.codecs.formulas import unescaped
from whoknows.formats.columns.items import ItemRows
from whoknows.formats.columns.questions import claim
from whoknows.formats.columns.roles import Roles
from whoknows.formats.export_columns import (
    FEATURE,
    FIELD,
    ITEM,
    META,
    NOTES,
    ONE_CHOICE,
    own_name,
)
from whoknows.formats.ledger import Ledger
from whoknows.formats.names import key, listed
from whoknows.formats.reading import SHOWN, Reading
from whoknows.formats.source import Cells, InputFile, Row, Sheet

_PARTS: Final = (".confidence", ".probabilities", ".error", ".source", ".state")


def recognises(source: InputFile, sheet: Sheet) -> bool:
    return bool(_questions(sheet.names))


def _questions(names: Sequence[str]) -> dict[int, int]:
    """From each question's column to that of its source."""
    if tuple(map(key, names[:5])) == tuple(column.name for column in ONE_CHOICE[:5]):
        return {1: 3}
    places = {name: at for at, name in enumerate(names)}
    asked = (name for name in places if name != "item" and f"{name}.state" in places)
    found = {places[name]: at for name in asked if (at := places.get(f"{name}.source"))}
    return found if "item" in places else {}


def read(source: InputFile, sheet: Sheet) -> Reading:
    """The items as they were imported. The crowd's and the learner's labels are not known ones."""
    exported, sources = unescaped(sheet), _questions(sheet.names)
    roles = Roles(source, exported)
    roles.take_options()
    roles.settle("id", roles.free(["item"]))
    values = _claim_values(roles, sources)
    # In CSV and Excel, none of the classes is a blank.
    several = [at for at in values if (q := roles.questions.get(at)) and q.takes_several]

    def known(cells: Cells) -> Cells:
        cells = list(cells)
        for at in values:
            if cells[sources[at]] != "given":
                cells[at] = None
            elif at in several and not cells[at]:
                cells[at] = []
        return cells

    def rows() -> Iterator[Row]:
        return ((number, known(cells)) for number, cells in exported.rows())

    names = _place_the_rest(roles, roles.names(sources))
    roles.sheet = replace(exported, names=names, rows=rows, exported=True)
    reading = ItemRows(roles).reading("labels export")
    source.note("This is a labels export. Only labels whose source is 'given' are read as known.")

    def items(ledger: Ledger) -> Iterator[tuple[int, Item]]:
        for number, item in reading.items(ledger):
            features = item.features if any(c is not None for c in item.features or ()) else None
            gold = item.gold and bool(item.label or item.labels)
            yield number, msgspec.structs.replace(item, features=features, gold=gold)

    return replace(reading, items=items)


def _claim_values(roles: Roles, sources: dict[int, int]) -> list[int]:
    """The columns of those questions that the project has too."""
    asked, free = roles.source.asked, [at for at in roles.free() if at in sources]
    if len(sources) == 1 and not asked.several:
        roles.settle("label", free)
        roles.questions.update({at: asked.only for at in sources if asked.only})
    else:
        claim(roles, "label", {at: q for at in free if (q := asked.named(roles.title(at)))})
    if others := [at for at in roles.free() if at in sources]:
        roles.source.note(f"No known labels are read from {listed(roles.names(others))}.")
    return [at for at in roles.all("label") if at in sources]


def _place_the_rest(roles: Roles, questions: Sequence[str]) -> list[str]:
    """Give each further column its role, and return their names without their prefixes."""
    names = list(roles.sheet.names)

    def own(*wanted: str) -> list[int]:
        exact = [own_name(name, ITEM, questions) for name in wanted]
        return [names.index(name) for name in exact if name in names]

    def free(columns: Sequence[int]) -> list[int]:
        return [at for at in roles.free() if at in columns]

    parts = tuple(f"{name}." for name in questions if f"{name}.source" in names)
    beside = [
        at for at, name in enumerate(names) if name.startswith(parts) and name.endswith(_PARTS)
    ]
    first = [*beside, *(names.index(name) for name in questions)] if parts else range(5)
    roles.give("unused", free([*first, *own("source", "settled", "state", "answers")]))
    for before in own("answers"):
        for gold in own("gold"):
            roles.give("field", free(range(before + 1, gold)))
            if own(*(column.name for column in NOTES)) == [gold + 1, gold + 2]:
                roles.give("unused", free([gold + 1, gold + 2]))
    for role in ("gold", "text", "image", "audio"):
        wanted = own_name(role, ITEM, questions)
        roles.settle(role, [at for at in roles.free() if names[at] == wanted])
    for at in roles.all("field"):
        names[at] = names[at].removeprefix(FIELD)
    shown = bool(roles.all(*SHOWN))
    for at in roles.free():
        prefix = next((prefix for prefix in (FEATURE, META) if names[at].startswith(prefix)), "")
        roles.give("feature" if prefix == FEATURE or not (prefix or shown) else "meta", [at])
        names[at] = names[at].removeprefix(prefix)
    return names
