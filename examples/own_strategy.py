"""Your own strategy and your own scikit-learn learner, against a simulated crowd.

Run it with `python examples/own_strategy.py`.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sklearn.datasets import load_digits
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from whoknows.learning.arrays import Ints
from whoknows.learning.knowledge import fit_knowledge
from whoknows.learning.learner import ScikitLearner
from whoknows.learning.plan import Choice, Demand, Plan, State
from whoknows.learning.selection import Offer, candidates, deal
from whoknows.learning.snapshot import Snapshot
from whoknows.learning.strategies import get_strategy
from whoknows.learning.verification import Judgement
from whoknows.simulation import Dataset, Schedule, compare, load_crowd, prepare

INAL = get_strategy("inal")


class AskWhatTheyKnow:
    """Gives each labeler what it is likeliest to know. Labels and verdicts are left to `inal`."""

    def plan(
        self, snapshot: Snapshot, demands: Sequence[Demand], previous: Plan | None = None
    ) -> Plan:
        plan, rng = INAL.plan(snapshot, [], previous), snapshot.rng("mine")
        open_items = rng.permutation(np.flatnonzero(plan.labels.state == State.OPEN))
        offers = []
        for demand in demands:
            items = candidates(snapshot, demand, open_items, rng)
            knows = fit_knowledge(snapshot, demand.labeler).knows(snapshot.features, items)
            offers.append(Offer(items, knows, demand.size))
        queues = {
            demand.labeler: [Choice(int(item)) for item in offer.items[picks]]
            for demand, offer, picks in zip(demands, offers, deal(snapshot, offers), strict=True)
        }
        return replace(plan, queues=queues)

    def judge(self, snapshot: Snapshot, guesses: Ints) -> list[Judgement]:
        return INAL.judge(snapshot, guesses)


def main() -> None:
    pixels, digit = load_digits(return_X_y=True)
    trials = prepare(Dataset.of(pixels / 16, digit), load_crowd("honest"), repeats=2, pool_size=600)
    outcomes = compare(
        trials,
        {"mine": AskWhatTheyKnow(), "inal": INAL, "rand": get_strategy("rand")},
        Schedule(answers=120, known=0.1),
        learner=ScikitLearner(LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.3)),
        jobs=1,  # These runs are too short to repay starting more processes.
    )
    for name, outcome in outcomes.items():
        accuracy, sure = outcome.estimate("accuracy"), outcome.estimate("sure_answers")
        print(f"{name}: accuracy {accuracy.value:.3f}, sure answers {sure.value:.0f}")


if __name__ == "__main__":
    main()
