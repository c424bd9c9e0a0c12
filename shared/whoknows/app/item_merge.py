"""A file's items beside those of the project: each is new, already there, changed or left out."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from typing import Any

from msgspec.structs import replace

from whoknows.app.item_import import Batch, ItemImport, difference
from whoknows.domain.items import Item
from whoknows.errors import InvalidInput
from whoknows.formats import Ledger
from whoknows.formats.reading import NOTHING_TO_SHOW, REPEATED, shows_nothing
from whoknows.store import pool, staging
from whoknows.store.staging import Edit

_SHOWN = ("text", "fields", "features", "image", "audio")
# These say where a row or a file stood, which changes while the item stays the same.
_POSITIONS = ("index", "Unnamed: 0", "file", "folder")
_COPY = "it shows the same as an item already there, but its other columns differ"


@dataclass
class _Copies:
    """The stored items with one content that no row has matched yet, and the next free number."""

    unmatched: list[Item]
    next: int


class ItemMerge:
    def __init__(self, adding: ItemImport, ledger: Ledger, update: bool) -> None:
        self._adding, self._ledger, self._update = adding, ledger, update
        self._met: dict[int, int] = {}
        """For each item of the project that the file has, a hash of what the file says of it."""
        self._copies: dict[str, _Copies] = {}
        self._edits: list[Edit] = []
        self.renamed: dict[str, str] = {}
        """From an id that the reader derived to the one that the item has here."""
        self.unlike: set[str] = set()
        """The ids under which the project goes on showing something other than the file does."""

    def stage(self, items: Iterable[tuple[int, Item]], numbers_copies: bool) -> None:
        for batch in self._adding.batches(items, bare=True):
            stored = self._adding.stored([item.id for _, item, _ in batch])
            copies = set[str]()
            if numbers_copies and (stored or self._copies):
                batch, copies = self._renumbered(batch, stored)
                stored = self._adding.stored([item.id for _, item, _ in batch])
            new = self._unseen(batch, stored)
            self._ledger.add("items", "added", "", [n for n, i, _ in new if i.id not in copies])
            self._ledger.add("items", "added", _COPY, [n for n, i, _ in new if i.id in copies])
            self._adding.write(new)

    def apply_edits(self) -> None:
        staging.update(self._adding.lock, self._edits, self._adding.schema_builder.item_schema)

    def _unseen(self, batch: Batch, stored: dict[str, tuple[int, Item]]) -> Batch:
        size, new, same = self._adding.state.counts.items, [], []
        for row in batch:
            number, item, record = row
            if item.id not in stored:
                if shows_nothing(item):
                    self._ledger.leave_out("items", NOTHING_TO_SHOW, number)
                else:
                    stored[item.id] = size, item
                    new.append(row)
                continue
            index, earlier = stored[item.id]
            if index < size and index not in self._met:
                self._met[index] = hash(record)
                if earlier == item or not self._changed(number, index, earlier, item):
                    same.append(number)
            elif self._met.get(index) == hash(record) or not difference(earlier, item):
                self._ledger.leave_out("items", REPEATED, number)
            elif shows_nothing(item) and item.label is None:
                self._ledger.leave_out("items", NOTHING_TO_SHOW, number)
            else:
                raise InvalidInput(
                    f"{self._adding.place(number)}: an earlier row has the id {item.id!r:.80} too, "
                    "and differs from this one. Name a column that tells the items apart with "
                    "`id`, or if each row is an answer, name who gave it with `labeler`."
                )
        self._ledger.add("items", "existing", "", same)
        return new

    def _changed(self, number: int, index: int, earlier: Item, item: Item) -> bool:
        """A file adds to an item or replaces what it has. A blank takes nothing away."""
        given = {f: value for f in (*_SHOWN, "label", "gold") if (value := getattr(item, f))}
        if item.fields and earlier.fields:
            given["fields"] = earlier.fields | item.fields
        if item.label and earlier.label:
            given["label"] = self._known(earlier.label, item.label)
        meta = earlier.meta or {}
        news = {k: v for k, v in (item.meta or {}).items() if not _alike(meta.get(k), v)}
        merged = replace(earlier, **given, meta=meta | news or None)
        if not (fields := difference(earlier, merged)):
            return False
        what = " and ".join(
            f"{'other' if getattr(earlier, field) else 'new'} {field}" for field in fields
        )
        outcome = "updated" if self._update else "not updated"
        self._ledger.add("items", "changed", f"{what}, {outcome}", [number])
        builder = self._adding.schema_builder
        if self._update:
            builder.include([replace(merged, gold=merged.gold and not earlier.gold)], index)
            self._edits.append(Edit(index, merged, any(field in _SHOWN for field in fields)))
        elif any(field in _SHOWN and getattr(earlier, field) for field in fields):
            self.unlike.add(item.id)
        return True

    def _known(self, earlier: str, later: str) -> str:
        questions = self._adding.state.questions
        pairs = zip(questions.unpack(earlier), questions.unpack(later), strict=True)
        return questions.pack([old if new is None else new for old, new in pairs])

    def _renumbered(
        self, batch: Batch, stored: dict[str, tuple[int, Item]]
    ) -> tuple[Batch, set[str]]:
        """Without ids, a row is a stored item only if none of its other columns says otherwise.

        So this week's "Where is my parcel?" from another customer is an item of its own.
        """
        rows, new = [], set()
        for number, item, record in batch:
            content, _, nth = item.id.partition("-")
            if content not in self._copies:
                if item.id not in stored or _same_row(stored[item.id][1], item):
                    rows.append((number, item, record))
                    continue
                self._copies[content] = self._stored_copies(content, int(nth or 1))
            copies = self._copies[content]
            if match := next((other for other in copies.unmatched if _same_row(other, item)), None):
                copies.unmatched.remove(match)
                id = match.id
            else:
                # Removed items leave a gap, beyond which numbers may be taken.
                while self._adding.stored([id := f"{content}-{copies.next}"]):
                    copies.next += 1
                copies.next += 1
                new.add(id)
            self.renamed[item.id] = id
            rows.append((number, item := replace(item, id=id), pool.to_record(item)))
        return rows, new

    def _stored_copies(self, content: str, first: int) -> _Copies:
        copies = _Copies([], first)
        for start in count(first, 50):
            ids = [content if n == 1 else f"{content}-{n}" for n in range(start, start + 50)]
            if not (found := self._adding.stored(ids)):
                break
            copies.unmatched += (item for _, item in found.values())
            copies.next = start + max(map(ids.index, found)) + 1
        return copies


def _same_row(stored: Item, item: Item) -> bool:
    meta = stored.meta or {}
    shared = (key for key in item.meta or () if key in meta and key not in _POSITIONS)
    return all(_alike(meta[key], (item.meta or {})[key]) for key in shared)


def _alike(one: Any, other: Any) -> bool:
    """A CSV file has as text what another format has as a number or as true."""
    if one == other or type(one) is type(other):
        return bool(one == other)
    first, second = (str(value).lower().removesuffix(".0") for value in (one, other))
    return one is not None and first == second
