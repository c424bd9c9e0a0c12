"""A project's state: why work has stopped, if it has, and what to do next."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from whoknows.domain.progress import Interval
from whoknows.domain.units import percent, plural

ProjectStateName = Literal[
    "empty",
    "labeling",
    "paused",
    "waiting_for_review",
    "waiting_for_check",
    "budget_spent",
    "finished",
]
Staffing = Literal["working", "nobody", "away", "paused", "exhausted"]
"""How it is with the labelers who could answer the open items."""


@dataclass(frozen=True)
class Situation:
    items: int
    open: int = 0
    in_review: int = 0
    unknown: int = 0
    changed: bool = False
    """The items or the settings are not those that the last plan saw."""
    paused: bool = False
    staffing: Staffing = "working"
    budget_spent: bool = False
    has_enough: bool = False
    """Whether `required_sure` is reached."""
    unproved_target: float | None = None
    accuracy: Interval | None = None
    can_be_checked: bool = True
    """Texts alone have no accuracy."""


class Stage(NamedTuple):
    state: ProjectStateName
    next_step: str


def decide(s: Situation) -> Stage:
    """The first cause that holds is the one that the operator must deal with first."""
    if not s.items:
        return Stage("empty", "There are no items yet: import some.")
    if s.open or s.changed:
        return _with_work(s)
    if s.in_review:
        waiting = plural(s.in_review, "item")
        return Stage(
            "waiting_for_review",
            f"Labelers have nothing more to do: decide the {waiting} in review.",
        )
    if s.unproved_target is not None:
        target = f"the target of {percent(s.unproved_target)}"
        if s.accuracy is None:
            step = f"No check has proved {target} yet: check a random sample of the labels."
        else:
            step = f"The check proves {percent(s.accuracy.low)}, under {target}: check more labels."
        return Stage("waiting_for_check", step)
    settled = "Every item is settled"
    if s.unknown:
        settled = f"The work is over, though labelers could not label {plural(s.unknown, 'item')}"
    if s.accuracy is None and s.can_be_checked:
        return Stage("finished", f"{settled}: check a random sample to learn the labels' accuracy.")
    return Stage("finished", f"{settled}: export the labels.")


def _with_work(s: Situation) -> Stage:
    left = f"with {plural(s.open, 'item')} still open" if s.open else "so no more can be asked"
    if s.budget_spent:
        return Stage("budget_spent", f"The budget is spent, {left}: raise it to go on.")
    if s.has_enough:
        return Stage(
            "budget_spent",
            f"The required number of sure labels is reached, {left}: raise it to go on.",
        )
    if s.paused:
        return Stage("paused", "The project is paused: resume it to go on.")
    if not s.open:
        return Stage("labeling", "The project has changed: wait while the labels are weighed anew.")
    items = plural(s.open, "open item")
    steps: dict[Staffing, str] = {
        "working": f"Labelers have work left: let them go on with the {items}.",
        "nobody": f"No labeler is at work on the {items}: give somebody a token or an invite.",
        "away": f"Those who could answer the {items} are away: call them back, or add a labeler.",
        "paused": f"Those who could answer the {items} are paused: resume them, or add a labeler.",
        "exhausted": f"No labeler is left to answer the {items}: add another.",
    }
    return Stage("paused" if s.staffing == "paused" else "labeling", steps[s.staffing])
