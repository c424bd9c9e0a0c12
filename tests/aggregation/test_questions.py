"""Answers of every kind, from simulated crowds whose truth is known."""

import csv
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.cli.test_aggregate import run

from whoknows.aggregation import aggregate
from whoknows.errors import InvalidInput

CLASSES = np.array([*"abcdef"])
N, CROWD = 400, 12


def asked(rng):
    return [(item, j) for item in range(N) for j in rng.choice(CROWD, 3, replace=False)]


def ratings(rng):
    """Labeler 0 answers blindly, 1 rates too high, and 2 too low."""
    truth, bias = rng.integers(15, 86, N), np.r_[0, 15, -15, rng.normal(0, 4, CROWD - 3)]
    noise = np.r_[0, 6, 6, rng.uniform(4, 15, CROWD - 3)]
    rows = []
    for item, j in asked(rng):
        said = round(np.clip(rng.normal(truth[item] + bias[j], noise[j]), 0, 100))
        said = said if j else rng.integers(101)
        rows.append((item, str(j), said, abs(said - truth[item]) <= 12.5))
    return pd.DataFrame(rows, columns=["item", "labeler", "rating", "right"]), truth


def ticks(rng):
    """Labeler 0 answers blindly, 1 ticks too little, and 2 too much."""
    truth = rng.random((N, len(CLASSES))) < 0.3
    misses, extras = np.r_[0.7, 0.4, 0, [0.08] * 9], np.r_[0.3, 0, 0.2, [0.02] * 9]
    rows = []
    for item, j in asked(rng):
        lot = rng.random(len(CLASSES))
        said = np.where(truth[item], lot > misses[j], lot < extras[j])
        rows.append((item, str(j), CLASSES[said].tolist(), (said == truth[item]).all()))
    frame = pd.DataFrame(rows, columns=["item", "labeler", "labels", "right"])
    return frame, [CLASSES[row].tolist() for row in truth]


@pytest.mark.parametrize(
    ("crowd", "metric", "most"),
    [(ratings, "interval", {"bias": "1"}), (ticks, "masi", {"misses": "1", "extras": "2"})],
)
def test_intervals_hold_the_accuracy_and_traits_find_who_leans(crowd, metric, most):
    held, widths = [], []
    for seed in range(3):
        answers, _ = crowd(np.random.default_rng(seed))
        report = aggregate(answers.drop(columns="right")).report
        true = answers.groupby("labeler").right.mean()
        held += [a.accuracy.low <= true[a.id] <= a.accuracy.high for a in report.labelers]
        widths += [a.accuracy.high - a.accuracy.low for a in report.labelers]
        careful = [a for a in report.labelers if a.id != "0"]
        assert {t: max(careful, key=lambda a: a.traits[t]).id for t in most} == most
        assert not any(a.flagged for a in careful)
        assert not any(a.confusion or (a.flagged and a.traits) for a in report.labelers)
        assert (report.metric, {pair.kappa for pair in report.pairs}) == (metric, {None})
    assert np.mean(held) >= 0.88
    assert np.mean(widths) < 0.4


def test_ratings_come_nearer_the_truth_than_their_mean():
    answers, truth = ratings(np.random.default_rng(0))
    result = aggregate(answers.drop(columns="right"))
    plain = answers.groupby("item").rating.mean()
    assert abs(result.labels.rating - truth).mean() < 0.8 * abs(plain - truth).mean()
    assert "Read as a rating from 0 to 100, right within 12.5: 'rating'." in result.notes


@pytest.mark.parametrize("crowd", [ratings, ticks])
def test_a_known_value_that_the_crowd_contradicts_is_doubted_first(crowd):
    answers, truth = crowd(np.random.default_rng(1))
    name = {ratings: "rating", ticks: "label"}[crowd]
    item = next(i for i, own in answers.groupby("item") if own.right.all())
    wrong = (truth[item] + 50) % 100 if crowd is ratings else sorted({*CLASSES} - {*truth[item]})
    known = [wrong if i == item else truth[i] for i in range(40)] + [None] * (N - 40)
    items = pd.DataFrame({"id": range(N), "x": 1.0, name: known})
    result = aggregate(answers.drop(columns="right"), items)
    assert result.labels[name][item] == wrong
    worst = next(suspect for suspect in result.report.suspects if suspect.known)
    assert (worst.item, worst.label, worst.doubt > 0.6) == (str(item), wrong, True)
    assert worst.alternative == pytest.approx(truth[item], abs=12.5)


def test_a_late_second_class_makes_a_multi_and_a_file_joins_it(tmp_path):
    lines = [f"{n},{who},{'ab'[n % 2]}" for n in range(600) for who in "xy"]
    (path := tmp_path / "a.csv").write_text(
        "\n".join(["item,labeler,label", *lines, "z,x,b|a", "z,y,a|b", "z,w,a|b"])
    )
    assert "Read as a multi" in run("--answers", path, "--out", tmp_path / "o.csv").stderr
    assert [*csv.DictReader((tmp_path / "o.csv").read_text().splitlines())][-1]["label"] == "a|b"
    run("--answers", path, "--out", tmp_path / "o.jsonl")
    assert json.loads((tmp_path / "o.jsonl").read_text().splitlines()[-1])["label"] == ["a", "b"]


def test_a_rating_off_the_stated_scale_is_refused_by_its_row():
    answers = pd.DataFrame({"item": [1, 2], "labeler": "a", "rating": [3, 7]})
    with pytest.raises(InvalidInput, match=r"Row 2.*7 is off the scale"):
        aggregate(answers, scale=(1, 5))


VALUES = {"tags": ["a|b", "a", "b", None], "size": ["1", "2", "9", None], "topic": [*"xy", None]}


@settings(max_examples=15, deadline=None)
@given(
    st.lists(
        st.tuples(st.integers(0, 3), st.sampled_from("pq"), st.sampled_from([*VALUES])).flatmap(
            lambda key: st.tuples(*map(st.just, key), st.sampled_from(VALUES[key[2]]))
        ),
        max_size=12,
    )
)
def test_any_few_answers_give_values_in_range_and_a_report_on_each_question(more):
    first = [(n, "o", name, values[n]) for name, values in VALUES.items() for n in range(3)]
    result = aggregate(
        pd.DataFrame(first + more, columns=["item", "labeler", "question", "answer"])
    )
    assert [report.kind for report in result.reports.values()][::2] == ["multi", "choice"]
    for name in VALUES:
        said = result.labels[name].notna()
        assert (said == result.labels[f"{name}.source"].notna()).all()
        assert result.labels[f"{name}.confidence"][said].between(0, 1).all()
