"""Finding the columns that make up an item: by their names, and then by what they hold."""

import re
from collections.abc import Sequence
from statistics import median_low
from typing import Any, Final

from whoknows.errors import InvalidInput
from whoknows.formats import names
from whoknows.formats.columns import fields
from whoknows.formats.columns.ids import ContentIds, digest
from whoknows.formats.columns.roles import Roles
from whoknows.formats.image_files import IMAGE_ENDINGS
from whoknows.formats.names import key, listed
from whoknows.formats.numbers import is_missing, looks_numeric
from whoknows.formats.reading import SHOWN
from whoknows.formats.source import Sheet

REFERENCE: Final = re.compile(r".*([\W_](id|Id|ID)|[a-z](Id|ID))")
"""The name of a column of ids, such as `customer_id`."""


def find_shown(roles: Roles) -> None:
    """Find the text, the image and the audio by their names, or an image by its file names."""
    sheet, images = roles.sheet, roles.source.images
    fields.find_stated(roles)
    # A `content` may be a measurement and a `comment` an aside, but `text` is always the text.
    texts = [c for c in roles.free(names.TEXT) if roles.keys[c] == "text" or _has_words(roles, c)]
    if _fields_are_named(roles):
        texts = [column for column in texts if roles.keys[column] == "text"]
    roles.settle("image", [column for column in roles.free() if column in sheet.images])
    roles.settle("text", [column for column in texts if column not in sheet.images])
    roles.settle("audio", roles.free(names.AUDIO))
    roles.settle("image", roles.free(names.IMAGE))
    if roles.one("image") is None and images.files:

        def names_files(column: int) -> bool:
            # A number may be a file's name without its ending, but only in a column of names.
            bare = re.search("id$|name|file|item|task", roles.keys[column])
            cells = [str(cell) for cell in sheet.values(column) if bare or "." in str(cell)]
            return 2 * sum(bool(images.named(cell)) for cell in cells) > len(sheet.values(column))

        if roles.settle("image", list(filter(names_files, roles.free()))) is None:
            roles.id_names_image = any(map(names_files, roles.all("id")))
    elif not roles.all("text", "field"):
        roles.settle("image", [c for c in roles.free() if _are_images(sheet.values(c), "http")])


def find_content(roles: Roles, *, all_shown: bool = False) -> None:
    """Give every free column a role. With `all_shown`, labelers have seen each of them before."""
    sheet = roles.sheet
    find_shown(roles)
    roles.give("meta", [c for c in roles.free() if _is_bookkeeping(roles, c)])
    roles.settle("feature", [c for c in roles.free(names.VECTOR) if holds_vectors(sheet, c)])
    if not roles.has_content and (all_shown or len(roles.free()) == 1):
        roles.settle("image", [c for c in roles.free() if _are_images(sheet.values(c))])
    find_fields(roles)
    if not roles.has_content:
        roles.give("text", _unnamed_texts(roles, all_shown))
    if not roles.has_content:
        roles.give("feature", roles.free())
    shown = roles.all(*SHOWN) if all_shown else roles.all("text", "field")
    unshown = [
        c
        for c in (roles.free() if shown else ())
        if is_prose(sheet, c) or (all_shown and _are_images(sheet.values(c), "http"))
    ]
    if unshown and not (roles.source.options.text or roles.source.options.field):
        roles.source.note(
            f"Labelers see {listed(roles.names(shown))}, and not "
            f"{listed(roles.names(unshown), 3)}. To show several columns, name each with `field`."
        )
    roles.give("meta", roles.free())
    for column in roles.all("feature"):
        if roles.keys[column] in ("label", "labels") and not roles.all("label", "answer"):
            raise InvalidInput(f"Column {sheet.names[column]!r} is the label, never a feature.")


def find_fields(roles: Roles, among: Sequence[int] | None = None) -> None:
    """Show further columns of prose, of the free ones by default."""
    if not may_choose_fields(roles) or (roles.all("feature") and not roles.all("text", "field")):
        return
    free = [c for c in (roles.free() if among is None else among) if not _is_bookkeeping(roles, c)]
    found = fields.likely(roles, [c for c in free if not _are_images(roles.sheet.values(c))])
    if roles.has_content or found[1:]:
        fields.show(roles, found)


def may_choose_fields(roles: Roles) -> bool:
    """Whether nothing says what is shown. A project's later files are read as its first was."""
    source = roles.source
    return not (source.options.text or _fields_are_named(roles) or source.fields is not None)


