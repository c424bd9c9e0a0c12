"""From rows whose columns have their roles to items."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from operator import itemgetter
from typing import Any, Final

from whoknows.domain.items import Item
from whoknows.errors import InvalidInput
from whoknows.formats.cells import as_name, as_text
from whoknows.formats.columns.content import REFERENCE
from whoknows.formats.columns.features import feature_reader
from whoknows.formats.columns.ids import ContentIds, digest
from whoknows.formats.columns.known import Known, Truth, knowing, known_in_columns, together
from whoknows.formats.columns.predictions import Predicted, in_columns, read_predictions
from whoknows.formats.columns.roles import Roles
from whoknows.formats.image_files import NoImage
from whoknows.formats.ledger import Ledger
from whoknows.formats.names import listed
from whoknows.formats.reading import (
    NOTHING_TO_SHOW,
    SHOWN,
    ForeignAnswer,
    ForeignPrediction,
    Reading,
    shows_nothing,
)
from whoknows.formats.source import Cells

Answers = Callable[[Ledger], Iterator[tuple[int, ForeignAnswer]]]

_ROUNDED: Final = re.compile(r"\d[.,]\d+[Ee]\+\d\d")


class ItemRows:
    """Reads rows as items. A table that `repeats` an item for each answer gives it once."""

    def __init__(
        self,
        roles: Roles,
        *,
        repeats: bool = False,
        known: Known | None = None,
        predicted: Predicted | None = None,
    ) -> None:
        self._roles, self._sheet, self._repeats = roles, roles.sheet, repeats
        self._images, self._texts = roles.source.images, roles.all("text")
        chosen = roles.all("field")
        ordered = chosen if roles.source.options.field else sorted(chosen)
        self._fields = [(column, roles.title(column)) for column in ordered]
        self._id, self._audio = roles.one("id"), roles.one("audio")
        self._image = self._id if roles.id_names_image else roles.one("image")
        self._meta = [(column, _meta_name(roles, column)) for column in sorted(roles.all("meta"))]
        if self._images.files and self._image is not None:
            self._meta.append((self._image, "file"))
        self._feature_names, self._features = feature_reader(roles)
        self._known = known or known_in_columns(roles)
        self._predicted = predicted or in_columns(roles)
        self._new_id: Callable[[Any], str] = lambda content: digest(content).hex()
        _check_columns(roles)

    def reading(self, tool: str = "", answers: Answers = lambda _: iter(())) -> Reading:
        roles, sheet, files = self._roles, self._sheet, self._images.files
        if self._id is None and roles.has_content:
            likely = [name for name in roles.names(roles.all("meta")) if REFERENCE.fullmatch(name)]
            roles.source.note(
                f"Ids derive from each item's content, not from {listed(likely, 3)}. "
                "If a column tells the items apart, name it with `id`."
                if likely
                else "There is no id column, so ids derive from each item's content."
            )
        return Reading(
            roles.layout(tool, self._feature_names),
            roles.source.progress,
            lambda number: sheet.place(number) if number > 0 else files[-number],
            self._items,
            answers,
            numbers_copies=self._id is None and not self._repeats,
            predictions=self._predictions,
        )

    def with_ids(self) -> Iterator[tuple[int, Cells, str | None]]:
        """Each row with its item's id, or with None if it has no id and nothing to show."""
        at, new_id = self._id, self._new_id if self._repeats else ContentIds().next
        for number, cells in self._sheet.rows():
            id = None if at is None else cells[at]
            if not id or id.__class__ is not str:
                try:
                    id = as_text(id, "id") or self._item(cells, new_id).id or None
                except NoImage:
                    id = None
                except InvalidInput as error:
                    raise self._sheet.error(number, error) from None
            yield number, cells, id

    def _items(self, ledger: Ledger) -> Iterator[tuple[int, Item]]:
        roles, named = self._roles, set[str]()
        new_id = self._new_id if self._repeats else ContentIds().next
        for name, reason in roles.source.unread:
            ledger.leave_out("files", reason, name)
        if not roles.has_content and not self._known:
            return
        # Any of an item's rows may be the one that has its content, or its gold.
        labels = self._labels_by_id() if self._repeats and self._known else None
        bare: dict[str, tuple[int, Item]] = {}
        whole = ContentIds()
        for number, cells in self._distinct_rows() if self._repeats else self._sheet.rows():
            try:
                if self._images.files and self._image is not None:
                    named.update(self._images.named(as_name(cells[self._image], "image") or ""))
                item = self._item(cells, new_id)
            except NoImage as reason:
                ledger.leave_out("items", str(reason), number)
                continue
            except InvalidInput as error:
                raise self._sheet.error(number, error) from None
            if labels and item.id in labels:
                item = knowing(item, labels[item.id])
            if not item.id:
                ledger.leave_out("items", NOTHING_TO_SHOW, number)
            elif not self._repeats:
                yield number, item
            elif shows_nothing(item):
                bare.setdefault(item.id, (number, item))
            else:
                whole.add(digest(item.id))
                yield number, item
        for id, row in bare.items():
            if whole.add(digest(id)) and (roles.has_content or row[1].label or row[1].labels):
                yield row
        yield from self._unnamed_images(named, new_id, ledger)

    def _predictions(self, ledger: Ledger) -> Iterator[tuple[int, ForeignPrediction]]:
        if self._predicted:
            yield from read_predictions(self._roles, self._predicted, self.with_ids(), ledger)

    def _distinct_rows(self) -> Iterator[tuple[int, Cells]]:
        """An id that comes again with other content is given again, for the caller to refuse."""
        seen, last = ContentIds(), None
        content = itemgetter(*self._roles.all("id", *SHOWN, "feature"), *self._roles.identifying)
        for number, cells in self._sheet.rows():
            if (now := content(cells)) != last and seen.add(digest(ascii(now))):
                yield number, cells
            last = now

    def _labels_by_id(self) -> dict[str, Truth]:
        labels: dict[str, Truth] = {}
        for number, cells, id in self.with_ids():
            try:
                if id and self._known and (truth := self._known(cells))[0]:
                    labels[id] = together(labels.get(id, truth), truth)
            except InvalidInput as error:
                raise self._sheet.error(number, error) from None
        return labels

    def _unnamed_images(
        self, named: set[str], new_id: Callable[[Any], str], ledger: Ledger
    ) -> Iterator[tuple[int, Item]]:
        """Images that the table does not list are items too, where an image is all that one has."""
        enough = self._image is not None and not (self._texts or self._fields or self._features)
        for at, file in enumerate(self._images.files):
            if file in named:
                continue
            try:
                if not enough:
                    raise NoImage("no row names this image")
                image = self._images.find(f"/{file}")
            except NoImage as reason:
                ledger.leave_out("files", str(reason), file)
            else:
                yield -at, Item(new_id((None, None, image, None)), image=image, meta={"file": file})

    def _item(self, cells: Cells, new_id: Callable[[Any], str]) -> Item:
        """Its id is empty if the row has neither an id nor anything to show."""
        names = self._sheet.names
        id = text = image = audio = meta = label = labels = None
        gold = False
        # Most cells are text already, and that test is far cheaper than a call.
        if (at := self._id) is not None and (id := cells[at]).__class__ is not str:
            id = as_text(id, names[at])
        if len(columns := self._texts) == 1:
            if (text := cells[columns[0]]).__class__ is not str:
                text = as_text(text, names[columns[0]])
        elif columns:
            parts = ((names[at], as_text(cells[at], names[at])) for at in columns)
            text = "\n\n".join(f"{name}: {part}" for name, part in parts if part and part.strip())
        if (at := self._image) is not None and (image := as_name(cells[at], names[at])):
            image = self._images.find(image)
        if (at := self._audio) is not None:
            audio = as_name(cells[at], names[at])
        features = self._features(cells) if self._features else None
        fields = self._fields_in(cells) if self._fields else None
        if self._known:
            known, gold = self._known(cells)
            label, labels = (None, known) if isinstance(known, dict) else (known, None)
        if self._meta:
            meta = {}
            for at, name in self._meta:
                if (cell := cells[at]) is not None and cell != "":
                    meta[name] = cell
            if "meta" in meta and isinstance(meta["meta"], dict) and not self._sheet.exported:
                inner = meta.pop("meta")
                meta = {**meta, **inner}
        blank = not (text and not text.isspace()) and not (image or audio or fields)
        if blank and (not features or features.count(None) == len(features)):
            return Item(id or "", label=label, labels=labels, gold=gold, meta=meta or None)
        if not id:
            more = ("" if cells[at] is None else str(cells[at]) for at in self._roles.identifying)
            texts = [text, *sorted(fields.items())] if fields else text
            id = new_id((texts, features, image, audio, *more))
        # Keywords would take a third of the time of reading a row.
        return Item(
            id, text or None, features, image, audio, fields, label, labels, gold, meta or None
        )

    def _fields_in(self, cells: Cells) -> dict[str, str] | None:
        found = {}
        for at, title in self._fields:
            nested = isinstance(cell := cells[at], dict) and title == "fields"
            for name, part in cell.items() if nested else [(title, cell)]:
                if (text := as_text(part, name)) and not text.isspace():
                    found[name] = text
        return found or None


def _check_columns(roles: Roles) -> None:
    used = Counter(filter(None, roles.names(roles.all("meta", "feature", *SHOWN))))
    twice = [name for name, count in used.items() if count > 1]
    if twice and not roles.sheet.exported:
        raise InvalidInput(f"Two columns are named {twice[0]!r:.60}. Rename one of them.")
    for column in roles.all("id"):
        for number, cells in roles.sheet.sample:
            id = cells[column]
            if (isinstance(id, float) and abs(id) > 2**53) or _ROUNDED.fullmatch(str(id)):
                cause = f"the id {id!r} has lost digits, as long numbers do in a spreadsheet"
                raise roles.sheet.error(number, f"{cause}; save the ids as text")


def _meta_name(roles: Roles, column: int) -> str:
    """pandas and R leave the first column, their index, without a name."""
    names = roles.sheet.names
    if names[column]:
        return names[column]
    name = f"column{column + 1}" if column else "index"
    while name in names:
        name += "_"
    if roles.sheet.values(column):
        roles.source.note(f"Column {column + 1} has no name, and is kept as {name!r}.")
    return name
