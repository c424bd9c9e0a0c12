"""Reports and maps of simulated crowds, whose truth is known."""

import tracemalloc

import numpy as np
import pytest
from scipy.stats import beta
from sklearn.datasets import make_blobs

from whoknows.domain.items import Item
from whoknows.learning.arrays import NONE, squared_distances
from whoknows.learning.history import History
from whoknows.learning.plan import Labels, Source
from whoknows.learning.settings import LearningSettings
from whoknows.learning.strategies.crowd.assessment import flag
from whoknows.reports import knowledge_map, landmarks
from whoknows.reports.areas import fit_areas
from whoknows.reports.build import build_findings
from whoknows.reports.findings import Areas, AreaSummary
from whoknows.reports.projection import fit_projection
from whoknows.reports.words import typical_words
from whoknows.schemas.naming import area_names


def project(truth, answers, features=None, given=None):
    """Each answer is a labeler, an item, a label and perhaps its seconds."""
    history = History(max(truth) + 1)
    for labeler, item, label, *seconds in answers:
        history.answer(labeler, item, label, bool(label != NONE), None, 0, *seconds)
    features = np.empty((len(truth), 0)) if features is None else features
    prices = np.ones(history.answers().labeler.max(initial=0) + 1)
    return history.snapshot(features.astype(np.float32), prices, LearningSettings(), given=given)


def labelled(truth):
    zeros = np.zeros(len(truth), int)
    return Labels(np.array(truth), zeros + 1.0, zeros + Source.CROWD, zeros)


def build(snapshot, labels, areas):
    fitted = snapshot.kind.fit(snapshot)
    return build_findings(snapshot, fitted, labels, areas, flag([snapshot], [fitted]))


def findings(truth, answers, **more):
    snapshot = project(truth, answers, **more)
    return build(snapshot, labelled(truth), Areas())


def noisy(truth, skills, per_item, rng):
    n_classes = max(truth) + 1
    for item, true in enumerate(truth):
        for labeler in rng.choice(len(skills), per_item, replace=False):
            wrong = (true + rng.integers(1, n_classes)) % n_classes
            yield labeler, item, true if rng.random() < skills[labeler] else wrong


def blobs(count):
    features, truth = make_blobs(count, 8, centers=4, random_state=0)
    return features / 10, truth


def cut(snapshot):
    return fit_areas(snapshot, lambda at: [Item(str(i)) for i in at], [])


def draw(snapshot, areas, truth):
    nobody, projection = np.zeros(snapshot.n_labelers, bool), fit_projection(snapshot, areas)
    return knowledge_map.build_map(snapshot, areas, projection, labelled(truth), nobody)


@pytest.mark.parametrize("n_classes", [2, 6])
def test_intervals_hold_the_true_accuracy_and_only_the_blind_are_flagged(n_classes):
    rng = np.random.default_rng(0)
    skills = np.r_[[1 / n_classes] * 4, rng.uniform(0.7, 0.97, 36)]
    truth = rng.integers(n_classes, size=4000)
    profiles = findings(truth, noisy(truth, skills, 3, rng)).profiles
    value, low, high, _ = np.array([profile.accuracy for profile in profiles]).T
    assert ((low <= skills) & (skills <= high)).mean() >= 0.9
    assert abs(value - skills).mean() < 0.04
    assert (high - low).mean() < 0.22
    # Between two classes, luck can make one spammer look a little better than chance.
    flagged = [profile.labeler for profile in profiles if profile.flagged]
    assert max(flagged) < 4 <= len(flagged) + (n_classes == 2)


def test_known_labels_give_the_binomial_interval():
    truth = np.arange(20) % 2
    answers = [(0, i, truth[i] if i < 15 else 1 - truth[i], float(i)) for i in range(20)]
    (profile,) = findings(truth, answers, given=truth).profiles
    assert profile.accuracy == profile.known_accuracy
    assert profile.accuracy == pytest.approx((*beta(16, 6).ppf([0.5, 0.025, 0.975]), 20), abs=0.004)
    assert profile.confusion == [(0, 0, 8), (0, 1, 2), (1, 0, 3), (1, 1, 7)]
    assert profile.seconds == 9.5


def test_no_answer_vouches_for_itself():
    truth = (np.arange(500) % 10 == 0).astype(int)
    alone = [(0, item, truth[item]) for item in range(490)]
    twice = [(labeler, item, truth[item]) for item in range(490, 493) for labeler in (1, 2)]
    first, second, _ = findings(truth, alone + twice).profiles
    assert (first.accuracy, first.agreement, first.confusion) == (None, None, [])
    assert second.accuracy is None or second.accuracy.low < 0.4


