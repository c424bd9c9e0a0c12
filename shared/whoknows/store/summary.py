"""The figures that a plan leaves behind.

Release 0.1.0 stored an `accuracy` that the crowd itself had judged, and an `answers_needed` by
another rule. No field here has those names in those places, so they are never read.
"""

from datetime import datetime
from os.path import commonprefix

from pydantic import BaseModel, TypeAdapter

from whoknows.domain.members import Flag
from whoknows.domain.progress import ClassAccuracy, ForecastStep, Interval
from whoknows.domain.state import Staffing
from whoknows.store.connection import ProjectStore
from whoknows.store.projects import ProjectState


class Check(BaseModel):
    """What trusted labelers' answers on random items show."""

    overall: Interval
    classes: dict[int, ClassAccuracy]


class Expectation(BaseModel):
    """What the model believes."""

    accuracy: float | None = None
    answers_needed: int | None = None
    forecast: list[ForecastStep] = []


class QuestionFigures(BaseModel):
    open: int = 0
    settled: int = 0
    class_counts: dict[int, int] = {}
    """Of its settled items, by a class's lasting index or a rating's code."""
    check: Check | None = None
    expected_accuracy: float | None = None


class Finish(BaseModel):
    """The last plan that left nothing open."""

    ordinal: int
    basis: str
    team: str
    """A digest of who took part."""


class Summary(BaseModel):
    basis: str = ""
    """A digest of the items, the classes and the settings that the plan was made for."""
    answers: int = 0
    settled: int = 0
    in_review: int = 0
    unknown: int = 0
    staffing: Staffing = "nobody"
    cheapest: float = 0
    """The lowest price among the labelers who can be asked."""
    trained_on: int = 0
    questions: list[QuestionFigures] = []
    class_counts: dict[int, int] = {}
    """Only a plan of format 1 left these, in place of `questions`."""
    flagged: list[int] = []
    conduct: dict[int, Flag] = {}
    """Why, for those who are flagged for something other than their accuracy."""
    check: Check | None = None
    """Of the weakest question."""
    falls_short: bool = False
    """Whether `target_accuracy` is set and unproved."""
    expected: Expectation = Expectation()
    finish: Finish | None = None
    space: str = ""
    """The feature space's version: a hash of its bytes."""
    space_recipe: str = ""
    fitted_on: int = 0

    @property
    def flags(self) -> dict[int, Flag]:
        return {labeler: self.conduct.get(labeler, "chance") for labeler in self.flagged}

    @property
    def grounds(self) -> tuple[object, ...]:
        """What the next plan takes over from this one, and could not work out again."""
        return self.basis, self.space, self.space_recipe, self.flagged

    @property
    def checked_accuracy(self) -> Interval | None:
        return self.check.overall if self.check else None


class Point(BaseModel):
    """One of the trend's."""

    at: datetime
    answers: int
    settled: int
    checked_accuracy: Interval | None = None
    expected_accuracy: float | None = None


TREND = TypeAdapter(list[Point])


def of(state: ProjectState) -> Summary:
    return Summary.model_validate_json(state.fields.get("summary", "{}"))


def trend_edit(project: ProjectStore, trend: list[Point]) -> tuple[int, bytes]:
    """From which byte on the stored trend must change, and to what. That is seldom much."""
    stored = project.redis.get(project.key("trend")) or b""
    wanted = TREND.dump_json(trend).ljust(len(stored))
    same = len(commonprefix([stored, wanted]))  # noqa: RUF071
    return same, wanted[same:]


def read_trend(project: ProjectStore) -> list[Point]:
    return TREND.validate_json(project.redis.get(project.key("trend")) or "[]")
