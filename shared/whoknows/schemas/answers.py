"""Answers, as labelers give them and as operators read them."""

from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel, Field, StrictBool, model_validator

from whoknows.domain import limits
from whoknows.domain.names import Name
from whoknows.domain.questions import Value
from whoknows.schemas.common import Body, Share
from whoknows.schemas.questions import AnyValue

# Probabilities that were rounded to two decimals may be off by this much in sum.
ROUNDING = 0.02


class _Doubting(Body):
    confidence: Share | None = Field(default=None, description="That the value is right.")
    probabilities: dict[Name, Share] | None = Field(
        default=None, max_length=limits.CLASSES, description="By class of a choice. They sum to 1."
    )

    @model_validator(mode="after")
    def _sum_to_one(self) -> Self:
        if self.probabilities is not None:
            total = sum(self.probabilities.values())
            if abs(total - 1) > ROUNDING:
                raise ValueError(f"probabilities: they sum to {total:.3g}, not to 1")
        return self


class Response(_Doubting):
    """To one question: sure, a guess (a value, not sure), or "I don't know" (null, not sure)."""

    value: AnyValue = None
    sure: StrictBool


class Answer(_Doubting):
    """`answers` has a response to each question. With one question, `label` and `sure` do too."""

    answers: dict[Name, Response] | None = Field(default=None, max_length=limits.QUESTIONS)
    label: AnyValue = Field(default=None, examples=["billing"])
    sure: StrictBool | None = None
    comment: str | None = Field(default=None, max_length=limits.ANSWER_LENGTH)
    broken: StrictBool = Field(
        default=False, description="The item is at fault, and goes to review. It needs no response."
    )
    difficulty: Share | None = Field(default=None, description="0 is trivial, 1 impossible.")
    harder_than: str | None = Field(
        default=None, description="An earlier query of yours, which was easier than this one."
    )
    easier_than: str | None = Field(default=None, description="The reverse of `harder_than`.")
    version: str | None = Field(
        default=None,
        pattern=r"^[0-9]{1,12}\.[0-9]{1,12}$",
        description="From `GET /v1/me`. A class's name then means what it meant there.",
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.answers is not None:
            for name in ("label", "sure", "confidence", "probabilities"):
                if getattr(self, name) is not None:
                    raise ValueError(f"{name}: with `answers`, each response has its own")
        elif self.sure is None and (self.label is not None or not self.broken):
            raise ValueError(
                f"sure: it is missing{'; give that, or answers' * (self.label is None)}"
            )
        if self.sure and self.label is None:
            raise ValueError("label: a sure answer needs a label")
        if self.harder_than is not None and self.easier_than is not None:
            raise ValueError("harder_than: give this or easier_than, not both")
        return self


class Why(BaseModel):
    """The factors by which a plan chose this item for this labeler."""

    informativeness: float
    knows: float
    reliability: float


class ResponseRecord(BaseModel):
    value: Value | None
    sure: bool
    confidence: float | None = None
    probabilities: dict[str, float] | None = None


class AnswerRecord(BaseModel):
    ordinal: int
    item: str
    labeler: str
    label: str | None = Field(description="Where the project's one question is a choice.")
    answers: dict[str, ResponseRecord] = Field(default={}, description="Otherwise, by question.")
    sure: bool = Field(description="Of every required question.")
    comment: str | None = None
    broken: bool = False
    verdict: Literal["accepted", "rejected"] | None
    votes_for: int | None
    votes_against: int | None
    confidence: float | None
    probabilities: dict[str, float] | None
    difficulty: float | None
    harder_than: str | None = Field(description="The item that this one was compared with.")
    easier_than: str | None
    seconds: float | None
    answered_at: datetime
    purpose: str = Field(description="Why the item went to this labeler.")
    why: Why | None
    over_budget: bool
    excluded: bool = Field(description="Its labeler is excluded, or its item removed.")
    undone: bool


class AnswerPage(BaseModel):
    answers: list[AnswerRecord]
    next: int | None = Field(description="Pass it as `start` to go on.")
