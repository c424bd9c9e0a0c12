"""A report and a map as they are worked out and stored: labelers and classes go by index."""

from msgspec import Struct

from whoknows.learning.plan import Estimate

Stated = int | list[int] | float
"""A class, several classes, or a rating."""


class AreaSummary(Struct, frozen=True, array_like=True):
    labels: list[int]
    """The one or two classes that most of its sure answers and known labels name, if any do."""
    words: list[str]
    share: float


class AreaScore(Struct, frozen=True, array_like=True):
    """One labeler in one area."""

    area: int
    answers: int
    score: float


class LabelerProfile(Struct, frozen=True, array_like=True):
    labeler: int
    sure: int
    guesses: int
    dont_know: int
    accuracy: Estimate | None
    known_accuracy: Estimate | None
    guess_accuracy: Estimate | None
    agreement: float | None
    seconds: float | None
    flagged: bool
    confusion: list[tuple[int, int, int]]
    """The true class, the label given, and how often."""
    strong: list[AreaScore]
    weak: list[AreaScore]
    traits: dict[str, float] = {}

    @property
    def answers(self) -> int:
        return self.sure + self.guesses + self.dont_know


class PairAgreement(Struct, frozen=True, array_like=True):
    first: int
    second: int
    items: int
    agreement: float
    kappa: float | None


class LabelIssue(Struct, frozen=True, array_like=True):
    item: int
    label: Stated
    known: bool
    doubt: float
    alternative: Stated | None
    answers: int


class Findings(Struct, frozen=True):
    answers: int
    agreement: float | None
    alpha: float | None
    profiles: list[LabelerProfile]
    pairs: list[PairAgreement]
    suspects: list[LabelIssue]
    areas: list[AreaSummary]
    metric: str | None = "nominal"
    bands: list[str] = []
    """The names of the coarse classes that follow the question's own."""


class Areas(Struct, frozen=True):
    """The landmarks: items whose area is fixed for as long as the feature space is."""

    items: list[int] = []
    area: list[int] = []
    patch: list[int] = []
    """Each area is cut into patches, whose centres tell the area of any other item."""
    words: list[list[str]] = []
    """For each area, what sets it apart."""


class Projection(Struct, frozen=True):
    """The landmarks' places on the map."""

    items: list[int] = []
    x: list[float] = []
    y: list[float] = []


class Caption(Struct, frozen=True, array_like=True):
    """Where an area's name goes on the map."""

    x: float
    y: float
    known: float


class MapPoints(Struct, frozen=True):
    """The map's points, as columns."""

    items: list[int] = []
    x: list[float] = []
    y: list[float] = []
    area: list[int] = []
    label: list[int] = []
    state: list[int] = []
    answers: list[int] = []
    known: list[float] = []
    places: list[Caption] = []
    layered: list[int] = []
    """The labelers who have a layer, in the order of those."""
    bands: list[str] = []
