"""A project's records, in the frames that a backup is made of."""

from typing import Annotated, Final, Literal

from msgspec import Meta, Struct

from whoknows.domain import tokens
from whoknows.domain.members import MemberRole, Qualified
from whoknows.errors import InvalidInput

ROWS: Final = 1000
"""The most rows in one frame."""

_FEW = Meta(max_length=ROWS)
Count = Annotated[int, Meta(ge=0, lt=2**53)]
ValueName = Literal[
    "known", "closed", "labels", "details", "review", "model", "space", "trend", "seen"
]
TableName = Literal[
    "classes", "invites", "imports", "joins", "participants", "webhooks", "messages"
]


class _Frame(Struct, frozen=True, array_like=True):
    pass


class ProjectFrame(_Frame, frozen=True, tag="project"):
    id: Annotated[str, Meta(pattern=rf"\A{tokens.PROJECT_ID}\Z")]
    fields: Annotated[dict[str, str], _FEW]
    """Its configuration and its counts."""


class MemberRow(Struct, frozen=True):
    id: str
    name: str
    role: MemberRole
    price: Count
    digest: str
    paused: bool
    paused_for_flag: bool
    trusted: bool = False
    quota: Count = 0
    more_digests: str = ""
    participant: str = ""
    assignment: str = ""
    terms: str = ""
    visits: str = ""
    earlier: Count = 0
    qualification: Qualified = ""


class MembersFrame(_Frame, frozen=True, tag="members"):
    rows: Annotated[list[MemberRow], _FEW]


class ItemsFrame(_Frame, frozen=True, tag="items"):
    rows: Annotated[list[bytes], _FEW]


class EventsFrame(_Frame, frozen=True, tag="events"):
    rows: Annotated[list[bytes], _FEW]


class QueriesFrame(_Frame, frozen=True, tag="queries"):
    """What the log does not say of queries: labeler, item, turn, whether it was skipped,
    purpose, reasons, when it was leased, and price."""

    rows: Annotated[list[tuple[Count, Count, Count, Count, Count, str, Count, Count]], _FEW]


class TableFrame(_Frame, frozen=True, tag="table"):
    rows: Annotated[list[tuple[str, bytes]], _FEW]
    name: TableName


class AuditFrame(_Frame, frozen=True, tag="audit"):
    rows: Annotated[list[tuple[str, bytes]], _FEW]


class ValueFrame(_Frame, frozen=True, tag="piece"):
    """The next part of a large value."""

    name: ValueName
    data: bytes


class PredictionsFrame(_Frame, frozen=True, tag="predictions"):
    """The next part of one model's predictions."""

    model: Count
    data: bytes


class ImageFrame(_Frame, frozen=True, tag="image"):
    data: bytes
    thumbnail: bytes


class EndFrame(_Frame, frozen=True, tag="end"):
    pass


Frame = (
    ProjectFrame
    | MembersFrame
    | ItemsFrame
    | EventsFrame
    | QueriesFrame
    | TableFrame
    | AuditFrame
    | ValueFrame
    | PredictionsFrame
    | ImageFrame
)


def damaged(cause: object) -> InvalidInput:
    return InvalidInput(f"the backup is damaged ({cause!s:.200}); nothing was restored")
