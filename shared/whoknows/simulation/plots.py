"""Figures of an experiment. Importing this needs the `plot` extra."""

from collections.abc import Mapping
from itertools import cycle

import numpy as np
from sklearn.manifold import TSNE

from whoknows.errors import InvalidInput
from whoknows.learning.arrays import NONE, Floats, at_most
from whoknows.learning.history import History
from whoknows.learning.kinds.base import Kind
from whoknows.learning.knowledge import fit_knowledge
from whoknows.learning.settings import LearningSettings
from whoknows.simulation.experiment import Runs, Trial

try:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
except ImportError:
    raise InvalidInput("plots need matplotlib: pip install 'whoknows[plot]'") from None

# Okabe and Ito's colours, which stay apart under colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#777777", "#E69F00", "#56B4E9")
TITLES = {
    "accuracy": "Test accuracy",
    "label_accuracy": "Accuracy of the pool's labels",
    "sure_answers": "Sure answers",
    "accepted_guesses": "Accepted guesses",
}
# More would make a map's dots run together, or its panels too small.
MAP_ITEMS = 1000
MAP_LABELERS = 8


def learning_curves(outcomes: Mapping[str, Runs]) -> Figure:
    """Each figure against the answers, for each strategy, with its 95% interval."""
    titles = dict(TITLES)
    if not any(any(outcome.values("accepted_guesses")) for outcome in outcomes.values()):
        del titles["accepted_guesses"]
    figure = Figure((3.6 * len(titles), 3.8), layout="constrained")
    for axes, (name, title) in zip(figure.subplots(1, len(titles)), titles.items(), strict=True):
        draw_curves(axes, outcomes, name)
        axes.set(title=title, xlabel="answers")
    add_legend(figure)
    return figure


def draw_curves(axes: Axes, outcomes: Mapping[str, Runs], name: str, bands: bool = True) -> None:
    for (strategy, outcome), colour in zip(outcomes.items(), cycle(COLOURS)):
        answers = outcome.checkpoints
        mean, low, high, _ = np.array([outcome.estimate(name, n) for n in answers]).T
        axes.plot(answers, mean, color=colour, label=strategy, marker="." * (len(answers) == 1))
        if bands:
            top = 1 if name.endswith("accuracy") else None
            axes.fill_between(
                answers, low.clip(0, top), high.clip(0, top), color=colour, alpha=0.15, linewidth=0
            )
    tidy(axes)


def tidy(axes: Axes) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.25)


def add_legend(figure: Figure) -> None:
    """One legend for all panels, from the first."""
    lines, names = figure.axes[0].get_legend_handles_labels()
    figure.legend(lines, names, loc="outside upper center", ncols=len(names), frameon=False)


def knowledge_map(trial: Trial, history: History, settings: LearningSettings) -> Figure:
    """For each labeler, where it is right, above where its knowledge model expects it to know."""
    pool, crowd = trial.task.pool, len(trial.labelers)
    features = pool.features[:, trial.task.shown]
    # Knowledge goes by B+ and B− alone, so no kind needs to read the labels.
    snapshot = history.snapshot(features, np.ones(crowd), settings, kind=Kind())
    items = at_most(MAP_ITEMS, np.arange(len(pool)), np.random.default_rng(trial.seed))
    x, y = _flatten(features[items], trial.seed).T
    shown = np.linspace(0, crowd - 1, min(crowd, MAP_LABELERS)).round().astype(int).tolist()

    figure = Figure((2.1 * max(len(shown), 2) + 1.8, 4.6), layout="constrained")
    grid = figure.subplots(2, len(shown), squeeze=False, subplot_kw={"xticks": [], "yticks": []})
    for who, (above, below) in zip(shown, grid.T, strict=True):
        labeler = trial.labelers[who]
        sure, label = labeler.sure[items], labeler.label[items]
        pairs = zip(label.tolist(), pool.codes[pool.truth[items]].tolist(), strict=True)
        right = np.array([said != NONE and pool.question.is_right(said, t) for said, t in pairs])
        for name, where, colour in (
            ("does not know", ~sure & (label == NONE), "#E3E3E3"),
            ("guesses", ~sure & (label != NONE), "#BDBDBD"),
            ("sure and right", sure & right, COLOURS[0]),
            ("sure and wrong", sure & ~right, COLOURS[1]),
        ):
            above.scatter(x[where], y[where], s=7, color=colour, linewidths=0, label=name)
        above.set_title(labeler.name, parse_math=False, fontsize=11)
        knows = fit_knowledge(snapshot, who).knows(features, items)
        dots = below.scatter(x, y, s=7, c=knows, cmap="YlGnBu", vmin=0, vmax=1, linewidths=0)
        below.set_xlabel(f"from {len(snapshot.answers.rows_of(who))} answers")
    for axes in grid.flat:
        axes.spines[:].set_color("#DDDDDD")
    grid[0, 0].set_ylabel("The labeler")
    grid[1, 0].set_ylabel("Its knowledge model")
    grid[0, -1].legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, markerscale=3)
    figure.colorbar(dots, grid[1, -1].inset_axes((1.1, 0.05, 0.07, 0.9)), label="P(sure)")
    return figure


def _flatten(features: Floats, seed: int) -> Floats:
    """Two coordinates for each item, with neighbours kept together."""
    if min(features.shape) <= 2 or not np.ptp(features, axis=0).any():
        return np.pad(features, ((0, 0), (0, 1)))[:, :2]
    tsne = TSNE(perplexity=min(30, len(features) / 3), max_iter=500, random_state=seed)
    points: Floats = tsne.fit_transform(features)
    return points
