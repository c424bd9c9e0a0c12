"""The strategies, by name. Each is imported only when it is used, so the API stays light."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from whoknows.errors import InvalidInput

if TYPE_CHECKING:
    from whoknows.domain.questions import Questions
    from whoknows.learning.strategies.base import Strategy

STRATEGIES = {
    "crowd": "crowd:CROWD",
    "eial": "paper:EIAL",
    "pial": "paper:PIAL",
    "inal": "paper:INAL",
    "tral": "paper:TRAL",
    "rand": "paper:RAND",
}
DEFAULT_STRATEGY = "crowd"


def check_strategy(name: str, questions: "Questions | None" = None) -> None:
    if name not in STRATEGIES:
        raise InvalidInput(f"unknown strategy {name!r:.80}; choose from {', '.join(STRATEGIES)}")
    if questions and name != DEFAULT_STRATEGY and not questions.lone_choice:
        raise InvalidInput(
            f"strategy: {name} is one of the paper's, which take one question of the kind choice; "
            f"use {DEFAULT_STRATEGY}"
        )


def get_strategy(name: str) -> "Strategy":
    check_strategy(name)
    strategy: Strategy = resolve_name(f"{__name__}.{STRATEGIES[name]}")
    return strategy
