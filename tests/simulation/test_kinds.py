import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from whoknows.domain.classes import Class
from whoknows.domain.questions import Multi, Questions, Rating, Text
from whoknows.errors import InvalidInput
from whoknows.simulation import Crowd, Dataset, Task
from whoknows.simulation.kinds import score

NAMES = [f"c{k}" for k in range(70)]
TAGS = Multi(name="tags", entries=[*map(Class, NAMES)])
SIZE = Rating(name="size", scale=(-50, 50), tolerance=5)
N = 2000


def said(question, values, **leaning):
    data = Dataset.for_questions(np.ones((N, 1)), Questions([question]), {question.name: values})
    assert data.values == values
    (labeler,) = Crowd(labelers=[{"leaning": leaning}]).build(Task(data, data))
    return [question.show(labeler.reply(item).label) for item in range(N)]


def test_a_labeler_ticks_too_little_or_too_much_as_its_leaning_says():
    truth = [[NAMES[n % 5], NAMES[-1]] for n in range(N)]
    assert said(TAGS, truth) == truth
    for leaning, ticks in (({"misses": 0.25}, 1.5), ({"extras": 0.5}, 2.5)):
        counts = list(map(len, said(TAGS, truth, **leaning)))
        assert np.mean(counts) == pytest.approx(ticks, abs=0.05)


def test_a_labeler_rates_with_its_bias_and_its_noise():
    truth = [n % 21 - 10 for n in range(N)]
    assert said(SIZE, truth) == truth
    errors = np.subtract(said(SIZE, truth, bias=0.1, noise=0.05), truth)
    assert (abs(errors.mean()), errors.std()) == pytest.approx((10, 5), abs=0.3)


def test_a_text_is_not_simulated():
    with pytest.raises(InvalidInput, match="why: a text has no consensus"):
        said(Text(name="why"), ["a", "b"] * (N // 2))


@given(st.lists(st.tuples(*[st.booleans()] * 6), min_size=1, max_size=8))
def test_macro_f1_is_scikit_learns(rows):
    given, true = np.hsplit(np.array([*rows, [True] * 6]), 2)
    values = ([[NAMES[k] for k in np.flatnonzero(row)] for row in side] for side in (given, true))
    assert score(TAGS, *values)["macro_f1"] == pytest.approx(f1_score(true, given, average="macro"))


def test_no_rating_is_a_wrong_one_from_the_middle_and_no_truth_is_not_scored():
    found = score(SIZE, [None, 12, 30, 7], [0, 10, 20, None])
    assert (found["accuracy"], found["absolute_error"]) == pytest.approx((1 / 3, 4))
