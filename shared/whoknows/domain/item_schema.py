"""Making each new item fit the pool: the same kind, and the same columns in the same order."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from whoknows.domain import limits
from whoknows.domain.items import Item
from whoknows.errors import InvalidInput, TooLarge

ItemKind = Literal["features", "text", "image", "address"]
SHOWN = ("text", "image", "audio")
KINDS: dict[ItemKind, str] = {
    "features": "features",
    "text": "a text and no features",
    "image": "an uploaded image",
    "address": "only an address",
}


class ItemSchema(Struct, frozen=True):
    """What the pool's items are like. The first import sets it, and later ones add to it."""

    kind: ItemKind | None = None
    """What the learner reads. Of an item that is only an address, it can read nothing."""
    columns: list[str] = []
    shown: list[str] = []
    meta: list[str] = []
    practice: list[int] = []
    """The first gold items."""
    fields: list[str] = []
    """The names of the items' fields. An item may lack some."""


def kind_of(item: Item) -> ItemKind:
    if item.features:
        return "features"
    if item.text or item.fields:
        return "text"
    return "image" if item.image and "/" not in item.image else "address"


def bare_columns(count: int) -> list[str]:
    """The names of a vector's entries, which came without any."""
    return [f"feature{at}" for at in range(count)]


class SchemaBuilder:
    """Checks one import's items against the schema, and gathers what they add to it."""

    def __init__(self, schema: ItemSchema, columns: Sequence[str]) -> None:
        """`columns` names the features of the items to come, where they have names."""
        self.kind, self.columns = schema.kind, schema.columns or list(columns)
        self.order = _order(columns, self.columns)
        self.shown, self.meta = set(schema.shown), dict.fromkeys(schema.meta)
        self.practice, self.fields = list(schema.practice), dict.fromkeys(schema.fields)

    def fit(self, item: Item) -> Item:
        kind = kind_of(item)
        self.kind = self.kind or kind
        if kind != self.kind:
            raise InvalidInput(f"it has {KINDS[kind]}, but each item here has {KINDS[self.kind]}")
        if item.features:
            self.columns = self.columns or bare_columns(len(item.features))
            if len(item.features) != len(self.columns):
                raise InvalidInput(
                    f"features has {len(item.features)} values, "
                    f"but each item here has {len(self.columns)}"
                )
            if self.order:
                return replace(item, features=[item.features[at] for at in self.order])
        return item

    def include(self, items: Sequence[Item], first: int) -> None:
        """Take account of new items, whose indices start at `first`."""
        self.shown.update(f for f in SHOWN if any(getattr(item, f) for item in items))
        for index, item in enumerate(items, first):
            if item.meta:
                self.meta.update(dict.fromkeys(item.meta))
            if item.fields:
                self.fields.update(dict.fromkeys(item.fields))
            if item.gold and len(self.practice) < limits.PRACTICE:
                self.practice.append(index)
        if len(self.fields) > limits.FIELDS:
            raise TooLarge(f"the items have more than {limits.FIELDS} different fields")
        if len(self.meta) > limits.COLUMNS:
            raise TooLarge(f"the items have more than {limits.COLUMNS:,} different keys in meta")

    @property
    def item_schema(self) -> ItemSchema:
        shown = [field for field in SHOWN if field in self.shown]
        columns = self.columns if self.kind == "features" else []
        return ItemSchema(self.kind, columns, shown, [*self.meta], self.practice, [*self.fields])


def _order(given: Sequence[str], wanted: Sequence[str]) -> list[int] | None:
    """Where each wanted column stands among those given, or None if they are in order."""
    bare = (bare_columns(len(given)), bare_columns(len(wanted)))
    if list(given) == list(wanted) or list(given) == bare[0] or list(wanted) == bare[1]:
        return None
    places = {name.strip().casefold(): at for at, name in enumerate(given)}
    for name in wanted:
        if name.strip().casefold() not in places:
            raise InvalidInput(f"the project's items have a column {name!r:.80}, and these do not")
    order = [places[name.strip().casefold()] for name in wanted]
    if extra := [name for at, name in enumerate(given) if at not in set(order)]:
        raise InvalidInput(f"the project's items have no column {extra[0]!r:.80}")
    return order