def _fields_are_named(roles: Roles) -> bool:
    """By the user, by the project's items, or by an object that holds them."""
    objects = any(roles.keys[column] == "fields" for column in roles.all("field"))
    return bool(
        roles.source.options.field or objects or (roles.source.fields and roles.all("field"))
    )


def find_own_id(roles: Roles, *, repeats: bool = False) -> None:
    """Take a lone column such as `Ticket ID` for the id, if it tells all of the file's items apart.

    Where the table `repeats` an item for each answer, an id may recur with what it showed before.
    """
    candidates, shown = roles.free(names.OWN_ID), roles.all(*SHOWN, "feature")
    if roles.all("id") or len(candidates) != 1:
        return
    ids, items = ContentIds(), ContentIds()
    for _, cells in roles.sheet.rows():
        id = cells[candidates[0]]
        if not isinstance(id, str | int | float) or not str(id).strip() or is_missing(id):
            return
        seen = repeats and not items.add(digest(ascii([id, *(cells[c] for c in shown)])))
        if not (seen or ids.add(digest(ascii(str(id))))):
            return
    roles.give("id", candidates)


def holds_vectors(sheet: Sheet, column: int) -> bool:
    values = sheet.values(column)
    if not values:
        return key(sheet.names[column]) in names.VECTOR
    return isinstance(values[0], list) or (isinstance(values[0], str) and values[0][0] == "[")


def is_prose(sheet: Sheet, column: int) -> bool:
    words = [len(fields.WORD.findall(str(value)[:200])) for value in sheet.values(column)[:200]]
    return bool(words) and median_low(words) >= fields.PROSE_WORDS


def recurs(sheet: Sheet, column: int) -> bool:
    return len(set(map(str, sheet.values(column)))) < len(sheet.values(column))


def mostly_recurs(sheet: Sheet, columns: list[int]) -> bool:
    rows = [row for _, cells in sheet.sample if any(row := [cells[c] for c in columns])]
    return 3 * len(set(map(str, rows))) <= 2 * len(rows) > 0


def _is_bookkeeping(roles: Roles, column: int) -> bool:
    """Row numbers, other tables' ids and nested data describe an item but should teach nothing."""
    name, values = roles.sheet.names[column], roles.sheet.values(column)
    if roles.keys[column] in names.VECTOR and holds_vectors(roles.sheet, column):
        return False
    return (
        (roles.keys[column] in names.ROW_NUMBER and (column == 0 or name != "index"))
        or roles.keys[column] in (*names.ID[:2], "meta")
        or roles.keys[column].endswith(("majoritylabel", "majorityvote"))
        or REFERENCE.fullmatch(name) is not None
        or any(isinstance(value, dict | list) for value in values)
    )


def _has_words(roles: Roles, column: int) -> bool:
    """Whether most rows have words here. Ids are often filled in far below the last text."""
    sheet = roles.sheet
    words = sum(not looks_numeric(value) for value in sheet.values(column))
    if roles.keys[column] in names.TEXT and roles.keys[column] != "comment":
        rows = len(sheet.values(column)) if is_prose(sheet, column) else len(sheet.sample)
    else:
        others = [c for c in roles.free()[:20] if not _is_bookkeeping(roles, c)] if words else []
        rows = sum(any(cells[c] for c in (column, *others)) for _, cells in sheet.sample)
    return 2 * words > rows


def _are_images(values: Sequence[Any], start: str = "") -> bool:
    return bool(values) and all(
        isinstance(value, str)
        and value.startswith(start)
        and any(part.lower().endswith(IMAGE_ENDINGS) for part in value.split("?"))
        for value in values
    )


def _unnamed_texts(roles: Roles, all_shown: bool) -> list[int]:
    """The columns of sentences, or else the only column there is, if it holds words."""
    sheet, free = roles.sheet, roles.free()
    if len(free) == 1:
        return [column for column in free if _has_words(roles, column)]
    prose = [column for column in free if is_prose(sheet, column) and _has_words(roles, column)]
    if all_shown:
        return prose
    if not any(2 * len(set(map(str, sheet.values(c)))) > len(sheet.values(c)) for c in prose):
        return []  # Long names of categories.
    if len(prose) > 1:
        raise roles.ask(
            f"Several columns hold sentences: {listed(roles.names(prose))}. "
            "Name each one that labelers should see with `field`.",
            "field",
            prose,
        )
    return prose
