"""Which space suits a pool, what it is fitted on, and when it is fitted again."""

import logging
from collections.abc import Sequence
from typing import Final

import numpy as np
from numpy.typing import NDArray

from whoknows.domain.encoder import AUTO
from whoknows.domain.items import Item
from whoknows.errors import InvalidInput
from whoknows.features.defaults import JUDGED, wanted_encoder, why_unavailable, why_unsuited
from whoknows.features.encoders import load_encoder
from whoknows.features.images import fit_images
from whoknows.features.pretrained import Encoded, fit_pretrained
from whoknows.features.space import FeatureSpace, Field, LoadImage, Matrix, thin
from whoknows.features.table import fit_table, rows_at_once
from whoknows.features.text import fit_text

log = logging.getLogger(__name__)

SAMPLE: Final = 10_000  # More than the fits of texts and wide tables have time to read.
SCALE_SAMPLE: Final = 256  # Enough where only a mean and a spread are fitted.
BLOCK: Final = 8_192


def sample_indices(n_items: int, seed: int, width: int = 0) -> NDArray[np.intp]:
    """The items of a pool to fit on, in ascending order. `width` counts a table's columns."""
    return thin(n_items, min(SAMPLE, rows_at_once(width)), seed)


def needs_refit(fitted_on: int, n_items: int, space: FeatureSpace | None = None) -> bool:
    """Whether a pool has outgrown the space that was fitted when it held `fitted_on` items.

    The sizes at which this is true grow geometrically, so all refits together cost a fixed
    multiple of the last. The steps are finer while a refit takes only seconds. Given the
    `space`, one that is slow to apply and gains little from a refit waits for the pool to double.
    """
    growth = 1.1 if fitted_on < 2 * SAMPLE else 1.5
    if space is not None and space.reads == "image":
        growth = 2
    return n_items > fitted_on and n_items >= growth * fitted_on


def fit_space(
    sample: Sequence[Item], *, seed: int, load_image: LoadImage | None = None
) -> FeatureSpace:
    """The built-in space for the items' features, or else their text, or else their images."""
    if (reads := _reads(sample)) == "features":
        return fit_table(sample, seed)
    if reads == "text":
        return fit_text(sample, seed)
    return fit_images([sample[row] for row in thin(len(sample), SCALE_SAMPLE, seed)], load_image)


def featurize(
    items: Sequence[Item],
    *,
    seed: int,
    encoder: str | None = None,
    load_image: LoadImage | None = None,
) -> tuple[FeatureSpace, Matrix]:
    """The space and the vectors that workers make of the same pool with the same settings."""
    chosen = sample_indices(len(items), seed, len(items[0].features or ()) if items else 0)
    sample, space = [items[index] for index in chosen], None
    if encoded := _encode(items, seed, encoder, load_image):
        space = fit_pretrained(sample, encoded._replace(rows=encoded.rows[chosen]), seed)
    used = space or fit_space(sample, seed=seed, load_image=load_image)
    rows = np.empty((len(items), used.dims), np.float32)
    for block in (slice(start, start + BLOCK) for start in range(0, len(items), BLOCK)):
        if space and encoded:
            rows[block] = space.project(items[block], encoded.rows[block])
        else:
            rows[block] = used.transform(items[block], load_image)
    return used, rows


def vectorize(
    items: Sequence[Item],
    *,
    seed: int,
    encoder: str | None = None,
    load_image: LoadImage | None = None,
) -> Matrix:
    """The vectors of `featurize`."""
    return featurize(items, seed=seed, encoder=encoder, load_image=load_image)[1]


def _reads(items: Sequence[Item]) -> Field:
    if not items:
        raise InvalidInput("there are no items to make features from; import some first")
    if items[0].features:
        return "features"
    has_text = items[0].text is not None or items[0].fields
    return "text" if has_text or items[0].image is None else "image"


def _encode(
    items: Sequence[Item], seed: int, setting: str | None, load_image: LoadImage | None
) -> Encoded | None:
    reads = _reads(items)
    if reads == "features" or (name := wanted_encoder(setting, reads)) is None:
        return None
    if setting == AUTO:
        few = [items[row] for row in thin(len(items), JUDGED, seed)]
        if reason := why_unavailable(name, reads) or why_unsuited(name, reads, few):
            log.warning("using the built-in features alone, as %s", reason)
            return None
    model = load_encoder(name, reads)
    return Encoded(reads, name, model.probe, model.encode(items, load_image))
