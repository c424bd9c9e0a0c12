"""The pay report, and the files by which a platform pays bonuses."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import chain

from whoknows import formats
from whoknows.app import reports
from whoknows.app.exports import Export, as_file
from whoknows.domain.events import Answered, Undone
from whoknows.domain.units import from_millionths
from whoknows.errors import InvalidInput, NotFound
from whoknows.formats import WRITERS, Column, Table
from whoknows.learning.snapshot import Purpose
from whoknows.schemas.pay import Earnings, PayReport
from whoknows.store import events, invites, labels, members, pool, summary
from whoknows.store.connection import ProjectStore
from whoknows.store.projects import ProjectState

BONUS_FORMATS = ("prolific", "mturk")
FORMATS = [*WRITERS, *BONUS_FORMATS]
# Longer than this on one item is a break. It is half of the default lease.
LONGEST_SECONDS = 300
COLUMNS = [
    *(Column(name, "text") for name in ("labeler", "platform")),
    Column("answers", "integer"),
    *(Column(name, "number") for name in ("seconds", "amount", "hourly_rate")),
    *(Column(name, "integer") for name in ("gold_answers", "gold_right")),
    Column("accuracy", "number"),
    *(Column(name, "text") for name in ("flag", "qualification")),
    Column("excluded", "boolean"),
]


@dataclass
class _Work:
    answers: int = 0
    seconds: float = 0
    spent: int = 0
    gold: int = 0
    right: int = 0


def report(project: ProjectStore, state: ProjectState) -> PayReport:
    work, flags = _work(project, state), summary.of(state).flags
    profiles = reports.read_report(project, state, state.questions.first_with_consensus).labelers
    accuracy = {profile.id: profile.accuracy.value for profile in profiles if profile.accuracy}
    rows = []
    for member in members.read(project, range(state.counts.members)):
        if member.index in work or member.terms:
            done = work[member.index]
            amount = from_millionths(done.spent)
            earned = Earnings(
                labeler=member.id,
                platform=member.agreed.platform,
                answers=done.answers,
                seconds=round(done.seconds, 3),
                amount=amount,
                hourly_rate=round(3600 * amount / done.seconds, 2) if done.seconds else None,
                gold_answers=done.gold,
                gold_right=done.right,
                accuracy=accuracy.get(member.id),
                flag=flags.get(member.index),
                qualification=member.qualification or None,
                excluded=member.excluded,
            )
            rows.append(earned)
    return PayReport(spent=from_millionths(sum(w.spent for w in work.values())), labelers=rows)


def _work(project: ProjectStore, state: ProjectState) -> defaultdict[int, _Work]:
    """From the log, so that every figure is of one instant. An undone answer still took time."""
    _, is_gold = labels.unpack_known(pool.read_known(project, 0, state.counts.items))
    truth, questions = (
        labels.given_at(project, state, is_gold.nonzero()[0].tolist()),
        state.questions,
    )
    work: defaultdict[int, _Work] = defaultdict(_Work)
    standing: dict[int, tuple[int, bool, bool]] = {}
    for event in chain.from_iterable(events.read(project, 0, state.counts.position)):
        if isinstance(event, Answered) and event.purpose != Purpose.IMPORTED:
            gold = event.item in truth
            right = gold and questions.are_right(event.codes(len(questions)), truth[event.item])
            sign, standing[event.ordinal] = 1, (event.price, gold, right)
            work[event.labeler].seconds += min(event.seconds or 0, LONGEST_SECONDS)
        elif isinstance(event, Undone) and event.ordinal in standing:
            sign = -1
        else:
            continue
        done, (price, gold, right) = work[event.labeler], standing[event.ordinal]
        done.answers, done.spent = done.answers + sign, done.spent + sign * price
        done.gold, done.right = done.gold + sign * gold, done.right + sign * right
    return work


def export(
    project: ProjectStore, state: ProjectState, format: str, invite: str | None, *, excel: bool
) -> Export:
    if format in BONUS_FORMATS:
        lines = _bonuses(project, state, format, invite).encode()
        return as_file(project, state, f"{format}-bonuses", "csv", iter([lines]))
    if format not in WRITERS:
        raise InvalidInput(f"format: {format!r:.40} is not one of json, {', '.join(FORMATS)}")
    rows = [[getattr(row, c.name) for c in COLUMNS] for row in report(project, state).labelers]
    chunks = formats.write(format, Table(COLUMNS, [rows]))
    return as_file(project, state, "pay", format, chunks, excel=excel)


def _bonuses(project: ProjectStore, state: ProjectState, platform: str, invite: str | None) -> str:
    """Prolific's bulk bonus, or the arguments of MTurk's SendBonus. No cell needs quoting."""
    ids = {*invites.joins(project), *(each.id for each in invites.read_all(project).values())}
    if invite is not None and invite not in ids:
        raise NotFound(f"there is no invite {invite!r:.80}")
    lines = ["WorkerId,AssignmentId,BonusAmount,Reason"] if platform == "mturk" else []
    for member in members.read(project, range(state.counts.members)):
        spent = member.spent if invite is None else member.spent_by_invite.get(invite, 0)
        cents = (spent + 5_000) // 10_000
        if cents > 0 and member.participant and member.agreed.platform == platform:
            amount = f"{cents / 100:.2f}"
            mturk = member.participant, member.assignment, amount, "Thank you for your answers"
            lines.append(",".join(mturk if platform == "mturk" else (member.participant, amount)))
    return "".join(f"{line}\n" for line in lines)
