import pytest
from openai.types.chat import ChatCompletion
from tests.llm.replies import choice, completion

from whoknows.llm.reply import Unusable, answer_of

CLASSES = ["cat", "cat food", "dog", "猫"]
START = {'{"label":': 0.3, "Sure": 0.7}


def read(body):
    return answer_of(ChatCompletion.construct(**body), choice(*CLASSES)).answers["label"]


@pytest.mark.parametrize(
    ("content", "label"),
    [
        ('{"label": "cat food"}', "cat food"),
        ('{"label": "\\u732b"}', "猫"),
        ('```json\n{"label": "dog"}\n```\n', "dog"),
        ('<think>{"label": "cat"}?</think>\n{"label": "dog"}', "dog"),
        ('{"label": null}', None),
    ],
)
def test_a_reply_is_a_class_or_dont_know(content, label):
    answer = read(completion(content))
    assert (answer.value, answer.sure, answer.confidence) == (label, label is not None, None)


@pytest.mark.parametrize(
    "body",
    [
        completion(None, refusal="I cannot help with that."),
        completion('{"label": "cat"}', finish_reason="content_filter"),
        completion('{"label": "cat"}', finish_reason="length"),
        completion('I will not say {"label": "cat"}'),
        completion("cat"),
        completion('{"label": "bird"}'),
        completion('{"label": ["cat"]}'),
        completion("{}"),
        completion(""),
        completion("\ud800"),
        completion([{"type": "text"}]),
        {"choices": []},
        {"error": "busy"},
    ],
)
def test_nothing_else_is_a_label(body):
    with pytest.raises(Unusable):
        read(body)


@pytest.mark.parametrize(
    ("label", "tokens", "confidence"),
    [
        ("dog", [{' "': 1}, {"dog": 0.9, "cat": 0.1}, {'"}': 1}], 0.9),
        ("dog", [{' "': 0.5, " null": 0.5}, {"dog": 0.9, "cat": 0.1}, {'"}': 1}], 0.45),
        ("dog", [{' "': 1}, {"dog": 0.3, "Well": 0.6, "cat": 0.1}, {'"}': 0.1}], 0.75),
        ("dog", [{' "': 1}, {"dog": 0.5, "do": 0.4, "cat": 0.1}, {'"}': 1}], 0.9),
        ("dog", [{' "': 1}, {"dog": 0.6}, {'"}': 1}], 0.6),
        ("cat", [{' "': 1}, {"cat": 1}, {'"}': 0.7, " food": 0.3}], 0.7),
    ],
    ids=["rival", "null", "forbidden", "spelling", "unlisted", "longer name"],
)
def test_confidence_is_the_labels_share_of_the_allowed_replies(label, tokens, confidence):
    answer = read(completion(f'{{"label": "{label}"}}', [START, *tokens]))
    assert (answer.confidence, answer.sure) == (pytest.approx(confidence), confidence > 0.85)


@pytest.mark.parametrize("logprobs", [{"content": None}, {"content": [{"token": None}]}, "none"])
def test_unreadable_probabilities_cost_only_the_confidence(logprobs):
    body = completion('{"label": "dog"}')
    body["choices"][0]["logprobs"] = logprobs
    assert (read(body).value, read(body).confidence) == ("dog", None)
