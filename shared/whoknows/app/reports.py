"""Asking for the report and the map, and reading them with their names."""

from collections.abc import Sequence

from msgspec.structs import replace

from whoknows.domain.questions import Question, Questions
from whoknows.domain.units import moment
from whoknows.learning.arrays import NONE
from whoknows.schemas.common import STATE_NAMES
from whoknows.schemas.naming import Names, about, area_names, named
from whoknows.schemas.reports import KnowledgeMap, LabelerMap, MapArea, Report
from whoknows.store import events, members, projects, reports, summary
from whoknows.store.connection import ProjectStore
from whoknows.store.members import MemberRecord
from whoknows.store.projects import ProjectState
from whoknows.store.reports import Stamp, StoredMap


def place_of(questions: Questions, name: str | None) -> int:
    return questions.first_with_consensus if name is None else questions.place(name)


def request(project: ProjectStore, task: str, state: ProjectState, waiting: bool) -> bool:
    """Ask for a "report" or a "map" as new as `state`. False once there is no more to wait for."""
    made, failed = reports.request(project, task, state.counts.version if waiting else 0)
    return _stale(state, made) and not failed


def read_report(project: ProjectStore, asked: ProjectState, place: int) -> Report:
    """It is stale if it is older than `asked`."""
    if (stored := reports.read_report(project, place)) is None:
        return Report(stale=_stale(asked, 0), **about(asked.questions[place]))
    state, findings = projects.read(project), stored.findings
    # The report may be older than the last plan, whose flags the list of members shows.
    flagged = set(summary.of(state).flagged)
    profiles = [replace(p, flagged=p.labeler in flagged) for p in findings.profiles]
    findings = replace(findings, profiles=profiles)
    indices = {profile.labeler for profile in profiles}
    indices.update(index for pair in findings.pairs for index in (pair.first, pair.second))
    records = members.read(project, sorted(indices))
    labelers = {m.index: (m.id, m.name) for m in records}
    question = state.questions[place]
    report = named(
        findings, Names(question, _classes(question, stored.stamp), labelers, stored.ids)
    )
    by_id = {member.id: member for member in records}
    for labeler in report.labelers:
        labeler.excluded, labeler.trusted = by_id[labeler.id].excluded, by_id[labeler.id].trusted
    report.computed_at = moment(stored.stamp.at)
    report.stale = _stale(asked, stored.stamp.version)
    return report


def read_map(
    project: ProjectStore, asked: ProjectState, place: int, member: MemberRecord | None
) -> KnowledgeMap:
    if (stored := reports.read_map(project, place)) is None:
        layer = LabelerMap(id=member.id, b_plus=[], b_minus=[], knows=[]) if member else None
        question = asked.questions[place]
        return KnowledgeMap(
            stale=_stale(asked, 0), classes=question.classes.names, labeler=layer, **about(question)
        )
    layer = _layer(project, asked.questions, place, stored, member) if member else None
    state = projects.read(project)
    if layer and state.counts.mapped > stored.stamp.version:
        return read_map(project, asked, place, member)  # The layer may belong to a newer map.

    points, question = stored.points, state.questions[place]
    classes = [*_classes(question, stored.stamp), *points.bands]
    shown = [*question.classes.names, *points.bands]
    position = list(map(shown.index, classes))
    areas = zip(area_names(stored.areas, classes), stored.areas, points.places, strict=False)
    return KnowledgeMap(
        **about(question),
        computed_at=moment(stored.stamp.at),
        stale=_stale(asked, stored.stamp.version),
        items=state.counts.items - state.counts.removed,
        classes=shown,
        areas=[
            MapArea(name=name, share=area.share, x=caption.x, y=caption.y, known=caption.known)
            for name, area, caption in areas
        ],
        item=stored.ids,
        x=points.x,
        y=points.y,
        area=points.area,
        label=[None if label == NONE else position[label] for label in points.label],
        state=[STATE_NAMES[code] for code in points.state],
        answers=points.answers,
        known=points.known,
        labeler=layer,
    )


def _layer(
    project: ProjectStore, questions: Questions, place: int, stored: StoredMap, member: MemberRecord
) -> LabelerMap:
    items = stored.points.items
    # What the knowledge model says of a labeler before it can tell one item from another.
    knows = [round((member.sure + 1) / (member.answers + 2), 2)] * len(items)
    if member.index in stored.points.layered:
        knows = [percent / 100 for percent in reports.read_layer(project, stored, member.index)]
    was_sure = members.was_sure(project, member, items)
    if len(questions) > 1:  # The store's B+ and B− are of whole answers.
        pairs = [(member.index, item) for item in items]
        met = [pair for pair, sure in zip(pairs, was_sure, strict=True) if sure is not None]
        given = events.standing_answers(project, met)
        responses = {
            pair: answer.responses(len(questions))[place] for pair, answer in given.items()
        }
        required = questions[place].required
        sure = {pair: r.sure for pair, r in responses.items() if required or r.code is not None}
        was_sure = list(map(sure.get, pairs))
    return LabelerMap(
        id=member.id,
        b_plus=[at for at, sure in enumerate(was_sure) if sure],
        b_minus=[at for at, sure in enumerate(was_sure) if sure is False],
        knows=knows,
    )


def _stale(state: ProjectState, version: int) -> bool:
    return state.counts.items > 0 and version < state.counts.version


def _classes(question: Question, stamp: Stamp) -> Sequence[str]:
    return [str(question.classes.name(index)) for index in stamp.classes]
