"""A project's members, their tokens, and each labeler's B+ and B−."""

import logging
import re
from collections.abc import Sequence
from functools import cached_property
from time import monotonic, sleep

import msgspec
from msgspec import Struct
from redis.exceptions import ResponseError

from whoknows.domain import limits
from whoknows.domain.invites import Terms
from whoknows.domain.members import MemberRole, Qualified
from whoknows.errors import NotFound
from whoknows.store.connection import CHUNK, ProjectStore, as_text, chunks
from whoknows.store.scripts import refusal

log = logging.getLogger(__name__)

# Under the 30 s at which clients and proxies commonly give up.
REWRITE_PATIENCE = 20


class Visit(Struct, frozen=True):
    """What a labeler did under one invite."""

    answers: int
    spent: int


parse_terms = msgspec.json.Decoder(Terms).decode
parse_visits = msgspec.json.Decoder(dict[str, Visit], strict=False).decode


class MemberRecord(Struct, frozen=True, dict=True):
    index: int
    id: str
    name: str
    role: MemberRole
    price: int
    digest: str
    """Empty for a member who has no token: it was revoked, or the answers were imported."""
    trusted: bool = False
    quota: int = 0
    """For one who only checks the labels, how many items it is to check."""
    paused: bool = False
    paused_for_flag: bool = False
    """It was once paused for being flagged, so an operator who resumes it has the last word."""
    excluded: bool = False
    sure: int = 0
    guesses: int = 0
    dont_know: int = 0
    spent: int = 0
    more_digests: str = ""
    """Of the tokens that a participant got by joining again."""
    participant: str = ""
    assignment: str = ""
    """MTurk's id for its work, which a bonus must name."""
    terms: str = ""
    visits: str = ""
    """By invite. That of its present invite is out of date."""
    earlier: int = 0
    """Its answers under other invites than the present one."""
    qualification: Qualified = ""

    @cached_property
    def agreed(self) -> Terms:
        return parse_terms(self.terms or "{}")

    @property
    def spent_by_invite(self) -> dict[str, int]:
        spent = {id: visit.spent for id, visit in parse_visits(self.visits or "{}").items()}
        if present := self.agreed.invite:
            spent[present] += self.spent - sum(spent.values())
        return spent

    @property
    def at_cap(self) -> bool:
        cap = self.agreed.max_answers
        return cap is not None and self.answers - self.earlier >= cap

    @property
    def answers(self) -> int:
        return self.sure + self.guesses + self.dont_know

    @property
    def admitted(self) -> bool:
        """Whether it can ask for work, and its answers count."""
        barred = self.excluded or self.at_cap
        return self.role == "labeler" and bool(self.digest) and not barred

    @property
    def working(self) -> bool:
        return self.admitted and not self.paused


def id_for(name: str) -> str:
    """The name itself, so that exports are readable, but for what cannot stand in a URL's path."""
    return re.sub(r"/|^\.+$", "-", name)


def index_of(project: ProjectStore, id: str) -> int | None:
    index = project.redis.hget(project.key("members"), id)
    return None if index is None else int(index)


def add(
    project: ProjectStore,
    name: str,
    role: MemberRole,
    price: int,
    digest: str,
    *,
    trusted: bool = False,
    quota: int = 0,
) -> int:
    """Returns its index."""
    member = {"id": id_for(name), "name": name, "role": role, "price": str(price), "digest": digest}
    terms = {"trusted": trusted, "quota": quota}
    return int(project.run("add_member", **member, **terms, limit=limits.LABELERS))


def read(project: ProjectStore, indices: Sequence[int]) -> list[MemberRecord]:
    records = []
    for part in chunks(indices):
        pipeline = project.redis.pipeline(transaction=False)
        for index in part:
            pipeline.hgetall(project.key("member", index))
        for index, found in zip(part, pipeline.execute(), strict=True):
            if not found:
                raise refusal("no_project")
            fields = {name.decode(): value.decode() for name, value in found.items()}
            records.append(msgspec.convert({**fields, "index": index}, MemberRecord, strict=False))
    return records


def find(project: ProjectStore, id: str) -> MemberRecord:
    if (index := index_of(project, id)) is None:
        raise NotFound(f"there is no labeler {id!r:.80}")
    return read(project, [index])[0]


def authenticate(project: ProjectStore, digest: str) -> MemberRecord:
    index = project.redis.hget(project.key("tokens"), digest)
    if index is None:
        raise refusal("bad_token")
    return read(project, [int(index)])[0]


def change(project: ProjectStore, member: MemberRecord, **fields: str | int) -> None:
    project.run("change_member", index=member.index, fields=as_text(fields))


def qualify(project: ProjectStore, member: MemberRecord, passed: bool) -> None:
    project.run("qualify", index=member.index, passed=passed)


def answered(project: ProjectStore, member: MemberRecord) -> list[int]:
    """The items of its B+ and its B−, oldest first."""
    scored = project.redis.zscan_iter(project.key("knows", member.index), count=CHUNK)
    return [int(item) for item, _ in sorted(dict(scored).items(), key=lambda pair: abs(pair[1]))]


def knowledge_base(
    project: ProjectStore, member: MemberRecord, start: int, limit: int
) -> tuple[list[int], list[int]]:
    """One page of its B+ and of its B−, oldest first."""
    key, page = project.key("knows", member.index), {"start": start, "num": limit}
    plus = project.redis.zrangebyscore(key, 0, "+inf", **page)
    minus = project.redis.zrevrangebyscore(key, 0, "-inf", **page)
    return list(map(int, plus)), list(map(int, minus))


def was_sure(
    project: ProjectStore, member: MemberRecord, items: Sequence[int]
) -> list[bool | None]:
    """For each item, whether it is in B+ or in B−. None where it is in neither."""
    key = project.key("knows", member.index)
    scores = (score for part in chunks(items) for score in project.redis.zmscore(key, part))
    return [score > 0 if score else None for score in scores]


def purge_former_names(project: ProjectStore) -> None:
    """Redis's append-only file keeps every former value until it is written anew."""
    server, deadline = project.store.servers.primary(project.key()), monotonic() + REWRITE_PATIENCE
    while True:
        try:
            server.bgrewriteaof()
            return
        except ResponseError as error:
            # One that began earlier still holds the name. Hosted servers forbid the command.
            if "in progress" not in str(error) or monotonic() > deadline:
                log.warning("an erased name stays on Redis's disk until BGREWRITEAOF: %s", error)
                return
        sleep(0.1)
