"""Asking for the report and the map, and reading them with their names."""

from collections.abc import Sequence

from msgspec.structs import replace

from whoknows.domain.units import moment
from whoknows.learning.arrays import NONE
from whoknows.reports.findings import MapPoints
from whoknows.schemas.common import STATE_NAMES
from whoknows.schemas.naming import Names, area_names, named
from whoknows.schemas.reports import KnowledgeMap, LabelerMap, MapArea, Report
from whoknows.store import members, projects, reports, summary
from whoknows.store.connection import ProjectStore
from whoknows.store.members import MemberRecord
from whoknows.store.projects import ProjectState
from whoknows.store.reports import Stamp


def request(project: ProjectStore, task: str, state: ProjectState, waiting: bool) -> bool:
    """Ask for a "report" or a "map" as new as `state`. False once there is no more to wait for."""
    made, failed = reports.request(project, task, state.counts.version if waiting else 0)
    return _stale(state, made) and not failed


def read_report(project: ProjectStore, asked: ProjectState) -> Report:
    """It is stale if it is older than `asked`."""
    if (stored := reports.read_report(project)) is None:
        return Report(stale=_stale(asked, 0))
    state, findings = projects.read(project), stored.findings
    # The report may be older than the last plan, whose flags the list of members shows.
    flagged = set(summary.of(state).flagged)
    profiles = [replace(p, flagged=p.labeler in flagged) for p in findings.profiles]
    findings = replace(findings, profiles=profiles)
    indices = {profile.labeler for profile in profiles}
    indices.update(index for pair in findings.pairs for index in (pair.first, pair.second))
    records = members.read(project, sorted(indices))
    labelers = {m.index: (m.id, m.name) for m in records}
    report = named(findings, Names(_classes(state, stored.stamp), labelers, stored.ids))
    by_id = {member.id: member for member in records}
    for labeler in report.labelers:
        labeler.excluded, labeler.trusted = by_id[labeler.id].excluded, by_id[labeler.id].trusted
    report.computed_at = moment(stored.stamp.at)
    report.stale = _stale(asked, stored.stamp.version)
    return report


def read_map(
    project: ProjectStore, asked: ProjectState, member: MemberRecord | None
) -> KnowledgeMap:
    if (stored := reports.read_map(project)) is None:
        layer = _layer(project, MapPoints(), member) if member else None
        return KnowledgeMap(stale=_stale(asked, 0), classes=asked.classes.names, labeler=layer)
    layer = _layer(project, stored.points, member) if member else None
    state = projects.read(project)
    if layer and state.counts.mapped > stored.stamp.version:
        return read_map(project, asked, member)  # The layer may belong to a newer map.

    points, classes = stored.points, _classes(state, stored.stamp)
    position = {k: state.classes.names.index(name) for k, name in enumerate(classes)}
    areas = zip(area_names(stored.areas, classes), stored.areas, points.places, strict=False)
    return KnowledgeMap(
        computed_at=moment(stored.stamp.at),
        stale=_stale(asked, stored.stamp.version),
        items=state.counts.items - state.counts.removed,
        classes=state.classes.names,
        areas=[
            MapArea(name=name, share=area.share, x=place.x, y=place.y, known=place.known)
            for name, area, place in areas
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


def _layer(project: ProjectStore, points: MapPoints, member: MemberRecord) -> LabelerMap:
    size = len(points.items)
    # What the knowledge model says of a labeler before it can tell one item from another.
    knows = [round((member.sure + 1) / (member.answers + 2), 2)] * size
    if member.index in points.layered:
        layer = reports.read_layer(project, points.layered.index(member.index), size)
        knows = [percent / 100 for percent in layer]
    was_sure = members.was_sure(project, member, points.items)
    return LabelerMap(
        id=member.id,
        b_plus=[at for at, sure in enumerate(was_sure) if sure],
        b_minus=[at for at, sure in enumerate(was_sure) if sure is False],
        knows=knows,
    )


def _stale(state: ProjectState, version: int) -> bool:
    return state.counts.items > 0 and version < state.counts.version


def _classes(state: ProjectState, stamp: Stamp) -> Sequence[str]:
    return [str(state.classes.name(index)) for index in stamp.classes]
