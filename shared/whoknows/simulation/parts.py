"""What all parts of a simulated labeler share: strict settings, drawn amounts, and opinions."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag, model_validator

from whoknows.learning.arrays import Bools, Floats, Ints

Share = Annotated[float, Field(ge=0, le=1, strict=True)]
Kind = Literal["logistic", "mixture", "svm", "tree", "neighbours"]
"""The classifiers that a labeler may think with."""


class Part(BaseModel):
    """One table of a crowd file."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Uniform(Part):
    low: Share
    high: Share

    @model_validator(mode="after")
    def _rises(self) -> "Uniform":
        if self.low > self.high:
            raise ValueError("low is above high")
        return self


class Gaussian(Part):
    mean: Share
    sd: Share


def _distribution(value: object) -> str:
    """Which of the three was meant, so that a mistake is reported against that one."""
    if isinstance(value, dict | Part):
        return "uniform" if {"low", "high"} & dict(value).keys() else "gaussian"
    return "fixed"


Amount = Annotated[
    Annotated[Share, Tag("fixed")]
    | Annotated[Uniform, Tag("uniform")]
    | Annotated[Gaussian, Tag("gaussian")],
    Discriminator(_distribution),
]
"""A share that is the same for every labeler of a profile, or drawn for each."""


def draw(amount: Amount, rng: np.random.Generator) -> float:
    match amount:
        case Uniform():
            return rng.uniform(amount.low, amount.high)
        case Gaussian():
            return float(np.clip(rng.normal(amount.mean, amount.sd), 0, 1))
    return amount


@dataclass(frozen=True)
class Opinions:
    """What one labeler thinks of each item of the pool."""

    label: Ints
    proba: Floats

    @property
    def confidence(self) -> Floats:
        return self.proba[np.arange(len(self.label)), self.label]

    def relabelled(self, where: Bools, label: Ints) -> "Opinions":
        """With other labels on some items, each held as firmly as the one that it replaces."""
        rows = np.flatnonzero(where)
        old, new, proba = self.label[rows], label[rows], self.proba.copy()
        proba[rows, old], proba[rows, new] = self.proba[rows, new], self.proba[rows, old]
        return Opinions(np.where(where, label, self.label), proba)

    def held(self, where: Bools, confidence: Floats | float) -> "Opinions":
        """With another confidence on some items. The other classes share what is left."""
        n_items, n_classes = self.proba.shape
        own = np.broadcast_to(confidence, n_items)[:, None]
        chosen = np.arange(n_classes) == self.label[:, None]
        proba = np.where(chosen, own, (1 - own) / (n_classes - 1))
        return replace(self, proba=np.where(where[:, None], proba, self.proba))

    def others(self, rng: np.random.Generator) -> Ints:
        """For each item, a random class that is not its label."""
        n_items, n_classes = self.proba.shape
        others: Ints = (self.label + rng.integers(1, n_classes, n_items)) % n_classes
        return others
