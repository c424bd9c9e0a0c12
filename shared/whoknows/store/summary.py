"""The figures that a plan leaves behind, and a project's status as operators see it."""

from datetime import UTC, datetime

from pydantic import BaseModel, TypeAdapter

from whoknows.schemas.common import Interval
from whoknows.schemas.projects import ProjectStatus, TrendPoint
from whoknows.store import metrics
from whoknows.store.connection import Project, from_millionths
from whoknows.store.projects import Head

TREND = TypeAdapter(list[TrendPoint])
# Five sweeps, which is also time enough for a worker to start.
SILENT_SECONDS = 10


class Summary(BaseModel):
    answers: int = 0
    settled: int = 0
    in_review: int = 0
    checks: int = 0
    """Audit queries that wait in queues."""
    cheapest: float = 0
    """The lowest price among the labelers who can be asked."""
    trained_on: int = 0
    class_counts: dict[int, int] = {}
    flagged: list[int] = []
    accuracy: Interval | None = None
    model_accuracy: Interval | None = None
    answers_needed: int | None = None
    answers_needed_with_model: int | None = None
    space: str = ""
    """The feature space's version: a hash of its bytes."""
    space_recipe: str = ""
    fitted_on: int = 0


def of(head: Head) -> Summary:
    return Summary.model_validate_json(head.fields.get("summary", "{}"))


def read_trend(project: Project) -> list[TrendPoint]:
    return TREND.validate_json(project.redis.get(project.key("trend")) or "[]")


def moment(milliseconds: int) -> datetime:
    return datetime.fromtimestamp(milliseconds / 1000, UTC)


def _needs_worker(project: Project, head: Head) -> bool:
    """A new project may have been made while the first worker was still starting."""
    return (
        head.pending > 0
        and head.now - head.counts.created_at > 1000 * SILENT_SECONDS
        and metrics.seconds_since_sweep(project.store) > SILENT_SECONDS
    )


def status(project: Project, head: Head) -> ProjectStatus:
    counts, settings, summary = head.counts, head.settings, of(head)
    items = counts.items - counts.removed
    still_open = max(items - summary.settled - summary.in_review, 0)
    class_counts = dict.fromkeys(head.classes.names, 0)
    for index, count in summary.class_counts.items():
        class_counts[head.classes.name(index) or ""] += count
    finished = items > 0 and not (still_open or summary.checks or head.pending)
    spent = from_millionths(counts.spent)
    spent_out = settings.budget is not None and round(spent + summary.cheapest, 6) > settings.budget
    enough = counts.sure + counts.given >= (settings.required_sure or float("inf"))
    return ProjectStatus(
        id=project.id,
        name=head.config.name,
        created_at=moment(counts.created_at),
        strategy=head.config.strategy,
        classes=head.classes.names,
        descriptions=head.classes.descriptions,
        guidelines=head.config.guidelines,
        settings=settings,
        columns=head.shape.columns,
        paused=head.config.paused,
        done=finished or spent_out or enough,
        items=items,
        open=still_open,
        settled=summary.settled,
        in_review=summary.in_review,
        given=counts.given,
        trained_on=summary.trained_on,
        class_counts=class_counts,
        members=counts.members,
        leases=head.leases,
        answers=counts.answers,
        sure_answers=counts.sure,
        guesses=counts.guesses,
        dont_know=counts.dont_know,
        accepted=counts.accepted,
        rejected=counts.rejected,
        skips=counts.skips,
        spent=spent,
        pending=head.pending,
        needs_worker=_needs_worker(project, head),
        errors=head.errors,
        import_error=head.fields.get("import_error") or None,
        accuracy=summary.accuracy,
        model_accuracy=summary.model_accuracy,
        answers_needed=summary.answers_needed,
        answers_needed_with_model=summary.answers_needed_with_model,
    )
