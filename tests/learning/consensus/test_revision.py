"""A large project's consensus follows what has changed, and stays near a fit from scratch."""

from dataclasses import replace

import numpy as np
import pytest
from tests.learning.examples import blobs, history_of, snapshot_of

from whoknows.learning.consensus import fit_consensus, inference, revision

ITEMS, VOTED, LABELERS = 3000, 2900, 40
FEATURES, TRUTH = blobs(ITEMS, 3, spread=1.2)


@pytest.fixture(autouse=True)
def scaled_down(monkeypatch):
    monkeypatch.setattr(inference, "KEPT_FROM", 0)
    monkeypatch.setattr(inference, "FITTED_VOTES", 3000)
    monkeypatch.setattr(inference, "MOST_THINNING", 1)
    monkeypatch.setattr(revision, "GROUP_VOTES", 2000)
    monkeypatch.setattr(revision, "GROUP_LABELERS", 10)


@pytest.fixture
def history():
    rng = np.random.default_rng(0)
    skill = rng.uniform(0.5, 1, LABELERS)
    pairs = ((j, i) for i in range(VOTED) for j in rng.choice(LABELERS, 3, replace=False))
    said = ((j, i, TRUTH[i] if rng.random() < skill[j] else rng.integers(3)) for j, i in pairs)
    return history_of(((*vote, True) for vote in said), 4)


def snapshot(history):
    return snapshot_of(FEATURES, history, labelers=int(history.answers().labeler.max()) + 1)


def test_groups_of_labelers_weigh_the_votes_as_all_together_do(history, monkeypatch):
    grouped = fit_consensus(now := snapshot(history))
    assert len(revision.groups_of(now, grouped.fit.votes, np.ones(LABELERS, bool))) == 4
    monkeypatch.setattr(revision, "GROUP_LABELERS", LABELERS)
    assert np.abs(grouped.posterior - fit_consensus(now).posterior).mean() < 0.005


def test_a_kept_learner_still_leaves_every_change_in_the_labels(history, monkeypatch):
    last = fit_consensus(snapshot(history))
    before = last.posterior.copy(), last.fit.labelers.likelihood.copy()
    history.undone.add(len(history) - 1)
    history.review(7, (TRUTH[7] + 1) % 3)
    for item in range(VOTED, VOTED + 40):  # A newcomer who is always wrong.
        history.answer(LABELERS, item - 500, (TRUTH[item - 500] + 1) % 3, True)
    for labeler in range(3):
        history.answer(labeler, ITEMS - 1, 0, True)
    warm, cold = fit_consensus(now := snapshot(history), last), fit_consensus(now)
    assert warm.trained is last.trained
    assert warm.items.tolist() == cold.items.tolist()
    assert np.abs(warm.posterior - cold.posterior).mean() < 0.01
    assert warm.posterior[:, -1].argmax() == 0 != TRUTH[-1]
    assert np.flatnonzero(warm.flagged).tolist() == [LABELERS]
    assert all(map(np.array_equal, before, (last.posterior, last.fit.labelers.likelihood)))

    history.undone.update(range(len(history) - 43, len(history)))
    monkeypatch.setattr(inference, "STALE_SHARE", 0.02)
    undone = fit_consensus(snapshot(history), warm)
    assert (undone.trained is last.trained, undone.flagged.any()) == (True, False)


def test_small_changes_add_up_to_a_new_learner(history):
    fits = [fit_consensus(snapshot(history))]
    for items in np.split(np.arange(VOTED, ITEMS), 2):
        for item in items:
            history.answer(0, item, TRUTH[item], True)
        fits.append(fit_consensus(snapshot(history), fits[-1]))
    assert [fit.trained is fits[0].trained for fit in fits[1:]] == [True, False]


@pytest.mark.parametrize("change", ["class", "exclusion", "names"])
def test_one_change_that_matters_trains_the_learner_at_once(history, change):
    last = fit_consensus(snapshot(history))
    if change == "class":
        history.answer(0, ITEMS - 1, 3, True)
    elif change == "exclusion":
        history.excluded.add(0)
    now = replace(snapshot(history), class_vectors=FEATURES[:4] if change == "names" else None)
    assert fit_consensus(now, last).trained is not last.trained
