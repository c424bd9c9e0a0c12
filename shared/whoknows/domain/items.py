"""An item, as files, the API, the store and the feature spaces all know it."""

from typing import Any

from msgspec import Struct

Cell = float | str | None
"""One value of a table row: a number, a category or a blank."""


class Item(Struct, frozen=True, omit_defaults=True, gc=False):
    """Something that labelers answer questions about.

    The learner reads `features` where there are any, and otherwise the texts or the image.
    Labelers see all but `label`, `labels`, `gold` and `meta`.
    """

    id: str
    text: str | None = None
    features: list[Cell] | None = None
    """A table row or the item's own vector. The project holds the columns' names."""
    image: str | None = None
    """The name of a stored image, or an address that only the labeler's browser fetches."""
    audio: str | None = None
    """An address that only the labeler's browser fetches."""
    fields: dict[str, str] | None = None
    """Texts by name, in the order in which they are shown."""
    label: str | None = None
    """What is known beforehand of a project's only question. The learner trains on it.

    In a stored item it holds all that is known, as `Questions.pack` writes it.
    """
    labels: dict[str, Any] | None = None
    """The same by question, as a request or a file gives it."""
    gold: bool = False
    """Whether labelers are asked about this item although `label` is known, to check them."""
    meta: dict[str, Any] | None = None
    """Whatever else came with the item. It comes back in the export."""
