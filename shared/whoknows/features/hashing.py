"""Stable hashes, and a direction for whatever a space did not see when it was fitted."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from whoknows.features.space import Matrix

Hashes = NDArray[np.uint64]

_EMPTY = blake2b(digest_size=8)


def hash_strings(strings: Iterable[str]) -> Hashes:
    """Hashes that, unlike `hash`, are the same in every process."""
    digests = []
    for string in strings:
        state = _EMPTY.copy()  # Faster than setting one up.
        state.update(string.encode("utf-8", "surrogatepass"))
        digests.append(state.digest())
    return np.frombuffer(b"".join(digests), "<u8")


def mix(values: Hashes) -> Hashes:
    """Spread each bit over the whole word. The constants are SplitMix64's."""
    values = values + np.uint64(0x9E3779B97F4A7C15)
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))


def directions(hashes: Hashes, dims: int) -> Matrix:
    """A unit vector for each hash. Those of different hashes are nearly at right angles."""
    words = mix(np.add.outer(hashes, np.arange(-(-dims // 64), dtype=np.uint64)))
    bits = np.unpackbits(words.astype("<u8").view(np.uint8), axis=1, count=dims)
    return (2 * bits.astype(np.float32) - 1) * np.float32(dims**-0.5)
