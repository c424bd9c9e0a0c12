"""Prometheus metrics. They are kept in the store, so one target tells of every process."""

import json
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import accumulate
from math import inf
from threading import Lock

from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from whoknows.domain.progress import Interval
from whoknows.domain.tasks import TASKS
from whoknows.store import metrics as stored
from whoknows.store import projects, summary
from whoknows.store.connection import Store
from whoknows.store.projects import ProjectState
from whoknows.store.redis.servers import FAILURES

# From a request's fraction of a millisecond to an import's minutes.
BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300, inf)

HISTOGRAMS = {
    "request_seconds": ("Time to answer a request.", ["method", "route"]),
    "task_seconds": ("Time that a background task ran.", ["task"]),
}
COUNTERS = {
    "requests": ("Requests answered.", ["method", "route", "status"]),
    "task_failures": ("Runs of a background task that failed.", ["task"]),
}

Reader = Callable[[ProjectState], float | dict[str, float]]


def _bounds(accuracy: Interval | None) -> dict[str, float]:
    return accuracy.model_dump(exclude={"sample"}) if accuracy else {}


def _plan_age(state: ProjectState) -> float:
    counts = state.counts
    return (state.now - counts.outdated_at) / 1000 if counts.planned < counts.version else 0


PROJECT_COUNTERS: dict[str, tuple[str, Reader]] = {
    "queries": ("Queries handed out.", lambda state: state.counts.queries),
    "skips": ("Queries skipped.", lambda state: state.counts.skips),
    "leases_expired": ("Leases that ran out.", lambda state: state.counts.expired),
}
# Answers and verdicts are gauges because an undo lowers them, which a counter takes for a restart.
PROJECT_GAUGES: dict[str, tuple[str, Reader]] = {
    "answers": (
        "Answers that stand.",
        lambda h: {
            "sure": h.counts.sure,
            "guess": h.counts.guesses,
            "dont_know": h.counts.dont_know,
        },
    ),
    "verdicts": (
        "Verdicts on the guesses that stand.",
        lambda state: {"accepted": state.counts.accepted, "rejected": state.counts.rejected},
    ),
    "pool_items": ("Items in the pool.", lambda state: state.counts.items - state.counts.removed),
    "settled_items": ("Items that are settled.", lambda state: summary.of(state).settled),
    "review_items": ("Items that wait for review.", lambda state: summary.of(state).in_review),
    "unknown_items": (
        "Items that labelers could not label.",
        lambda state: summary.of(state).unknown,
    ),
    "checked_accuracy": (
        "The labels' accuracy by a trusted labeler's check, and its bounds. Absent without one.",
        lambda state: _bounds(summary.of(state).checked_accuracy),
    ),
    "training_items": ("The size of L.", lambda state: summary.of(state).trained_on),
    "knowledge_base_items": (
        "The sizes of B+ and B-, summed over labelers.",
        lambda h: {"plus": h.counts.sure, "minus": h.counts.guesses + h.counts.dont_know},
    ),
    "leases": ("Open leases.", lambda state: state.leases),
    "backlog": (
        "Background work that is due.",
        lambda state: {
            "ingest": state.importing,
            "verify": state.unverified,
            "plan": state.plan_due,
            "embed": state.embed_due,
        },
    ),
    "failing": (
        "Whether a background task's last run failed.",
        lambda state: {task: task in state.errors for task in TASKS},
    ),
    "plan_age_seconds": (
        "How long there has been a change that no plan reflects.",
        _plan_age,
    ),
}


class ProcessMetrics:
    """What one process has counted since it last added its figures to the store's."""

    def __init__(self) -> None:
        self._amounts: defaultdict[tuple[str | int, ...], float] = defaultdict(float)
        self._guard = Lock()

    def request(self, method: str, route: str, status: int, seconds: float) -> None:
        with self._guard:
            self._amounts["requests", method, route, status] += 1
            self._observe(seconds, "request_seconds", method, route)

    def task(self, name: str, seconds: float, failed: bool) -> None:
        with self._guard:
            self._amounts["task_failures", name] += failed
            self._observe(seconds, "task_seconds", name)

    def flush(self, store: Store) -> None:
        """In an outage the figures wait for the next flush."""
        with self._guard:
            amounts, self._amounts = self._amounts, defaultdict(float)
        try:
            stored.add(store, {json.dumps(key): amount for key, amount in amounts.items()})
        except FAILURES:
            with self._guard:
                for key, amount in amounts.items():
                    self._amounts[key] += amount

    def _observe(self, seconds: float, *series: str) -> None:
        self._amounts[*series, "sum"] += seconds
        self._amounts[*series, bisect_left(BUCKETS, seconds)] += 1


class StoreCollector(Collector):
    def __init__(self, store: Store) -> None:
        self.store = store

    def collect(self) -> Iterator[Metric]:
        try:
            families = [*self._processes(), *self._projects(), *self._health()]
        except FAILURES:
            families = []
        yield GaugeMetricFamily("whoknows_store_up", "Whether Redis answers.", bool(families))
        yield from families

    def _processes(self) -> Iterator[Metric]:
        amounts = [(json.loads(key), amount) for key, amount in stored.read(self.store).items()]
        for name, (text, labels) in COUNTERS.items():
            counter = CounterMetricFamily(f"whoknows_{name}", text, labels=labels)
            for (series, *values), amount in amounts:
                if series == name:
                    counter.add_metric([str(value) for value in values], amount)
            yield counter
        for name, (text, labels) in HISTOGRAMS.items():
            parts: defaultdict[tuple[str, ...], dict[str | int, float]] = defaultdict(dict)
            for (series, *values, part), amount in amounts:
                if series == name:
                    parts[tuple(values)][part] = amount
            histogram = HistogramMetricFamily(f"whoknows_{name}", text, labels=labels)
            for labelled, part in parts.items():
                counts = accumulate(part.get(at, 0) for at in range(len(BUCKETS)))
                buckets = list(zip(map(floatToGoString, BUCKETS), counts, strict=True))
                histogram.add_metric(labelled, buckets, part.get("sum", 0))
            yield histogram

    def _projects(self) -> Iterator[Metric]:
        states = list(projects.read_all(self.store))
        for kind, table in (
            (CounterMetricFamily, PROJECT_COUNTERS),
            (GaugeMetricFamily, PROJECT_GAUGES),
        ):
            for name, (text, read) in table.items():
                family = kind(f"whoknows_{name}", text, labels=["project", "kind"])
                for project, state in states:
                    values = read(state)
                    if not isinstance(values, dict):
                        family.add_metric([project.id], values)
                        continue
                    for label, value in values.items():
                        family.add_metric([project.id, label], value)
                yield family

    def _health(self) -> Iterator[Metric]:
        silence = stored.seconds_since_sweep(self.store)
        used, limit = stored.memory(self.store)
        yield GaugeMetricFamily("whoknows_worker_silence_seconds", "Since the last sweep.", silence)
        yield GaugeMetricFamily("whoknows_redis_memory_bytes", "Memory that Redis uses.", used)
        yield GaugeMetricFamily("whoknows_redis_memory_limit_bytes", "The most it may use.", limit)
