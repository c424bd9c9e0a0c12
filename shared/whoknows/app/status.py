"""A project's status, as operators see it."""

from collections import Counter
from hashlib import sha256

import msgspec

from whoknows.app import feature_status
from whoknows.domain import stopping
from whoknows.domain.progress import ClassAccuracy, TrendPoint
from whoknows.domain.questions import AnyQuestion
from whoknows.domain.state import Situation, decide
from whoknows.domain.units import from_millionths, moment
from whoknows.learning.settings import LearningSettings
from whoknows.schemas.projects import ProjectSettings, ProjectStatus
from whoknows.schemas.questions import QuestionStatus
from whoknows.store import metrics, projects, summary
from whoknows.store.connection import ProjectStore, Store
from whoknows.store.projects import ProjectState
from whoknows.store.summary import QuestionFigures, Summary

# Five sweeps, which is also time enough for a worker to start.
SILENT_SECONDS = 10


def settings_of(state: ProjectState) -> ProjectSettings:
    return ProjectSettings.model_validate(state.config.settings)


def basis_of(state: ProjectState) -> str:
    """A digest of what learning starts from, answers and decisions apart."""
    settings = settings_of(state).model_dump(include={*LearningSettings.model_fields, "encoder"})
    items = state.counts.items, state.counts.edits
    classes = [question.classes.current for question in state.questions]
    basis = items, *classes, state.config.strategy, settings
    predicted = [state.models] if state.models else []
    return sha256(msgspec.json.encode((*basis, *predicted))).hexdigest()[:16]


def read(project: ProjectStore) -> ProjectStatus:
    return of(project, projects.read(project))


def read_all(store: Store) -> list[ProjectStatus]:
    """Oldest first."""
    found = (of(project, state) for project, state in projects.read_all(store))
    return sorted(found, key=lambda status: status.created_at)


def trend(project: ProjectStore) -> list[TrendPoint]:
    points = summary.read_trend(project)
    return [TrendPoint(**dict(point), accuracy=point.checked_accuracy) for point in points]


def situation(state: ProjectState, settings: ProjectSettings, planned: Summary) -> Situation:
    counts = state.counts
    items, spent = counts.items - counts.removed, from_millionths(counts.spent)
    return Situation(
        items=items,
        open=max(items - planned.settled - planned.in_review - planned.unknown, 0),
        in_review=planned.in_review,
        unknown=planned.unknown,
        changed=state.plan_due and planned.basis != basis_of(state),
        paused=state.config.paused,
        staffing=planned.staffing,
        budget_spent=not stopping.affords(settings.budget, spent, planned.cheapest),
        has_enough=stopping.has_enough(settings.required_sure, counts.sure_labels),
        unproved_target=settings.target_accuracy if planned.falls_short else None,
        accuracy=planned.checked_accuracy,
        can_be_checked=state.questions.have_consensus,
    )


def of(project: ProjectStore, state: ProjectState) -> ProjectStatus:
    counts, settings, planned = state.counts, settings_of(state), summary.of(state)
    now = situation(state, settings, planned)
    stage = decide(now)
    questions = list(map(_question, state.questions, _figures(state, planned, now.open)))
    # A project's own classes are those of its only question.
    only = questions[0] if state.classes.names else None
    nothing_to_ask = now.items > 0 and not (now.open or state.pending)
    return ProjectStatus(
        id=project.id,
        name=state.config.name,
        created_at=moment(counts.created_at),
        strategy=state.config.strategy,
        questions=questions,
        classes=state.classes.names,
        descriptions=state.classes.descriptions,
        guidelines=state.config.guidelines,
        version=state.labeling_version,
        settings=settings,
        columns=state.item_schema.columns,
        fields=state.item_schema.fields,
        paused=state.config.paused,
        state=stage.state,
        next_step=stage.next_step,
        done=nothing_to_ask or now.budget_spent or now.has_enough,
        items=now.items,
        open=now.open,
        settled=planned.settled,
        in_review=planned.in_review,
        unknown=planned.unknown,
        given=counts.given,
        trained_on=planned.trained_on,
        class_counts=only.class_counts if only else {},
        members=counts.members - len(state.models),
        predictions=sum(model.predictions for model in state.models.values()),
        leases=state.leases,
        answers=counts.answers,
        sure_answers=counts.sure,
        guesses=counts.guesses,
        dont_know=counts.dont_know,
        accepted=counts.accepted,
        rejected=counts.rejected,
        skips=counts.skips,
        spent=from_millionths(counts.spent),
        features=feature_status.of(state),
        pending=state.pending,
        needs_worker=_needs_worker(project, state),
        errors=state.errors,
        webhook_errors=state.webhook_errors,
        import_error=state.fields.get("import_error") or None,
        public_url=project.store.settings.public_url,
        accuracy=planned.checked_accuracy,
        class_accuracy=only.class_accuracy if only else {},
        expected_accuracy=planned.expected.accuracy,
        answers_needed=planned.expected.answers_needed,
        forecast=planned.expected.forecast,
    )


def _figures(state: ProjectState, planned: Summary, n_open: int) -> list[QuestionFigures]:
    """Before the first plan of this format, the project's figures stand for each question's."""
    overall = QuestionFigures(
        open=n_open,
        settled=planned.settled,
        class_counts=planned.class_counts,
        check=planned.check,
        expected_accuracy=planned.expected.accuracy,
    )
    return planned.questions or [overall] * len(state.questions)


def _question(question: AnyQuestion, figures: QuestionFigures) -> QuestionStatus:
    classes, checked = question.classes, figures.check.classes if figures.check else {}
    counts = Counter(dict.fromkeys(classes.names, 0))
    for code, count in figures.class_counts.items():
        counts[str(classes.name(code) if classes.names else question.show(code))] += count
    unchecked = ClassAccuracy(precision=None, recall=None)
    return QuestionStatus.of(
        question,
        open=figures.open,
        settled=figures.settled,
        class_counts=counts,
        accuracy=figures.check.overall if figures.check else None,
        class_accuracy={name: checked.get(k, unchecked) for name, k in classes.indices.items()},
        expected_accuracy=figures.expected_accuracy,
    )


def _needs_worker(project: ProjectStore, state: ProjectState) -> bool:
    """A new project may have been made while the first worker was still starting."""
    return (
        state.pending > 0
        and state.now - state.counts.created_at > 1000 * SILENT_SECONDS
        and metrics.seconds_since_sweep(project.store) > SILENT_SECONDS
    )
