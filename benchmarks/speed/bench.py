"""What every part is given: the run's options, ways to compare, and the table that it fills."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import isnan, nan
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.speed.data import Texts
from benchmarks.speed.service import Service, serve

FIRST_RELEASE = "acad406"
# Steps that change nothing take turns until they have had this long, or this many.
TURN_SECONDS, TURNS = 2, 25

Figures = dict[str, float]


class Target(NamedTuple):
    text: str
    is_met: Callable[[float, float], bool]
    """Of a row's two figures."""


def at_most(limit: float) -> Target:
    return Target(f"at most {limit:,g}", lambda first, _: first <= limit)


def at_least(limit: float) -> Target:
    return Target(f"at least {limit:,g}", lambda first, _: first >= limit)


def ratio_at_most(limit: float) -> Target:
    return Target(f"ratio at most {limit:.2g}", lambda first, second: first <= limit * second)


def ratio_at_least(limit: float) -> Target:
    return Target(f"ratio at least {limit:.3g}", lambda first, second: first >= limit * second)


Targets = dict[str, Target | None]


class Step(NamedTuple):
    name: str
    work: Callable[[], object]
    repeatable: bool = False


@dataclass(frozen=True)
class Bench:
    data: Path
    venvs: Path
    scale: float
    alone: bool
    postgres: Path | None

    def size(self, full: int, least: int = 1) -> int:
        return max(round(full * self.scale), least)

    def texts(self, n_classes: int = 10) -> Texts:
        return Texts.load(self.data, n_classes)

    def python_of(self, commit: str) -> Path:
        return self.venvs / f"commit-{commit}/bin/python"

    def table(self, title: str, first: str = "now", second: str = FIRST_RELEASE) -> None:
        print(f"\n### {title}\n\n| work | {first} | {second} | ratio | target | met |")
        print("|---|--:|--:|--:|---|---|", flush=True)

    def row(self, work: str, first: float, second: float, target: Target | None = None) -> None:
        met = ""
        if target and self.scale == 1:
            met = "yes" if target.is_met(first, second) else "" if isnan(second) else "**no**"
        figures = map(_figure, (first, second, first / second if second else nan))
        print(
            "|", " | ".join([work, *figures, target.text if target else "", met]), "|", flush=True
        )

    def rows(self, figures: Figures, others: Figures, targets: Targets) -> None:
        assert targets.keys() <= figures.keys()
        for work, figure in figures.items():
            self.row(work, figure, others.get(work, nan), targets.get(work))

    def compare(self, measure: Callable[[Service], Figures], targets: Targets) -> None:
        with serve() as service:
            now = measure(service)
        self.beside_first_release(now, measure, targets)

    def beside_first_release(
        self, now: Figures, measure: Callable[[Service], Figures], targets: Targets
    ) -> None:
        then: Figures = {}
        try:
            if not self.alone:
                with serve(self.python_of(FIRST_RELEASE)) as service:
                    then = measure(service)
        finally:
            self.rows(now, then, targets)

    def by_turns(self, large: Iterable[Step], small: Iterable[Step]) -> None:
        """The median seconds of each step. Ten times the work may take twelve times as long."""
        for steps in zip(large, small, strict=True):
            seconds, end = defaultdict(list), time.monotonic() + TURN_SECONDS
            for _ in range(TURNS if steps[0].repeatable else 1):
                for side, step in enumerate(steps):
                    seconds[side].append(timed(step.work))
                if time.monotonic() > end:
                    break
            self.row(f"{steps[0].name}, s", *map(median, seconds.values()), ratio_at_most(12))


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def _figure(value: float) -> str:
    return "" if isnan(value) else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
