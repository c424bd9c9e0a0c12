"""The report task: measure the crowd, on the last plan's labels."""

from collections.abc import Iterator, Sequence
from heapq import nlargest

from msgspec.structs import replace

from whoknows.app.tasks.survey import survey
from whoknows.learning.kinds.base import Fitted
from whoknows.learning.snapshot import Snapshot
from whoknows.learning.strategies.crowd.assessment import fit_all, flag
from whoknows.reports.build import build_findings
from whoknows.reports.findings import Findings
from whoknows.store import reports
from whoknows.store.work import Lock

# A report is stored and served whole. With this many labelers it takes a few megabytes.
MAX_PROFILES = 10_000


def run(lock: Lock) -> None:
    if (found := survey(lock)) is None:
        return
    state, mirror, vectors, snapshots, labels, fits, areas, _ = found
    started = lock.project.store.now()

    def build(snapshots: list[Snapshot], fits: Sequence[Fitted] = ()) -> Iterator[Findings]:
        flagged = flag(snapshots, fits := fits or fit_all(snapshots))
        for question in zip(snapshots, fits, labels, strict=True):
            yield build_findings(*question, areas, flagged)

    findings = list(map(_busiest, build(snapshots, fits)))
    if excluded := mirror.history.excluded:
        # The evidence for an exclusion stays in view, and touches no other figure.
        everyone = mirror.with_excluded().snapshots(state, vectors)
        for place, theirs in enumerate(build([each.with_predictions() for each in everyone])):
            findings[place].profiles.extend(p for p in theirs.profiles if p.labeler in excluded)
    reports.publish_report(lock, state, findings, started)


def _busiest(findings: Findings) -> Findings:
    if len(findings.profiles) <= MAX_PROFILES:
        return findings
    return replace(
        findings, profiles=nlargest(MAX_PROFILES, findings.profiles, lambda p: p.answers)
    )