def test_naming_the_commonest_class_is_no_better_than_chance():
    rng = np.random.default_rng(0)
    truth = (rng.random(3000) < 0.2).astype(int)
    lazy = [(3, item, 0) for item in range(len(truth))]
    profiles = findings(truth, [*noisy(truth, [0.95] * 3, 3, rng), *lazy]).profiles
    assert [profile.flagged for profile in profiles] == [False, False, False, True]


def test_a_label_against_the_consensus_is_the_first_suspect():
    truth = np.arange(40) % 2
    snapshot = project(truth, [(j, i, truth[i]) for i in range(40) for j in range(3)])
    labels = labelled(truth)
    labels.label[5] = 0
    (issue,) = build(snapshot, labels, Areas()).suspects
    assert (issue.item, issue.label, issue.alternative, issue.answers) == (5, 0, 1, 3)
    assert issue.doubt > 0.95


def test_a_thousand_labelers_cost_what_their_answers_do():
    truth = np.arange(50_000) % 3
    answers = [((i + 7 * k) % 1000, i, truth[i]) for i in range(0, 50_000, 7) for k in range(2)]
    snapshot = project(truth, answers)
    fitted = snapshot.kind.fit(snapshot)
    tracemalloc.start()
    found = build_findings(snapshot, fitted, labelled(truth), Areas(), np.zeros(1000, bool))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(found.profiles) == 1000
    assert peak < 50_000 * 1000 / 2


def test_the_map_shows_clusters_what_is_known_and_holds_still(monkeypatch):
    monkeypatch.setattr(landmarks, "LANDMARKS", 120)
    monkeypatch.setattr(knowledge_map, "POINTS", 300)
    features, truth = blobs(5000)
    answers = [(0, i, NONE if truth[i] == 3 else truth[i]) for i in range(1000)]
    answers += [(1, i, NONE if truth[i] > 0 else 0) for i in range(4980, 5000)]
    snapshot, empty = project(truth, answers, features), project(truth, [], features)
    areas = cut(empty)
    found = build(snapshot, labelled(truth), areas)
    assert sorted(area.labels for area in found.areas) == [[], [0], [1], [2]]  # Nobody knows 3.
    assert [found.areas[weak.area].labels for weak in found.profiles[0].weak] == [[]]

    chart, summaries, layers = draw(snapshot, areas, truth)
    assert summaries == found.areas
    assert len(chart.items) == 300
    assert set(range(4980, 5000)) <= set(chart.items)
    xy, label = np.c_[chart.x, chart.y], truth[chart.items]
    assert 0 < xy.min() < xy.max() < 1
    assert (label[squared_distances(xy, xy).argsort(axis=1)[:, 5]] == label).all()
    assert ((np.frombuffer(layers, np.uint8)[:300] > 50) == (label != 3)).all()
    assert ((np.array(chart.known) > 0.5) == (label != 3)).all()

    before, *_ = draw(empty, areas, truth)
    both, was, now = np.intersect1d(before.items, chart.items, return_indices=True)
    assert len(both) > len(areas.items)
    assert np.c_[before.x, before.y][was] == pytest.approx(xy[now], abs=2e-4)


@pytest.mark.parametrize("count", [1, 2, 4, 15, 30])
@pytest.mark.parametrize("copies", [False, True])
def test_any_pool_can_be_mapped(count, copies):
    features = np.zeros((count, 1)) if copies else np.arange(count)[:, None]
    snapshot = project([1] * count, [], features)
    chart, *_ = draw(snapshot, cut(snapshot), [1] * count)
    assert len(set(zip(chart.x, chart.y, strict=True))) == count
    assert all(0 <= value <= 1 for value in chart.x + chart.y)


def test_areas_are_named_by_their_own_words_or_columns():
    texts = ["my card was stolen", "the card is stolen!", "my card fee", "a card fee"]
    items = [Item("", text=text) for text in texts]
    assert typical_words(items, [], [0, 0, 1, 1]) == [["stolen"], ["fee"]]
    rows = [Item("", features=row) for row in ([1, "red"], [1, "red"], [9, None], [9, None])]
    words = typical_words(rows, ["age", "hue"], [0, 0, 1, 1])
    assert words == [["hue red", "low age"], ["high age"]]
    areas = [
        AreaSummary([0], ["a", "b"], 0),
        AreaSummary([0, 1], [], 0),
        AreaSummary([], [], 0),
        AreaSummary([], [], 0),
    ]
    assert area_names(areas, ["x", "y"]) == ["a, b", "x / y", "area #1", "area #2"]
