from functools import reduce

import pytest

from whoknows.domain import limits
from whoknows.domain.items import Item
from whoknows.domain.validation import check_item
from whoknows.errors import InvalidInput, TooLarge


def nested(depth):
    return reduce(lambda inner, _: {"a": inner}, range(depth), 1)


@pytest.mark.parametrize(
    "item",
    [
        Item("é" * limits.ID_LENGTH, "🙂" * limits.TEXT_LENGTH, label="猫", gold=True),
        Item("a", features=[1e38, -1e38, None, "red"], meta=nested(limits.NESTING)),
        Item("a", image="f" * 64, audio="HTTPS://example.org/a b.mp3"),
    ],
    ids=["text", "row", "media"],
)
def test_an_item_at_the_limits_passes(item):
    assert check_item(item) is None


@pytest.mark.parametrize(
    ("fields", "error", "message"),
    [
        ({"id": " "}, InvalidInput, "id is empty"),
        ({"id": "a" * (limits.ID_LENGTH + 1)}, TooLarge, "id has"),
        ({"text": "a" * (limits.TEXT_LENGTH + 1)}, TooLarge, "text has"),
        ({"text": " \n"}, InvalidInput, "no text, fields, features"),
        ({"text": "\ud83d"}, InvalidInput, "text holds half"),
        ({"features": [1.0, float("nan")]}, InvalidInput, r"features\[1\] is nan"),
        ({"features": ["a", -1e39]}, InvalidInput, r"features\[1\]"),
        ({"features": [0.0] * (limits.FEATURES + 1)}, TooLarge, "features; the limit"),
        ({"image": "javascript:alert(1)"}, InvalidInput, "not an http or https"),
        ({"image": "photos/1.png"}, InvalidInput, "in one ZIP or folder"),
        ({"audio": "f" * 64}, InvalidInput, "not an http or https"),
        ({"gold": True}, InvalidInput, "needs a label"),
        ({"meta": nested(limits.NESTING + 1)}, TooLarge, "nested"),
        ({"meta": {"a": [float("inf")]}}, InvalidInput, "meta holds inf"),
        ({"meta": {"\ud83d": 1}}, InvalidInput, "meta holds half"),
        ({"meta": {"a": "x" * limits.META_BYTES}}, TooLarge, "meta takes"),
    ],
)
def test_a_bad_item_names_its_field(fields, error, message):
    with pytest.raises(error, match=message):
        check_item(Item(**{"id": "a", "text": "words", **fields}))
