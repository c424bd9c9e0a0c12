"""The report on a crowd and its labels, and the map of who knows what."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from whoknows.domain.progress import Interval
from whoknows.domain.questions import LABEL, Value
from whoknows.schemas.common import StateName
from whoknows.schemas.questions import Kind


class Computed(BaseModel):
    """What a worker worked out at some moment, about one question."""

    question: str = LABEL
    kind: Kind = "choice"
    computed_at: datetime | None = Field(default=None, description="Null before the first time.")
    stale: bool = Field(default=False, description="The project has changed since. Ask again.")


class Area(BaseModel):
    """A part of the pool whose items are alike."""

    name: str = Field(description="Its typical class or words.", examples=["card: lost, stolen"])
    share: float = Field(description="Of the pool's items.")


class AreaRecord(BaseModel):
    """How one labeler did in one area."""

    area: int = Field(description="Its position in `areas`.")
    name: str
    answers: int
    score: float = Field(description="The share of those answers that were sure and right.")


class Confusion(BaseModel):
    """One cell of a confusion matrix."""

    truth: str = Field(description="The known label, or else the consensus without this answer.")
    label: str
    count: int


class LabelerReport(BaseModel):
    id: str
    name: str
    answers: int
    sure_answers: int
    guesses: int
    dont_know: int
    dont_know_rate: float = Field(description="The share of answers that are not sure.")
    accuracy: Interval | None = Field(
        description="Of its sure answers, against known labels and the consensus without them. "
        "`sample` is how many checks against the truth that evidence is worth. "
        "Null where nothing can check them."
    )
    known_accuracy: Interval | None = Field(description="Against known labels alone.")
    guess_accuracy: Interval | None = Field(description="As `accuracy`, of its guesses.")
    agreement: float | None = Field(description="With others' sure answers on the same items.")
    seconds: float | None = Field(description="The median time from lease to answer.")
    flagged: bool = Field(description="It is no better than chance, or does not try.")
    trusted: bool = Field(default=False, description="Its sure answers are taken as the truth.")
    excluded: bool = Field(default=False, description="Its answers count in no other figure.")
    confusion: list[Confusion] = Field(
        description="The largest cells, of sure answers to a choice."
    )
    strong: list[AreaRecord] = Field(description="Where it does clearly better than elsewhere.")
    weak: list[AreaRecord]
    traits: dict[str, float] = Field(
        default={},
        description="Estimates. Of a multi: `misses`, the share of true classes left out, "
        "and `extras`, its wrong ticks on an item. Of a rating: `bias` and `noise` in points, and "
        "`scale`, by which it stretches differences.",
    )


class Pair(BaseModel):
    """Two labelers, on the items of which both were sure."""

    first: str
    second: str
    items: int
    agreement: float
    kappa: float | None = Field(
        description="Cohen's, of a choice. Null where both used only one class."
    )


class Suspect(BaseModel):
    """A label from people or from a file that may be wrong."""

    item: str
    label: Value
    known: bool = Field(description="It was imported with the item.")
    doubt: float = Field(description="The chance that it is wrong.")
    alternative: Value | None = Field(description="The likeliest other value, if one stands out.")
    answers: int


class Report(Computed):
    answers: int = Field(default=0, description="Those that count: not undone, not excluded.")
    agreement: float | None = Field(default=None, description="Of two sure answers on one item.")
    alpha: float | None = Field(default=None, description="Krippendorff's, of sure answers.")
    metric: Literal["nominal", "masi", "interval"] | None = Field(
        default=None, description="The distance that `alpha` uses. A text has none."
    )
    tolerance: float | None = Field(
        default=None, description="Within this a rating is right, and two ratings agree."
    )
    labelers: list[LabelerReport] = Field(default=[], description="Those who have answered.")
    pairs: list[Pair] = Field(default=[], description="Those that share the most items.")
    suspects: list[Suspect] = Field(default=[], description="The most doubtful first.")
    areas: list[Area] = []


class MapArea(Area):
    x: float
    y: float
    known: float = Field(description="The mean of `known` over its points.")


class LabelerMap(BaseModel):
    """One labeler's layer of the map."""

    id: str
    b_plus: list[int] = Field(description="The positions of the points of which it was sure.")
    b_minus: list[int] = Field(description="The positions of those of which it was not.")
    knows: list[float] = Field(description="For each point, P(it knows this item).")


class KnowledgeMap(Computed):
    """A sample of the pool in two dimensions, as columns with an entry for each point.

    It has no points where the items have nothing that the learner can read.
    """

    items: int = Field(default=0, description="In the whole pool.")
    classes: list[str] = Field(
        default=[], description="A multi is shown by its first class, and a rating by its band."
    )
    areas: list[MapArea] = []
    item: list[str] = Field(default=[], description="Item ids.")
    x: list[float] = Field(default=[], description="From 0 to 1, on the same scale as `y`.")
    y: list[float] = []
    area: list[int] = Field(default=[], description="Positions in `areas`.")
    label: list[int | None] = Field(default=[], description="Positions in `classes`.")
    state: list[StateName] = []
    answers: list[int] = Field(default=[], description="How many answers the item has.")
    known: list[float] = Field(
        default=[], description="The chance that anybody knows it: the best labeler's P(knows)."
    )
    labeler: LabelerMap | None = Field(default=None, description="Only with `?labeler=ID`.")
