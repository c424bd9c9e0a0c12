"""Questions: as a project is given them, as labelers see them, and how far each has come."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, StrictInt, model_validator

from whoknows.domain import limits
from whoknows.domain.classes import Class, identity
from whoknows.domain.names import Name
from whoknows.domain.progress import ClassAccuracy, Interval
from whoknows.domain.questions import AnyQuestion, Choice, Multi, Questions, Rating, Text, Value
from whoknows.domain.questions.rating import usual_tolerance
from whoknows.schemas.common import Body, SourceName, StateName, validated

Kind = Literal["choice", "multi", "rating", "text"]
Description = Annotated[str, Field(max_length=limits.DESCRIPTION_LENGTH)]
ScaleEnd = Annotated[StrictInt, Field(ge=-limits.SCALE_END, le=limits.SCALE_END)]
AnyValue = Annotated[
    Any, Field(description="A class, a list of classes, a whole number, a text, or null.")
]

# For each kind, what it must be given, and what else it may be.
_TAKES: dict[Kind, tuple[set[str], set[str]]] = {
    "choice": ({"classes"}, {"descriptions", "compares"}),
    "multi": ({"classes"}, {"descriptions"}),
    "rating": ({"scale"}, {"tolerance"}),
    "text": (set(), set()),
}


def _distinct(classes: list[str]) -> list[str]:
    listed: dict[str, str] = {}
    for name in classes:
        if (twin := listed.get(identity(name))) is not None:
            spelling = "" if twin == name else f", once as {name!r}"
            raise ValueError(f"{twin!r} is listed twice{spelling}")
        listed[identity(name)] = name
    return classes


ClassNames = Annotated[
    list[Name], Field(min_length=2, max_length=limits.CLASSES), AfterValidator(_distinct)
]


class NewQuestion(Body):
    name: Name = Field(examples=["topic"])
    kind: Kind
    description: Description = Field(default="", description="What labelers are asked.")
    required: bool | None = Field(
        default=None, description="By default all are, but for a text beside other kinds."
    )
    classes: ClassNames | None = Field(default=None, examples=[["billing", "bug", "other"]])
    descriptions: dict[Name, Description] = Field(default={}, description="By class name.")
    compares: tuple[Name, Name] | None = Field(
        default=None,
        description="For a preference, two fields. The first class says that the first of them is "
        "the better, and the second class the second.",
    )
    scale: tuple[ScaleEnd, ScaleEnd] | None = None
    tolerance: float | None = Field(
        default=None,
        ge=0.5,
        description="A rating counts as right within this of the truth. By default an eighth of "
        "the scale.",
    )

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        needed, allowed = _TAKES[self.kind]
        given = {name for name, value in self if value} - {
            "name",
            "kind",
            "description",
            "required",
        }
        if missing := needed - given:
            raise ValueError(f"a {self.kind} needs `{min(missing)}`")
        if extra := given - needed - allowed:
            raise ValueError(f"a {self.kind} has no `{min(extra)}`")
        if self.scale and self.scale[0] >= self.scale[1]:
            raise ValueError("scale: give its low end and then its high end")
        if self.compares and self.compares[0] == self.compares[1]:
            raise ValueError("compares: name two different fields")
        if unknown := self.descriptions.keys() - set(self.classes or ()):
            raise ValueError(f"descriptions: {min(unknown)!r} is not one of the classes")
        return self

    def build(self, required: bool) -> AnyQuestion:
        """`required` holds where the question does not say."""
        shared: dict[str, Any] = {"name": self.name, "description": self.description}
        shared["required"] = required if self.required is None else self.required
        entries = [Class(name, self.descriptions.get(name, "")) for name in self.classes or ()]
        if self.scale:
            tolerance = self.tolerance or usual_tolerance(*self.scale)
            return Rating(**shared, scale=self.scale, tolerance=tolerance)
        if self.kind == "choice":
            return Choice(**shared, entries=entries, compares=self.compares)
        return Multi(**shared, entries=entries) if entries else Text(**shared)


def build_all(questions: Sequence[NewQuestion]) -> list[AnyQuestion]:
    only_texts = all(question.kind == "text" for question in questions)
    return [q.build(required=only_texts or q.kind != "text") for q in questions]


def stated_questions(bodies: Sequence[Mapping[str, Any]] | None) -> Questions | None:
    """From plain values, shaped as in the request that makes a project."""
    if not bodies:
        return None
    new = [validated(NewQuestion, dict(body), f"questions[{n}]") for n, body in enumerate(bodies)]
    (questions := Questions(build_all(new))).check()
    return questions


class ShownQuestion(BaseModel):
    name: str
    kind: Kind
    description: str = ""
    required: bool = True
    classes: list[str] = []
    descriptions: dict[str, str] = {}
    compares: tuple[str, str] | None = Field(
        default=None, description="The fields for which the first two classes stand."
    )
    scale: tuple[int, int] | None = None
    tolerance: float | None = None

    @classmethod
    def of(cls, question: AnyQuestion, **more: Any) -> Self:
        own = {name: getattr(question, name, None) for name in ShownQuestion.model_fields}
        classes = {"classes": question.classes.names, "descriptions": question.classes.descriptions}
        return cls.model_validate(own | classes | more)


class QuestionStatus(ShownQuestion):
    """As of the last plan."""

    open: int = Field(default=0, description="Items on which it still needs answers.")
    settled: int = 0
    class_counts: dict[str, int] = Field(
        default={}, description="Its settled items by class. A rating's by the nearest number."
    )
    accuracy: Interval | None = Field(
        default=None,
        description="By a trusted labeler's check. A multi is right where every class is, and a "
        "rating within its tolerance.",
    )
    class_accuracy: dict[str, ClassAccuracy] = {}
    expected_accuracy: float | None = Field(default=None, description="It is no measurement.")


class QuestionLabel(BaseModel):
    """What is believed of one item, on one question."""

    value: Value | None = Field(default=None, description="A rating's need not be whole.")
    confidence: float | None = Field(default=None, description="That the value is right.")
    probabilities: dict[str, float] | None = Field(default=None, description="By class.")
    error: float | None = Field(default=None, description="A rating's standard error.")
    source: SourceName = ""
    state: StateName = "open"
