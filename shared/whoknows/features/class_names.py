"""The classes' names and descriptions, as points among a project's texts."""

import logging
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Final

import numpy as np

from whoknows.errors import InvalidInput
from whoknows.features.fields import TEXT, as_item, field_names
from whoknows.features.space import FeatureSpace, Matrix

log = logging.getLogger(__name__)

JOINTS: Final = re.compile(r"[_-]+|(?<=[a-z])(?=[A-Z])")  # Of card_lost, card-lost and cardLost.


def class_vectors(
    space: FeatureSpace | None, names: Sequence[str], descriptions: Sequence[str] = ()
) -> Matrix | None:
    """A row for each class, as if its name and description were an item. Do not write to it.

    None where the items are not texts, or the space's model cannot be loaded on this machine.
    """
    if space is None or space.reads != "text":
        return None
    described = zip(names, descriptions or [""] * len(names), strict=True)
    texts = (": ".join(filter(None, [JOINTS.sub(" ", name), about])) for name, about in described)
    return _transform(space, tuple(texts))


@lru_cache(maxsize=64)  # Every plan asks again.
def _transform(space: FeatureSpace, texts: tuple[str, ...]) -> Matrix | None:
    names = field_names(space) or [TEXT]
    try:
        return np.asarray(
            space.transform([as_item(text, dict.fromkeys(names, text)) for text in texts])
        )
    except InvalidInput as error:
        log.warning("the classes' names are not used: %s", error)
        return None
