"""Spaces and models as bytes: a safetensors file of plain arrays, one of which holds JSON."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from typing import Any, Final

import msgspec
import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from whoknows.errors import InvalidInput
from whoknows.features.images import ImageSpace
from whoknows.features.pretrained import JointSpace, PretrainedSpace
from whoknows.features.space import FeatureSpace
from whoknows.features.table import TableSpace
from whoknows.features.text import TextSpace

FORMAT: Final = 1
"""Raised whenever stored arrays would give other vectors than they did."""

SPACES: Final[dict[str, type[FeatureSpace]]] = {
    space.__name__: space
    for space in (TableSpace, TextSpace, ImageSpace, PretrainedSpace, JointSpace)
}
_DAMAGE: Final = (
    SafetensorError,
    msgspec.MsgspecError,
    AttributeError,
    LookupError,
    RecursionError,
    TypeError,
    ValueError,
)


def dump_space(space: FeatureSpace) -> bytes:
    parts = {field.name: getattr(space, field.name) for field in fields(space)}
    parts = {name: part for name, part in parts.items() if part is not None}
    if isinstance(space, JointSpace):
        parts["words"] = np.frombuffer(dump_space(space.words), np.uint8)
    return pack({"kind": type(space).__name__, **parts})


def load_space(data: bytes) -> FeatureSpace:
    with unpack(data, "feature space") as parts:
        if parts["kind"] == JointSpace.__name__:
            parts["words"] = load_space(parts["words"].tobytes())
        return msgspec.convert(parts, SPACES[parts["kind"]])


def pack(parts: Mapping[str, Any]) -> bytes:
    """Named arrays and JSON values as one file."""
    arrays = {
        name: np.ascontiguousarray(part)
        for name, part in parts.items()
        if isinstance(part, np.ndarray)
    }
    plain = {name: part for name, part in parts.items() if name not in arrays}
    arrays["json"] = np.frombuffer(msgspec.json.encode({"format": FORMAT, **plain}), np.uint8)
    return safetensors.numpy.save(arrays)


@contextmanager
def unpack(data: bytes, what: str) -> Iterator[dict[str, Any]]:
    """The parts that were packed. One that the block finds missing or wrong is `InvalidInput`."""
    try:
        arrays = safetensors.numpy.load(data)
        plain = msgspec.json.decode(arrays.pop("json").tobytes(), type=dict[str, Any])
        if plain["format"] != FORMAT:
            raise InvalidInput(
                f"this {what} has format {plain['format']!r}, and this version of whoknows reads "
                f"format {FORMAT}; install the version that wrote it"
            )
        yield plain | arrays
    except _DAMAGE as error:
        raise InvalidInput(f"this is not a whoknows {what}, or it is damaged: {error}") from error
