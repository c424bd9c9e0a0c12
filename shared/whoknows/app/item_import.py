"""Adding items, all or nothing: they are staged past the end of the pool, then switched in."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache

from msgspec.structs import replace

from whoknows.app import gold, search
from whoknows.domain import limits
from whoknows.domain.item_schema import SchemaBuilder
from whoknows.domain.items import Item
from whoknows.domain.validation import check_item
from whoknows.errors import Conflict, InvalidInput, TooLarge
from whoknows.formats.reading import shows_nothing
from whoknows.schemas.items import ItemsAdded, NewItem
from whoknows.store import pool, projects, staging, work
from whoknows.store.connection import CHUNK, ProjectStore
from whoknows.store.packed_numbers import rounded
from whoknows.store.projects import ProjectState
from whoknows.store.work import Lock

# Under the 30 s at which clients and proxies commonly give up.
REQUEST_PATIENCE = 20

Batch = list[tuple[int, Item, bytes]]
"""Each row's number, its item, and the item's record."""


class ItemImport:
    """One import in progress. `place` names a row in messages, as in "row 7"."""

    def __init__(self, lock: Lock, columns: Sequence[str], place: Callable[[int], str]) -> None:
        self.lock, self.project, self.place = lock, lock.project, place
        self.state = projects.read(self.project)
        self.schema_builder = SchemaBuilder(self.state.item_schema, columns)
        self.size, self.given = self.state.counts.items, self.state.counts.given

    @property
    def added(self) -> int:
        return self.size - self.state.counts.items

    def batches(self, items: Iterable[tuple[int, Item]], *, bare: bool = False) -> Iterator[Batch]:
        """The items, checked and as they would be stored. With `bare`, one may show nothing."""
        rows: Batch = []
        weight, questions = 0, self.state.questions
        for number, item in items:
            try:
                if bare and shows_nothing(item):
                    check_item(replace(item, text=item.id))
                else:
                    check_item(item)
                    item = self.schema_builder.fit(item)
                    questions.check_fields(item.fields)
                if item.label is not None or item.labels is not None:
                    item = replace(
                        item, label=questions.known(item.label, item.labels), labels=None
                    )
                    if item.gold and item.label is None:
                        raise InvalidInput("a gold item needs a label")
            except (InvalidInput, TooLarge) as error:
                raise type(error)(f"{self.place(number)}: {error}") from None
            record = pool.to_record(item)
            rows.append((number, item, record))
            weight += len(record)
            if len(rows) == CHUNK // 2 or weight > pool.READ_BYTES:
                yield rows
                rows, weight = [], 0
        yield rows

    def stored(self, ids: Sequence[str]) -> dict[str, tuple[int, Item]]:
        """The index and the item of each id that has one, with the class that its label is now."""
        indices = list(pool.indices_of(self.project, ids).values())
        as_of_now = cache(self.state.questions.as_of_now)
        return {
            item.id: (
                at,
                replace(item, label=as_of_now(item.label)) if item.label else item,
            )
            for at, item in zip(indices, pool.read(self.project, indices), strict=True)
        }

    def commit(self) -> None:
        staging.commit(self.lock, self.size, self.given, self.schema_builder.item_schema)
        if self.added:
            gold.offer_until_planned(self.lock)

    def stage(self, items: Iterable[tuple[int, Item]]) -> None:
        """Stage the new ones. An item that differs from the one with its id is a conflict."""
        for batch in self.batches(items):
            self.write(_unseen(self, batch))

    def write(self, rows: Batch) -> None:
        if not rows:
            return
        if self.size + len(rows) > limits.ITEMS:
            raise TooLarge(f"a project has at most {limits.ITEMS:,} items")
        items = [item for _, item, _ in rows]
        self.schema_builder.include(items, self.size)
        staging.stage(self.lock, self.size, items, [record for *_, record in rows])
        self.size += len(rows)
        self.given += sum(item.label is not None for item in items)


@contextmanager
def opened(
    project: ProjectStore, columns: Sequence[str], place: Callable[[int], str], patience: float
) -> Iterator[ItemImport]:
    """An import under the project's lock. What it has not committed by the end is taken back."""
    with work.items_lock(project, patience) as lock:
        staging.discard(lock)
        try:
            yield (adding := ItemImport(lock, columns, place))
        finally:
            staging.discard(lock)
    search.prepare(project, adding.state)


def add_items(project: ProjectStore, state: ProjectState, new: Sequence[NewItem]) -> ItemsAdded:
    named = dict.fromkeys(column for item in new for column in item.row or ())
    columns = (state.item_schema.columns or list(named)) if named else []
    with opened(project, columns, "items[{}]".format, REQUEST_PATIENCE) as adding:
        adding.stage(_items(new, columns))
        adding.commit()
        return ItemsAdded(added=adding.added, existing=len(new) - adding.added)


def difference(earlier: Item, item: Item) -> list[str]:
    """The fields in which two items differ, beyond the digits that the store keeps."""
    if earlier.features != item.features:
        earlier, item = (replace(it, features=rounded(it.features)) for it in (earlier, item))
    fields = (f for f in Item.__struct_fields__ if getattr(earlier, f) != getattr(item, f))
    return [field for field in fields if getattr(earlier, field) or getattr(item, field)]


def _unseen(adding: ItemImport, rows: Batch) -> Batch:
    """The rows whose id is new. The others must equal the item that has their id."""
    seen = {id: item for id, (_, item) in adding.stored([item.id for _, item, _ in rows]).items()}
    unseen = []
    for row in rows:
        number, item, _ = row
        earlier = seen.setdefault(item.id, item)
        if earlier is item:
            unseen.append(row)
        elif fields := difference(earlier, item):
            raise Conflict(
                f"{adding.place(number)}: id {item.id!r:.80} "
                f"already belongs to an item with different {fields[0]}"
            )
    return unseen


def _items(new: Sequence[NewItem], columns: Sequence[str]) -> Iterator[tuple[int, Item]]:
    for at, item in enumerate(new):
        try:
            features = item.cells(columns)
        except InvalidInput as error:
            raise InvalidInput(f"items[{at}]: {error}") from None
        shown = (item.id, item.text, features, item.image, item.audio, item.fields or None)
        yield (
            at,
            Item(
                *shown, label=item.label, labels=item.labels, gold=item.gold, meta=item.meta or None
            ),
        )
