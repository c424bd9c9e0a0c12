"""Text in any script, with no download: tf-idf reduced by latent semantic analysis.

The constants were chosen together on banking77, weather and cebab, where accuracy is flat
around each of them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import ClassVar, Final

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from whoknows.domain.items import Item
from whoknows.features.fields import Fields, fit_fields, has_fields, texts_of, whole_text
from whoknows.features.hashing import Hashes, directions, mix
from whoknows.features.space import (
    LENGTH,
    Field,
    LoadImage,
    Matrix,
    check_array,
    check_factor,
    generator,
    thin,
    unit_rows,
)
from whoknows.features.terms import find_terms

DIMS: Final = 256
VOCABULARY: Final = 12_000  # At a byte a dimension, 3 MB.
BUCKETS: Final = 2_048  # The directions that all other terms share.
UNSEEN: Final = 0.15  # The share of an average term that survives: √(DIMS / VOCABULARY).
FIT_CHARS: Final = 1_000_000  # Under two seconds of fitting.
EXCERPT: Final = 500  # Characters. Many excerpts teach more than a few long texts.
BLOCK_CHARS: Final = 500_000  # Bounds the memory of a transform to about 200 MB.


@dataclass(frozen=True, eq=False)
class TextSpace:
    """A text is the sum of its terms' vectors, brought to a fixed length."""

    reads: ClassVar[Field] = "text"

    vocabulary: Hashes
    """The hashes of the terms that were learned, in order."""
    codes: NDArray[np.int8]
    steps: Matrix
    """A term's vector is its codes times its step, at a quarter of the size of floats."""
    unseen: float
    """The length of any other term's vector, whose direction comes from its hash."""
    fields: Fields | None = None
    """Without it, an item's texts are read as one."""

    def __post_init__(self) -> None:
        size = self.vocabulary.size
        if self.codes.ndim != 2 or not 0 < self.width <= DIMS:
            raise ValueError(f"the terms' vectors have the shape {self.codes.shape}")
        check_array(self.vocabulary, np.uint64, size)
        check_array(self.codes, np.int8, size, self.width)
        check_array(self.steps, np.float32, size, 1)
        check_factor(self.unseen)
        if (self.vocabulary[1:] <= self.vocabulary[:-1]).any():
            raise ValueError("the vocabulary is out of order")

    @property
    def width(self) -> int:
        """Of one text's vector."""
        return int(self.codes.shape[-1])

    @property
    def dims(self) -> int:
        return self.fields.dims(self.width) if self.fields else self.width

    def transform(self, items: Sequence[Item], load_image: LoadImage | None = None) -> Matrix:
        if self.fields:
            return self.fields.arrange(items, self.read, self.width)
        return self.read([whole_text(item) for item in items])

    def read(self, texts: Sequence[str], *_: object) -> Matrix:
        rows = np.empty((len(texts), self.width), np.float32)
        blocks = np.cumsum([len(text) + 1 for text in texts]) // BLOCK_CHARS
        for start, stop in pairwise([0, *np.flatnonzero(np.diff(blocks)) + 1, len(texts)]):
            rows[start:stop] = unit_rows(self._sums(texts[start:stop]))
        rows *= LENGTH
        return rows

    def _sums(self, texts: Sequence[str]) -> Matrix:
        terms = find_terms(texts)
        known = np.isin(terms.hashes, self.vocabulary, assume_unique=True)
        learned = np.searchsorted(self.vocabulary, terms.hashes) + BUCKETS
        slots = np.where(known, learned, (terms.hashes % BUCKETS).astype(np.intp))
        spelling = csr_array(
            (terms.spelling.data, slots[terms.spelling.indices], terms.spelling.indptr),
            shape=(terms.spelling.shape[0], len(self._vectors)),
        )
        return np.asarray(terms.phrases @ (spelling @ self._vectors), np.float32)

    @cached_property
    def _vectors(self) -> Matrix:
        buckets = directions(mix(np.arange(BUCKETS, dtype=np.uint64)), self.width) * self.unseen
        return np.concatenate([buckets, self.codes * self.steps], dtype=np.float32)


def fit_text(sample: Sequence[Item], seed: int) -> TextSpace:
    space = fit_words(sample, seed, DIMS)
    if has_fields(sample):
        return replace(space, fields=fit_fields(sample, space.read, DIMS, seed))
    return space


def fit_words(sample: Sequence[Item], seed: int, dims: int) -> TextSpace:
    """One vocabulary for all fields, so that their vectors can be compared."""
    each = (texts_of(item).values() if item.fields else [item.text or ""] for item in sample)
    texts = _excerpts([text for texts in each for text in texts] or [""], seed)
    terms = find_terms(texts)
    weights = terms.phrases @ terms.spelling
    frequency = np.bincount(weights.indices, minlength=len(terms.hashes))
    rarest = 1 + np.log(1 + len(texts))
    idf = (rarest - np.log1p(frequency)).astype(np.float32)
    weights.data *= idf[weights.indices]
    weights.data /= np.repeat(np.sqrt(weights.power(2).sum(axis=1)), np.diff(weights.indptr))

    kept = np.sort(np.argsort(-frequency, kind="stable")[:VOCABULARY])
    vectors = _topics(weights[:, kept], seed, dims) * idf[kept, None]
    steps = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-12) / 127
    return TextSpace(
        vocabulary=terms.hashes[kept],
        codes=np.rint(vectors / steps).astype(np.int8),
        steps=steps,
        unseen=float(UNSEEN * rarest * (dims / DIMS) ** 0.5),
    )


def _excerpts(texts: list[str], seed: int) -> list[str]:
    """From anywhere in a long text, since its start may be a header that all of them share."""
    starts = generator(seed).integers([max(len(text) - EXCERPT, 0) + 1 for text in texts])
    texts = [text[start : start + EXCERPT] for text, start in zip(texts, starts, strict=True)]
    keep = len(texts) * FIT_CHARS // max(1, sum(map(len, texts)))
    return [texts[row] for row in thin(len(texts), keep, seed)]


def _topics(weights: csr_array, seed: int, dims: int) -> Matrix:
    """The leading right singular vectors, by subspace iteration (Halko et al. 2011).

    Each is scaled by the root of its singular value. That favours the broad topics, which are
    all that a few labels can teach.
    """
    basis = generator(seed).standard_normal((weights.shape[1], dims + 32), np.float32)
    for _ in range(2):
        basis = weights.T @ (weights @ basis)
        axes, lengths = _principal_axes(basis)
        basis = basis @ (axes / lengths)
    axes, strengths = _principal_axes(weights @ basis)
    axes, strengths = axes[:, :dims], strengths[:dims]
    topics = np.zeros((weights.shape[1], dims), np.float32)
    if strengths.size:
        topics[:, : strengths.size] = basis @ (axes * np.sqrt(strengths / np.median(strengths)))
    return topics


def _principal_axes(tall: Matrix) -> tuple[Matrix, Matrix]:
    """The right singular vectors and values, largest first, without those that are only rounding.

    Going through the Gram matrix is several times faster than a QR decomposition.
    """
    exact = tall.astype(np.float64)
    squares, axes = np.linalg.eigh(exact.T @ exact)
    real = np.flatnonzero(squares > 1e-11 * squares.max(initial=0))[::-1]
    return axes[:, real].astype(np.float32), np.sqrt(squares[real]).astype(np.float32)
