"""Texts as hashed terms: words, pairs of words, and the runs of letters inside words.

A word is spelled out once, however often it occurs, which is what makes a block fast.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import Final

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from whoknows.features.hashing import Hashes, hash_strings, mix

# Chosen on banking77, weather and cebab. Longer runs cost time and add nothing.
LONGEST_RUN: Final = 4
PART_WEIGHT: Final = 0.5  # Of a pair or a run, against a whole word's 1.


class _Spacing(dict[int, str]):
    """A table for `str.translate` that makes a word of each sign, emoji and wide character."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        alone = unicodedata.category(char)[0] in "PS" or unicodedata.east_asian_width(char) == "W"
        self[code] = f" {char} " if alone else char
        return self[code]


_SPACING: Final = _Spacing()


@dataclass(frozen=True)
class Terms:
    """`phrases @ spelling` is the weight of each term in each text.

    A phrase is a word or a pair. The entries of a row are ordered by its own content alone, so
    sums over it are rounded the same in any block.
    """

    phrases: csr_array
    spelling: csr_array
    hashes: Hashes
    """Of each column of `spelling`."""


def words_of(text: str) -> list[str]:
    return unicodedata.normalize("NFKC", text).casefold().translate(_SPACING).split()


def find_terms(texts: Sequence[str]) -> Terms:
    split = [words_of(text) for text in texts]
    numbering: defaultdict[str, int] = defaultdict(count().__next__)
    words = np.fromiter(map(numbering.__getitem__, chain.from_iterable(split)), np.intp)
    rows = np.repeat(np.arange(len(texts)), list(map(len, split)))
    word_hashes = hash_strings(numbering)

    adjacent = rows[1:] == rows[:-1]
    pair_hashes = (mix(word_hashes)[words[:-1]] + word_hashes[words[1:]])[adjacent]
    phrase_hashes, phrase_of = np.unique(np.r_[word_hashes, pair_hashes], return_inverse=True)
    word_phrases, pair_phrases = np.split(phrase_of, [len(word_hashes)])
    phrases = _counts(
        np.r_[rows, rows[1:][adjacent]],
        np.r_[word_phrases[words], pair_phrases],
        (len(texts), len(phrase_hashes)),
    )
    phrases.data = 1 + np.log(phrases.data)

    run_words, run_hashes = _runs(list(numbering))
    hashes, term_of = np.unique(np.r_[phrase_hashes, run_hashes], return_inverse=True)
    spelling = _counts(
        np.r_[np.arange(len(phrase_hashes)), word_phrases[run_words]],
        term_of,
        (len(phrase_hashes), len(hashes)),
    )
    weights = np.full(len(hashes), PART_WEIGHT, np.float32)
    weights[term_of[word_phrases]] = 1
    spelling.data = weights[spelling.indices]
    return Terms(phrases, spelling, hashes)


def _runs(words: list[str]) -> tuple[NDArray[np.intp], Hashes]:
    """The word and the hash of each run of letters. A space marks a word's two ends."""
    padded = "".join(f" {word} " for word in words).encode("utf-32-le", "surrogatepass")
    codes = np.frombuffer(padded, "<u4").astype(np.uint64)
    lengths = np.fromiter(map(len, words), np.intp)
    owners = np.repeat(np.arange(len(words)), lengths + 2)
    # The runs of a lone character would only repeat it, and crowd Chinese pairs out.
    spelled = lengths[owners] > 1
    codes, owners = codes[spelled], owners[spelled]
    found_in, found = [], []
    hashes = mix(codes)
    for length in range(2, LONGEST_RUN + 1):
        hashes = mix(hashes[:-1] + codes[length - 1 :])
        starts = owners[: len(hashes)]
        inside = starts == owners[length - 1 :]
        found_in.append(starts[inside])
        found.append(hashes[inside])
    return np.concatenate(found_in), np.concatenate(found)


def _counts(rows: NDArray[np.intp], columns: NDArray[np.intp], shape: tuple[int, int]) -> csr_array:
    return csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=shape)
