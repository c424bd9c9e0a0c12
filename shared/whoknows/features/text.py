"""Text in any script, with no download: tf-idf reduced by latent semantic analysis."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from whoknows.features.hashing import Hashes, directions, mix
from whoknows.features.space import Field, LoadImage, Matrix, check_array, thin, unit_rows
from whoknows.features.terms import find_terms
from whoknows.items import Item

DIMS = 256
VOCABULARY = 12_000
BUCKETS = 2_048
FIT_CHARS = 600_000
BLOCK_CHARS = 500_000
LENGTH = 4.0
UNSEEN = 0.3
ITER = 2
WHITEN = 0.0
IDF = 1.0


@dataclass(frozen=True, eq=False)
class TextSpace:
    """A text is the sum of its terms' vectors, brought to a fixed length."""

    reads: ClassVar[Field] = "text"

    vocabulary: Hashes
    """The hashes of the terms that were learned, in order."""
    codes: NDArray[np.int8]
    steps: Matrix
    """A term's vector is its codes times its step, which is a quarter of the size of floats."""
    unseen: float
    """The length of any other term's vector, whose direction comes from its hash."""

    def __post_init__(self) -> None:
        size = self.vocabulary.size
        check_array(self.vocabulary, np.uint64, size)
        check_array(self.codes, np.int8, size, DIMS)
        check_array(self.steps, np.float32, size, 1)

    @property
    def dims(self) -> int:
        return DIMS

    def transform(self, items: Sequence[Item], load_image: LoadImage | None = None) -> Matrix:
        texts = [item.text or "" for item in items]
        rows = np.empty((len(texts), DIMS), np.float32)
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
        buckets = directions(mix(np.arange(BUCKETS, dtype=np.uint64)), DIMS) * self.unseen
        return np.concatenate([buckets, self.codes * self.steps], dtype=np.float32)


def fit_text(sample: Sequence[Item], seed: int) -> TextSpace:
    texts = [(item.text or "")[:2000] for item in sample]
    keep = len(texts) * FIT_CHARS // max(1, sum(map(len, texts)))
    texts = [texts[row] for row in thin(len(texts), keep, seed)]
    terms = find_terms(texts)
    weights = terms.phrases @ terms.spelling
    frequency = np.bincount(weights.indices, minlength=len(terms.hashes))
    idf = (1 + np.log((1 + len(texts)) / (1 + frequency))).astype(np.float32) ** IDF
    weights.data *= idf[weights.indices]
    lengths = np.sqrt(weights.power(2).sum(axis=1))
    weights.data /= np.repeat(lengths, np.diff(weights.indptr))
    kept = np.sort(np.argsort(-frequency, kind="stable")[:VOCABULARY])
    vectors = _topics(weights[:, kept], seed) * idf[kept, None]
    steps = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-12) / 127
    return TextSpace(
        vocabulary=terms.hashes[kept],
        codes=np.rint(vectors / steps).astype(np.int8),
        steps=steps,
        unseen=UNSEEN * float(1 + np.log(1 + len(texts))) ** IDF,
    )


def _topics(weights: csr_array, seed: int) -> Matrix:
    """The leading right singular vectors, by subspace iteration (Halko et al. 2011)."""
    rng = np.random.default_rng(seed % 2**64)
    basis = rng.standard_normal((weights.shape[1], DIMS + 32), np.float32)
    for _ in range(ITER):
        basis = _orthonormal(weights.T @ (weights @ basis))
    _, turn = np.linalg.eigh((lambda y: y.T @ y)(weights @ basis))
    basis = basis @ turn[:, ::-1][:, :DIMS]
    if WHITEN:
        s = np.linalg.norm(weights @ basis, axis=0)
        basis *= (s / np.median(s)) ** -WHITEN
    topics = np.zeros((weights.shape[1], DIMS), np.float32)
    topics[:, : basis.shape[1]] = basis
    return topics


def _orthonormal(basis: Matrix) -> Matrix:
    wide = basis.astype(np.float64)
    values, turn = np.linalg.eigh(wide.T @ wide)
    real = values > 1e-9 * values.max(initial=0)
    return np.asarray(basis @ (turn[:, real] / np.sqrt(values[real])).astype(np.float32))
