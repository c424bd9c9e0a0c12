"""What every strategy does."""

from collections.abc import Sequence
from typing import Protocol

from whoknows.learning.arrays import Ints
from whoknows.learning.plan import Demand, Plan
from whoknows.learning.snapshot import Snapshot
from whoknows.learning.verification import Judgement


class Strategy(Protocol):
    """A strategy keeps no state: the same snapshot always gives the same result."""

    def plan(
        self, snapshot: Snapshot, demands: Sequence[Demand], previous: Plan | None = None
    ) -> Plan:
        """Label every item, and rank a queue for each demand.

        `previous` is this strategy's last plan in the same feature space, where there is one.
        It may only save time.
        """

    def judge(self, snapshot: Snapshot, guesses: Ints) -> list[Judgement]:
        """Give a verdict on the guesses in these rows of the answers."""
