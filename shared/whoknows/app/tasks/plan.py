"""The plan task: bring the features up to date, retrain, and publish labels and queues."""

from dataclasses import replace

import numpy as np

from whoknows.app import spaces, webhooks
from whoknows.app.mirror import Mirror, mirror_of
from whoknows.app.status import settings_of
from whoknows.app.tasks import figures
from whoknows.domain.questions import Questions
from whoknows.learning.classifier.logistic import Logistic
from whoknows.learning.kinds import records
from whoknows.learning.plan import Plan, State
from whoknows.learning.snapshot import Snapshot
from whoknows.learning.strategies import get_strategy
from whoknows.learning.strategies.crowd import CROWD
from whoknows.learning.strategies.crowd.assessment import fit_all, flag
from whoknows.learning.strategies.crowd.strategy import Memory
from whoknows.store import details, labels, members, models, plans, projects, summary
from whoknows.store.connection import ProjectStore
from whoknows.store.projects import ProjectState
from whoknows.store.summary import Summary
from whoknows.store.work import Lock

# Every plan changes every prediction. While the next plan is already due, they are written only
# this often, which spares Redis and its replicas megabytes a second in a large pool.
LABELS_EVERY_MS, LARGE_POOL = 10_000, 20_000
# So many of those who asked last get a new queue from every plan, and the others once they have
# been served from theirs. It is `ABSENCE`, with as many again to spare.
LATEST = 200


def run(lock: Lock) -> None:
    project = lock.project
    state = projects.read(project)
    if not state.counts.items:
        return plans.publish(lock, "planned", state.counts.version, {})
    mirror, before = mirror_of(project, state), summary.of(state)
    choice = spaces.choose(mirror, state)
    vectors = choice.vectors
    snapshots = mirror.snapshots(state, vectors)
    plan = _plan(mirror, state, snapshots, vectors.version)

    if settings_of(state).pause_flagged:
        for member in (mirror.members[labeler] for labeler in plan.flagged):
            if not member.paused_for_flag:
                members.change(project, member, paused=1, paused_for_flag=1)
    after = figures.summarise(state, snapshots, plan)
    # Excluded answers are not weighed, so the flag that they earned is kept.
    kept = mirror.history.excluded.intersection(before.flagged)
    after.flagged = sorted({*after.flagged, *kept})
    after.conduct |= {labeler: why for labeler, why in before.conduct.items() if labeler in kept}
    after.space, after.space_recipe = vectors.version, spaces.recipe(state)
    after.fitted_on = choice.fitted_on
    _publish(lock, state, snapshots, plan, choice, after)
    if (after.space, after.space_recipe) != (before.space, before.space_recipe):
        spaces.forget_others(choice, state)
    return None


def can_go_on(lock: Lock) -> bool:
    """Whether the next plan is due, and needs no end of this run to clear an earlier error."""
    state = projects.read(lock.project)
    return state.plan_due and "plan" not in state.errors


def _plan(mirror: Mirror, state: ProjectState, snapshots: list[Snapshot], space: str) -> Plan:
    classes, snapshot = [question.classes.current for question in state.questions], snapshots[0]
    made_for = f"{state.config.strategy} {space} {classes}"
    previous = mirror.last_plan[1] if mirror.last_plan and mirror.last_plan[0] == made_for else None
    strategy = get_strategy(state.config.strategy)
    asking, spoken_for = _asking(mirror.project, snapshot)
    demands = plans.demands(mirror.project, asking, snapshot.n_items)
    if strategy is CROWD:
        plan = CROWD.plan_all(snapshots, demands, previous, spoken_for)
        assert isinstance(plan.memory, Memory)
        mirror.last_fits = () if plan.memory.narrowed else plan.memory.fits
    else:
        # The others judge no labeler, and `flagged` means the same under all.
        mirror.last_fits = fit_all(snapshots, mirror.last_fits if previous else ())
        flagged = frozenset(np.flatnonzero(flag(snapshots, mirror.last_fits)).tolist())
        plan = strategy.plan(replace(snapshot, flagged=flagged), demands, previous)
        plan = replace(plan, flagged=flagged)
    mirror.last_plan, mirror.planned_at = (made_for, plan), state.counts.moment
    return plan


def _asking(project: ProjectStore, snapshot: Snapshot) -> tuple[list[int], list[int]]:
    """Who needs a queue and, in a large crowd, the items that are spoken for."""
    asking, trusted = snapshot.working & ~snapshot.team.away, snapshot.team.trusted
    crowd = np.flatnonzero(asking & ~trusted)
    earlier = crowd[np.argsort(-snapshot.team.seen[crowd], kind="stable")[LATEST:]].tolist()
    standing, items = plans.standing_queues(project, earlier) if earlier else (set(), [])
    # The newest check is served first, as an older one may be abandoned.
    order = np.append(crowd, np.flatnonzero(asking & trusted)[::-1]).tolist()
    return [j for j in order if j not in standing], [i for i in items if i < snapshot.n_items]


def _publish(
    lock: Lock,
    state: ProjectState,
    snapshots: list[Snapshot],
    plan: Plan,
    choice: spaces.Choice,
    after: Summary,
) -> None:
    project, counts, before = lock.project, state.counts, summary.of(state)
    values, vectors = {"model": b""}, choice.vectors
    n_open = int((plan.labels.state == State.OPEN).sum())
    fields: dict[str, int | str] = {
        "summary": after.model_dump_json(),
        "featured": counts.items,
        "open": n_open,
        "encoder": choice.encoder,
        "embed_wanted": choice.embed_wanted,
    }
    trained = {
        place: (part.model, state.questions[place].classes.live)
        for place, part in enumerate(plan.questions)
        if isinstance(part.model, Logistic)
    }
    if trained and vectors.space is not None:
        values["model"] = models.pack(trained, vectors.version)
    if after.space != before.space:
        values["space"] = vectors.packed
    trend = figures.new_trend(project, state, after, n_open)
    edit = summary.trend_edit(project, trend) if trend else None

    recent = counts.items >= LARGE_POOL and state.now - counts.labelled_at < LABELS_EVERY_MS
    if not (recent and projects.read(project).counts.version > counts.version):
        values |= _labels(state.questions, snapshots, plan)
        fields |= {"labelled": counts.version, "labelled_at": state.now}
    finishes = not n_open and state.fields.get("open") != "0"
    saved = finishes or after.grounds != before.grounds or plans.worth_saving(state, values)

    plans.publish_states(lock, counts.position, ~plan.offered)
    plans.publish_queues(lock, counts.position, plan.queues, saved)
    plans.publish_gold(lock, plan.gold, saved)
    fields["outdated_at"] = state.now  # Whatever this plan has not seen happened after it began.
    news = webhooks.news(state, after)
    plans.publish(lock, "planned", counts.version, values, news, saved, edit, **fields)


def _labels(questions: Questions, snapshots: list[Snapshot], plan: Plan) -> dict[str, bytes]:
    values = {"review": labels.pack_review(plan.labels)}
    if questions.lone_choice:
        classes = questions.lone_choice.classes.live
    else:
        classes = [0] * snapshots[0].n_classes
        each = zip(questions, snapshots, plan.questions, strict=True)
        believed = [records(q, snapshot.kind, part.labels) for q, snapshot, part in each]
        values["details"] = details.pack(questions, believed)
    values["labels"] = labels.pack(plan.labels, classes, snapshots[0].answers.item).tobytes()
    return values
