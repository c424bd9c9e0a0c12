from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from whoknows.reports import agreement as module
from whoknows.reports.agreement import (
    Ratings,
    agreement,
    cohens_kappa,
    krippendorffs_alpha,
    nominal_alpha,
    pairs,
)
from whoknows.reports.rubrics.multi import masi_distance


def ratings(*rows):
    """A string for each labeler, with a digit or a dot for each item."""
    cells = [(i, j, int(c)) for j, row in enumerate(rows) for i, c in enumerate(row) if c != "."]
    return Ratings(*np.array(cells, int).reshape(-1, 3).T)


def alpha(*rows):
    rated = ratings(*rows)
    return nominal_alpha(rated.label, agreement(rated))


def test_alpha_of_krippendorffs_worked_examples():
    # "Computing Krippendorff's Alpha-Reliability" (2011): binary, and nominal with gaps.
    assert alpha("0100000010", "1110010000") == pytest.approx(0.095, abs=5e-4)
    four = ("123321412...", "1233224125.3", ".3332342251.", "12332441251.")
    assert alpha(*four) == pytest.approx(0.743, abs=5e-4)
    assert krippendorffs_alpha(ratings(*four), np.not_equal) == pytest.approx(0.743, abs=5e-4)
    assert krippendorffs_alpha(ratings(*four), squared) == pytest.approx(0.849, abs=5e-4)


def squared(first, second):
    return (first - second) ** 2


def ticks(*sets):
    return np.array([[name in one for name in "abcde"] for one in sets])


def test_masi_and_its_alpha_are_nltks():
    # The first two are the examples in its documentation. Two empty sets it leaves undefined.
    first, second = ticks("ab", "abcd", "a", "a", ""), ticks("abcd", "cde", "a", "", "")
    assert masi_distance(first, second) == pytest.approx([2 / 3, 13 / 15, 0, 1, 0])
    sets, rated = (
        ticks("a", "ab", "abc", "c", "bc", "b", "ac"),
        ratings("01234.", "001543", "10.363"),
    )
    found = krippendorffs_alpha(rated, lambda a, b: masi_distance(sets[a], sets[b]))
    assert found == pytest.approx(0.349490, abs=1e-6)


def test_very_many_values_give_nearly_the_exact_alpha(monkeypatch):
    rng, item = np.random.default_rng(0), np.arange(3000).repeat(2)
    rated = Ratings(item, np.arange(6000) % 2, item // 3 + rng.integers(300, size=6000))
    exact = krippendorffs_alpha(rated, squared)
    monkeypatch.setattr(module, "MAX_DISTINCT", 500)
    assert krippendorffs_alpha(rated, squared) == pytest.approx(exact, abs=0.01)


@given(st.lists(st.text("0149.", min_size=4, max_size=4), min_size=1, max_size=4), st.floats(0, 12))
def test_ratings_agree_within_the_tolerance(rows, tolerance):
    rated = ratings(*rows)
    for at, share in enumerate(agreement(rated, tolerance)):
        others = rated.label[(rated.item == rated.item[at]) & (rated.labeler != rated.labeler[at])]
        expected = np.mean(abs(others - rated.label[at]) <= tolerance) if len(others) else np.nan
        assert share == pytest.approx(expected, nan_ok=True)


def test_kappa_of_a_table_worked_by_hand():
    # 35 of 50 agree. By chance, 0.5 · 0.6 + 0.5 · 0.4 would.
    first, second = np.repeat([[1, 1, 0, 0], [1, 0, 1, 0]], [20, 5, 10, 15], axis=1)
    assert cohens_kappa(first, second) == pytest.approx(0.4)


def test_there_is_no_figure_without_overlap_or_without_variety():
    assert alpha() is alpha("1.", ".2") is alpha("11", "11") is None
    assert pairs(ratings("1.", ".2")) == []
    assert pairs(ratings("11", "11"))[0].kappa is None


@given(st.lists(st.text("012.", min_size=6, max_size=6), min_size=2, max_size=4))
def test_alpha_follows_its_definition(rows):
    units = [
        unit for column in zip(*rows, strict=True) if (unit := "".join(column).replace(".", ""))[1:]
    ]
    values = "".join(units)
    if len(set(values)) < 2:
        assert alpha(*rows) is None
        return
    observed = sum((a != b) / (len(u) - 1) for u in units for a, b in permutations(u, 2))
    expected = sum(a != b for a, b in permutations(values, 2)) / (len(values) - 1)
    assert alpha(*rows) == pytest.approx(1 - observed / expected)
    assert krippendorffs_alpha(ratings(*rows), np.not_equal) == pytest.approx(alpha(*rows))


def test_the_pairs_that_share_most_have_scikit_learns_kappa(monkeypatch):
    monkeypatch.setattr(module, "MAX_PAIRS", 4)
    rng = np.random.default_rng(0)
    table = np.where(rng.random((6, 80)) < 0.4, -1, rng.integers(3, size=(6, 80)))
    found = pairs(ratings(*("".join(map(str, row)).replace("-1", ".") for row in table)))
    overlaps = np.triu((table >= 0).astype(int) @ (table >= 0).T, 1)
    assert [pair.items for pair in found] == sorted(overlaps.ravel(), reverse=True)[:4]
    for pair in found:
        both = table[[pair.first, pair.second]]
        assert pair.kappa == pytest.approx(cohen_kappa_score(*both[:, (both >= 0).all(axis=0)]))
