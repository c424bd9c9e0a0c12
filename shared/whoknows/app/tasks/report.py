"""The report task: measure the crowd, on the last plan's labels."""

from heapq import nlargest

from msgspec.structs import replace

from whoknows.app.tasks.survey import survey
from whoknows.learning.consensus import fit_consensus
from whoknows.reports.build import build_findings
from whoknows.store import reports
from whoknows.store.work import Lock

# A report is stored and served whole. With this many labelers it takes a few megabytes.
MAX_PROFILES = 10_000


def run(lock: Lock) -> None:
    if (found := survey(lock)) is None:
        return
    state, mirror, vectors, snapshot, labels, areas, _ = found
    started = lock.project.store.now()
    consensus = mirror.planned_consensus(state) or fit_consensus(snapshot)
    findings = build_findings(snapshot, consensus, labels, areas)
    profiles = findings.profiles
    if len(profiles) > MAX_PROFILES:
        profiles = nlargest(MAX_PROFILES, profiles, key=lambda profile: profile.answers)
    if excluded := mirror.history.excluded:
        # The evidence for an exclusion stays in view, and touches no other figure.
        everyone = mirror.with_excluded().snapshot(state, vectors).with_predictions()
        theirs = build_findings(everyone, fit_consensus(everyone), labels, areas).profiles
        profiles = [*profiles, *(profile for profile in theirs if profile.labeler in excluded)]
    reports.publish_report(lock, state, replace(findings, profiles=profiles), started)
