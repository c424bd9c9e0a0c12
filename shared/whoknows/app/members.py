"""Managing a project's members, and what each may know of itself."""

from collections.abc import Sequence

from whoknows.app import results, review
from whoknows.app.access import ProjectAccess
from whoknows.app.items import shown
from whoknows.app.status import settings_of
from whoknows.domain import tokens
from whoknows.domain.units import from_millionths, to_millionths
from whoknows.errors import Conflict, InvalidInput
from whoknows.schemas.members import KnowledgeBase, Me, Member, MemberChange, MemberToken, NewMember
from whoknows.schemas.queries import PracticeItem
from whoknows.schemas.questions import ShownQuestion
from whoknows.store import events, members, pool, summary
from whoknows.store.connection import ProjectStore


def add(project: ProjectStore, new: NewMember, quota: int = 0) -> MemberToken:
    token, price = tokens.new_token(project.id), to_millionths(new.price)
    digest = tokens.digest(token)
    index = members.add(
        project, new.name, new.role, price, digest, trusted=new.trusted, quota=quota
    )
    return MemberToken(id=members.read(project, [index])[0].id, token=token)


def start_check(access: ProjectAccess, count: int) -> MemberToken:
    """Add a trusted labeler whose queries are this many random items."""
    counts = access.state.counts
    if not access.state.questions.have_consensus:
        raise Conflict("the project asks only for texts, which have no accuracy to check")
    if counts.items == counts.removed:
        raise Conflict("there are no labels to check yet: import items first")
    return add(access.project, NewMember(name="check", price=0, trusted=True), quota=count)


def ensure_labeler(project: ProjectStore, name: str) -> int:
    """The index of the labeler of this name, who is added without a token if there is none."""
    new = NewMember(name=name)
    return members.add(project, new.name, new.role, to_millionths(new.price), digest="")


def describe(access: ProjectAccess, indices: Sequence[int]) -> list[Member]:
    flags, models = summary.of(access.state).flags, access.state.models
    return [
        Member(
            id=member.id,
            name=member.name,
            role=member.role,
            price=from_millionths(member.price),
            trusted=member.trusted,
            quota=member.quota or None,
            paused=member.paused,
            excluded=member.excluded,
            flagged=member.index in flags,
            flag=flags.get(member.index),
            qualification=member.qualification or None,
            has_token=bool(member.digest),
            answers=member.answers,
            sure_answers=member.sure,
            guesses=member.guesses,
            dont_know=member.dont_know,
            spent=from_millionths(member.spent),
            predictions=models[member.index].predictions if member.index in models else 0,
        )
        for member in members.read(access.project, indices)
    ]


def change(access: ProjectAccess, id: str, wanted: MemberChange) -> Member:
    project, member = access.project, access.labeler(id)
    if member.role == "model" and (wanted.price or wanted.paused):
        raise InvalidInput("a model is never asked, so it has no price or pause; exclude it")
    if wanted.price and member.quota:
        raise InvalidInput("price: a check costs nothing")
    if wanted.price is not None:
        members.change(project, member, price=to_millionths(wanted.price))
    if wanted.paused is not None:
        members.change(project, member, paused=int(wanted.paused))
    if wanted.excluded is not None:
        review.exclude(project, member, wanted.excluded)
    return describe(access, [member.index])[0]


def rotate_token(access: ProjectAccess, id: str) -> MemberToken:
    member, token = access.labeler(id), tokens.new_token(access.project.id)
    if member.role == "model":
        raise Conflict(f"{id!r:.80} is a model, which has no token; add a labeler instead")
    members.change(access.project, member, digest=tokens.digest(token))
    return MemberToken(id=member.id, token=token)


def revoke_token(access: ProjectAccess, id: str) -> None:
    members.change(access.project, access.labeler(id), digest="")


def erase_name(access: ProjectAccess, id: str) -> Member:
    """The log knows members only by index, so this is the last trace of who it was."""
    member, nameless = access.labeler(id), f"erased-{tokens.digest(tokens.new_secret())[:8]}"
    members.change(
        access.project, member, id=nameless, name=nameless, participant="", assignment=""
    )
    members.purge_former_names(access.project)
    return describe(access, [member.index])[0]


def knowledge_base(
    access: ProjectAccess, id: str, start: int, limit: int, question: str | None
) -> KnowledgeBase:
    project, member, questions = access.project, access.labeler(id), access.state.questions
    if question is None:
        plus, minus = members.knowledge_base(project, member, start, limit)
    else:
        at, pairs = (
            questions.place(question),
            [(member.index, item) for item in members.answered(project, member)],
        )
        answers = events.standing_answers(project, pairs).values()
        sure = {answer.item: answer.responses(len(questions))[at].sure for answer in answers}
        plus, minus = (
            [i for i in sure if sure[i] == side][start:][:limit] for side in (True, False)
        )
    return KnowledgeBase(
        b_plus=pool.read_ids(access.project, plus),
        b_minus=pool.read_ids(access.project, minus),
        next=start + limit if limit in (len(plus), len(minus)) else None,
    )


def me(access: ProjectAccess) -> Me:
    project, state, member = access
    assert member is not None
    assert member.role != "model"
    settings = settings_of(state)
    return Me(
        id=member.id,
        name=member.name,
        role=member.role,
        quota=member.quota or None,
        answers=member.answers,
        sure_answers=member.sure,
        project=project.id,
        project_name=state.config.name,
        version=state.labeling_version,
        guidelines=state.config.guidelines,
        markdown=settings.markdown,
        questions=[ShownQuestion.of(question) for question in state.questions],
        classes=state.classes.names,
        descriptions=state.classes.descriptions,
        columns=state.item_schema.columns,
        doubt=settings.doubt,
        practice=len(_practice_items(access)),
        platform=member.agreed.platform,
        max_answers=member.agreed.max_answers,
        earlier_answers=member.earlier,
    )


def practice(access: ProjectAccess) -> list[PracticeItem]:
    project, state, _ = access
    return [
        PracticeItem(item=shown(item), **results.decided(state.questions, item.label))
        for item in pool.read(project, _practice_items(access))
        if item.label is not None
    ]


def _practice_items(access: ProjectAccess) -> list[int]:
    """A check is blind, and practice would show it the labels of items that it may draw."""
    return [] if access.member and access.member.quota else access.state.practice
