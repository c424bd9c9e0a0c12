"""A table on its way out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Column:
    """Any cell may be None. A `json` column holds any JSON value, and may mix them."""

    name: str
    kind: Literal["text", "number", "integer", "boolean", "json"]


@dataclass(frozen=True)
class Table:
    """Rows come in batches, so that no more than one batch is in memory."""

    columns: Sequence[Column]
    batches: Iterable[Sequence[Sequence[Any]]]
