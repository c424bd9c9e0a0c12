"""Texts or images through a pretrained model. The space holds its name, not its weights."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Final, NamedTuple, Self

import numpy as np

from whoknows.domain.encoder import AUTO, NO_ENCODER
from whoknows.domain.items import Item
from whoknows.errors import InvalidInput
from whoknows.features.encoders import ImageEncoder, TextEncoder, load_encoder
from whoknows.features.fields import Fields, Read, fit_fields, has_fields, whole_text
from whoknows.features.hub import PINS
from whoknows.features.space import (
    LoadImage,
    Matrix,
    Readable,
    check_array,
    check_factor,
    fit_scale,
)
from whoknows.features.text import DIMS, TextSpace, fit_words

# Words and meaning have half each of the columns that words have alone, so a plan costs the same,
# and half each of the squared length. On weather, cebab, stance and banking77, all 640 columns
# were within half a point of that, and weights of 3 to 4 either way within one and a half.
HALF: Final = DIMS // 2
WEIGHT: Final = 0.5**0.5


class Encoded(NamedTuple):
    """What a model made of some items."""

    reads: Readable
    encoder: str
    probe: Matrix
    rows: Matrix
    """An item's row has a vector for each of its texts, end to end, and then zeros."""


@dataclass(frozen=True, eq=False)
class PretrainedSpace:
    """The model's vectors, centred and scaled: some models use only a narrow cone."""

    reads: Readable
    encoder: str
    probe: Matrix
    """The model's vector of a fixed input. It tells when a name has come to mean another model."""
    mean: Matrix
    gain: float

    def __post_init__(self) -> None:
        check_array(self.mean, np.float32, self.mean.size)
        check_array(self.probe, np.float32, self.mean.size)
        check_factor(self.gain)

    @property
    def dims(self) -> int:
        return self.mean.size

    def using(self, encoder: str | None) -> Self:
        """The same space, with the model in the place that the user names, or a default one."""
        if encoder and encoder not in (AUTO, NO_ENCODER):
            return replace(self, encoder=encoder)
        if self.encoder not in PINS:
            raise InvalidInput(
                f"this model needs a pretrained encoder; if you trust it, pass "
                f"encoder={self.encoder!r}, or the folder that holds your copy"
            )
        return self

    def transform(self, items: Sequence[Item], load_image: LoadImage | None = None) -> Matrix:
        return self.project(items, self._model().encode(items, load_image))

    def project(self, items: Sequence[Item], encoded: Matrix) -> Matrix:
        """`transform`, given the model's vectors of the items."""
        each = _each(encoded, self.mean.size)
        counts = np.maximum(each.any(axis=2).sum(axis=1, keepdims=True, dtype=np.float32), 1)
        return self._scaled(each.sum(axis=1) / counts)

    def _scaled(self, vectors: Matrix) -> Matrix:
        return (vectors - self.mean) * np.float32(self.gain)

    def _model(self) -> TextEncoder | ImageEncoder:
        model = load_encoder(self.encoder, self.reads)
        if self.reads == "text" and not is_same_model(model.probe, self.probe):
            model = load_encoder(self.encoder, self.reads, first_release=True)
        require_same_model(self.encoder, model.probe, self.probe)
        return model


@dataclass(frozen=True, eq=False)
class JointSpace(PretrainedSpace):
    """A text's words, then its meaning. A model alone misses what hangs on one word."""

    axes: Matrix
    """The directions in which the model's vectors of this pool differ most."""
    words: TextSpace
    fields: Fields | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_array(self.axes, np.float32, self.mean.size, min(HALF, self.mean.size))

    @property
    def width(self) -> int:
        """Of one text's vector."""
        return int(self.words.dims + self.axes.shape[1])

    @property
    def dims(self) -> int:
        return self.fields.dims(self.width) if self.fields else self.width

    def project(self, items: Sequence[Item], encoded: Matrix) -> Matrix:
        if self.fields:
            return self.fields.arrange(items, self.reader(encoded), self.width)
        return self._joined(list(map(whole_text, items)), super().project(items, encoded))

    def reader(self, encoded: Matrix) -> Read:
        each = _each(encoded, self.mean.size)
        return lambda texts, rows, places: self._joined(texts, self._scaled(each[rows, places]))

    def _joined(self, texts: list[str], scaled: Matrix) -> Matrix:
        return np.hstack([self.words.read(texts), scaled @ self.axes]) * np.float32(WEIGHT)


def _each(encoded: Matrix, width: int) -> Matrix:
    """By item, and then by text."""
    return encoded.reshape(len(encoded), encoded.shape[1] // width, width)


def is_same_model(probe: Matrix, other: Matrix) -> bool:
    return probe.shape == other.shape and bool(probe @ other >= 0.999)


def require_same_model(encoder: str, probe: Matrix, other: Matrix) -> None:
    if not is_same_model(probe, other):
        raise InvalidInput(
            f"the encoder {encoder!r} is not the model that these features were made "
            "with; put that model in its place"
        )


def fit_pretrained(sample: Sequence[Item], encoded: Encoded, seed: int) -> PretrainedSpace:
    reads, encoder, probe, rows = encoded
    if (rows := rows.reshape(-1, probe.size)).any():
        rows = rows[rows.any(axis=1)]
    mean, gain = fit_scale(rows)
    if reads == "image":
        return PretrainedSpace(reads, encoder, probe, mean, gain)
    centred = (rows - mean).astype(np.float64)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :HALF].astype(np.float32)
    gain = fit_scale(rows @ axes)[1]
    space = JointSpace(reads, encoder, probe, mean, gain, axes, fit_words(sample, seed, HALF))
    if has_fields(sample):
        fields = fit_fields(sample, space.reader(encoded.rows), space.width, seed)
        return replace(space, fields=fields)
    return space
