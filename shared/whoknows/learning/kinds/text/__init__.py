"""Free text. Learning is told only that one was written, by the label 0."""

from typing import ClassVar, Self

from whoknows.domain.questions import Code, Text
from whoknows.learning.kinds.base import Codebook, Kind, Offer


class TextKind(Kind):
    has_consensus: ClassVar[bool] = False

    def __init__(self) -> None:
        self.classes, self.n_classes = [], 1

    @classmethod
    def of(cls, question: Text, codebook: Codebook) -> Self:
        return cls()

    @staticmethod
    def label_of(code: Code, offer: Offer, codebook: Codebook) -> int:
        return 0
