"""The contract that every kind of question keeps."""

from typing import get_args

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whoknows.domain import limits
from whoknows.domain.classes import Class, Classes
from whoknows.domain.questions import AnyQuestion, Choice, Multi, Questions, Rating, Text
from whoknows.errors import InvalidInput

NAMES = [f"class {k}" for k in range(limits.MULTI_CLASSES)]
ENTRIES = [Class(name) for name in NAMES]
END = limits.SCALE_END
KINDS = {
    Choice: (Choice(name="q", entries=ENTRIES), st.sampled_from(NAMES), ["dog", 1, [NAMES[0]]]),
    Multi: (
        Multi(name="q", entries=ENTRIES),
        st.sets(st.sampled_from(NAMES)).map(lambda some: sorted(some, key=NAMES.index)),
        [NAMES[0], ["dog"], [NAMES[0], NAMES[0]], [1], [[]]],
    ),
    Rating: (
        Rating(name="q", scale=(-END, END), tolerance=1),
        st.integers(-END, END),
        [END + 1, -END - 1, 1.5, "1", True, float("nan"), float("inf"), 10**400],
    ),
    Text: (
        Text(name="q"),
        st.text(min_size=1).filter(str.strip),
        [" ", 1, "\ud800", "x" * (limits.ANSWER_LENGTH + 1)],
    ),
}
every_kind = pytest.mark.parametrize("kind", get_args(AnyQuestion))
JSON = st.recursive(
    st.booleans() | st.integers() | st.floats() | st.text() | st.sampled_from(NAMES),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=4,
)


@every_kind
@given(st.data())
def test_a_value_survives_its_code_a_cell_and_the_store(kind, data):
    question, values, _ = KINDS[kind]
    code = question.read(value := data.draw(values))
    assert question.show(code) == value
    assert question.read(question.parse(str(question.cell(value)))) == code
    assert question.is_right(code, code)
    for questions in (Questions([question]), Questions([question, Text(name="other")])):
        codes = [code, None][: len(questions)]
        assert questions.unpack(questions.pack(codes)) == codes
    if question.has_consensus:
        assert 0 <= code < question.n_codes < 256**question.code_bytes


@every_kind
@given(st.data())
def test_a_known_value_is_summarised_as_itself(kind, data):
    question, values, _ = KINDS[kind]
    records = np.zeros(2, question.layout(len(question.classes.entries)))
    for value in (data.draw(values), last := data.draw(values)):
        question.put(records, 1, question.read(value))
    columns = question.summarise(records)
    assert list(columns) == list(question.columns) * question.has_consensus
    assert columns.get("value", [last])[-1] == last


@every_kind
def test_a_wrong_value_is_refused(kind):
    question, _, wrong = KINDS[kind]
    for value in (*wrong, {}):
        with pytest.raises(InvalidInput):
            question.read(value)


@every_kind
@given(JSON)
def test_any_json_is_a_value_or_invalid_input(kind, value):
    question = KINDS[kind][0]
    try:
        code = question.read(question.parse(value))
    except InvalidInput:
        return
    assert question.read(question.show(code)) == code


@every_kind
def test_a_question_is_stored_whole(kind):
    question = KINDS[kind][0]
    assert msgspec.json.decode(msgspec.json.encode(question), type=AnyQuestion) == question


def test_merged_classes_count_as_one():
    before = Multi(name="q", entries=ENTRIES[:3])
    after = Multi(name="q", entries=Classes(before.entries).merging(NAMES[0], NAMES[2]))
    records = np.zeros(1, before.layout(3))
    before.put(records, 0, code := before.read(NAMES[:1]))
    assert after.show(code) == after.show(before.read(NAMES[::2][:2])) == [NAMES[2]]
    assert after.summarise(records)["probabilities"] == [{NAMES[1]: 0, NAMES[2]: 1}]
    assert after.holds(records, NAMES[2]).all()
