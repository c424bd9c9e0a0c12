"""Which space suits a pool, what it is fitted on, and when it is fitted again."""

from collections.abc import Sequence
from typing import Final

import numpy as np
from numpy.typing import NDArray

from whoknows.errors import InvalidInput
from whoknows.features.space import FeatureSpace, LoadImage, Matrix, thin
from whoknows.features.table import fit_table
from whoknows.features.text import fit_text
from whoknows.items import Item

SAMPLE: Final = 10_000  # More texts than this no longer raise accuracy on banking77.
BLOCK: Final = 8_192


def sample_indices(n_items: int, seed: int) -> NDArray[np.intp]:
    """The items of a pool to fit on, in ascending order."""
    return thin(n_items, SAMPLE, seed)


def needs_refit(fitted_on: int, n_items: int) -> bool:
    """Whether a pool has outgrown the space that was fitted when it held `fitted_on` items.

    The sizes at which this is true grow geometrically, so all refits together cost a fixed
    multiple of the last. The steps are finer while a refit takes only seconds.
    """
    growth = 1.05 if fitted_on < 2 * SAMPLE else 1.5
    return n_items > fitted_on and n_items >= growth * fitted_on


def fit_space(
    sample: Sequence[Item],
    *,
    seed: int,
    encoder: str | None = None,
    load_image: LoadImage | None = None,
) -> FeatureSpace:
    """Fit to the items' features where they have any, else to their text, else to their images."""
    if not sample:
        raise InvalidInput("there are no items to make features from; import some first")
    if sample[0].features:
        return fit_table(sample, seed)
    return fit_text(sample, seed)


def vectorize(
    items: Sequence[Item],
    *,
    seed: int,
    encoder: str | None = None,
    load_image: LoadImage | None = None,
) -> Matrix:
    """The vectors that a worker makes of the same pool with the same seed."""
    sample = [items[index] for index in sample_indices(len(items), seed)]
    space = fit_space(sample, seed=seed, encoder=encoder, load_image=load_image)
    rows = np.empty((len(items), space.dims), np.float32)
    for start in range(0, len(items), BLOCK):
        rows[start : start + BLOCK] = space.transform(items[start : start + BLOCK], load_image)
    return rows
