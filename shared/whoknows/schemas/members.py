"""Labelers, reviewers and managers."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator

from whoknows.domain import limits
from whoknows.domain.invites import Platform
from whoknows.domain.members import Flag, MemberRole, Role
from whoknows.domain.names import Name
from whoknows.schemas.common import Body, DoubtKind
from whoknows.schemas.questions import ShownQuestion

Price = Annotated[float, Field(ge=0, le=10_000, description="Of one answer.")]
Quota = Annotated[int | None, Field(description="For a check, how many items it has.")]


class NewMember(Body):
    name: Name = Field(examples=["night-shift"])
    role: Role = "labeler"
    price: Price = 1
    trusted: bool = Field(
        default=False, description="Its sure answers are the truth, and some of its items checks."
    )

    @model_validator(mode="after")
    def _only_labelers_are_trusted(self) -> Self:
        if self.trusted and self.role != "labeler":
            raise ValueError("trusted: it is for labelers; others' decisions are final anyway")
        return self


class NewCheck(Body):
    count: int = Field(
        default=100, ge=1, le=limits.CHECK, strict=True, description="How many random items."
    )


class MemberToken(BaseModel):
    id: str
    token: str = Field(description="Shown only now: the service keeps just its hash.")


class MemberChange(Body):
    """What is left out stays as it is."""

    price: Price | None = None
    paused: bool | None = None
    excluded: bool | None = Field(default=None, description="Set its answers aside, and pause it.")


class Member(BaseModel):
    id: str
    name: str
    role: MemberRole
    price: float
    trusted: bool
    quota: Quota
    paused: bool
    excluded: bool
    flagged: bool
    flag: Flag | None = Field(
        default=None, description="Why: no better than chance, too fast, or it never knows."
    )
    qualification: Literal["passed", "failed"] | None = None
    has_token: bool
    answers: int
    sure_answers: int = Field(description="The size of its B+.")
    guesses: int
    dont_know: int
    spent: float
    predictions: int = Field(default=0, description="A model has these, and no answers.")


class KnowledgeBase(BaseModel):
    """One page of a labeler's B+ and B−, as item ids, oldest first."""

    b_plus: list[str]
    b_minus: list[str]
    next: int | None = Field(description="Pass it as `start` to go on.")


class Me(BaseModel):
    """All that a member may know of itself and its project."""

    id: str
    name: str
    role: Role
    quota: Quota
    answers: int
    sure_answers: int
    project: str
    project_name: str
    version: str = Field(default="", description="It changes with the classes and the guidelines.")
    guidelines: str
    markdown: bool = Field(default=True, description="Whether the items' fields are Markdown.")
    questions: list[ShownQuestion] = []
    classes: list[str] = Field(description="Of the project's only question.")
    descriptions: dict[str, str]
    columns: list[str]
    doubt: DoubtKind
    practice: int = Field(description="How many items `GET /v1/practice` has.")
    platform: Platform | None = None
    max_answers: int | None = Field(default=None, description="The cap of its invite.")
    earlier_answers: int = Field(default=0, description="Under other invites, so not in that cap.")
