"""What every item must satisfy, whether it comes from a file or through REST."""

import re
from math import isfinite
from typing import Any, Final

import msgspec

from whoknows.domain import limits
from whoknows.domain.items import Item
from whoknows.errors import InvalidInput, TooLarge

_ADDRESS: Final = re.compile(r"https?://[^\s/\x00-\x1f][^\x00-\x1f]*", re.IGNORECASE)
is_stored_image: Final = re.compile(r"[0-9a-f]{64}").fullmatch
_encode: Final = msgspec.json.Encoder().encode


def check_item(item: Item) -> None:
    """Raise InvalidInput or TooLarge with the field and the cause. The caller adds the row."""
    id, text = item.id, item.text
    if not id or id.isspace():
        raise InvalidInput("id is empty")
    if len(id) > limits.ID_LENGTH or not id.isascii():
        check_text("id", id, limits.ID_LENGTH)
    if text and (len(text) > limits.TEXT_LENGTH or not text.isascii()):
        check_text("text", text, limits.TEXT_LENGTH)
    if item.fields:
        _check_fields(item.fields)
    has_text = (text and not text.isspace()) or any(map(str.strip, (item.fields or {}).values()))
    if not (has_text or item.features or item.image or item.audio):
        raise InvalidInput("the item has no text, fields, features, image or audio")
    if item.features:
        _check_features(item.features)
    if item.image is not None and not is_stored_image(item.image):
        advice = "; put the images in one ZIP or folder with this file, where their names find them"
        _check_address("image", item.image, advice)
    if item.audio is not None:
        _check_address("audio", item.audio)
    if item.label is not None:
        if len(item.label) > limits.ANSWER_LENGTH or not item.label.isascii():
            check_text("label", item.label, limits.ANSWER_LENGTH)
    elif item.gold and not item.labels:
        raise InvalidInput("a gold item needs a label")
    if item.meta:
        _check_meta(item.meta)


def check_text(field: str, text: str, limit: int) -> None:
    if len(text) > limit:
        raise TooLarge(f"{field} has {len(text):,} characters; the limit is {limit:,}")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InvalidInput(f"{field} holds half of a Unicode surrogate pair") from None


def _check_fields(fields: dict[str, str]) -> None:
    if len(fields) > limits.FIELDS:
        raise TooLarge(f"the item has {len(fields):,} fields; the limit is {limits.FIELDS}")
    for name, text in fields.items():
        if not name.strip():
            raise InvalidInput("a field has no name")
        check_text("a field's name", name, limits.NAME_LENGTH)
        check_text(f"fields.{name}", text, limits.TEXT_LENGTH)


def _check_address(field: str, address: str, advice: str = "") -> None:
    check_text(field, address, limits.ADDRESS_LENGTH)
    if not _ADDRESS.fullmatch(address):
        raise InvalidInput(f"{field} {address!r:.80} is not an http or https address{advice}")


def _check_features(features: list[Any]) -> None:
    if len(features) > limits.FEATURES:
        raise TooLarge(f"the item has {len(features):,} features; the limit is {limits.FEATURES:,}")
    try:
        # The sum is NaN or huge if any value is, and it costs a tenth of the loop below.
        if sum(map(abs, features)) <= limits.FEATURE_SIZE:
            return
    except (TypeError, OverflowError):
        pass
    for at, cell in enumerate(features):
        if isinstance(cell, str):
            if len(cell) > limits.TEXT_LENGTH or not cell.isascii():
                check_text(f"features[{at}]", cell, limits.TEXT_LENGTH)
        elif cell is not None and not abs(cell) <= limits.FEATURE_SIZE:
            raise InvalidInput(
                f"features[{at}] is {cell!r:.40}, not a finite number up to {limits.FEATURE_SIZE:g}"
            )


def _check_meta(meta: dict[str, Any]) -> None:
    _check_values(meta, 1)
    try:
        size = len(_encode(meta))
    except UnicodeEncodeError:
        raise InvalidInput("meta holds half of a Unicode surrogate pair") from None
    if size > limits.META_BYTES:
        raise TooLarge(f"meta takes {size:,} bytes; the limit is {limits.META_BYTES:,}")


def _check_values(holder: dict[str, Any] | list[Any], depth: int) -> None:
    if depth > limits.NESTING:
        raise TooLarge(f"meta is nested more than {limits.NESTING} deep")
    for value in holder.values() if isinstance(holder, dict) else holder:
        if isinstance(value, str):
            continue
        if isinstance(value, dict | list):
            _check_values(value, depth + 1)
        elif isinstance(value, float) and not isfinite(value):
            raise InvalidInput(f"meta holds {value}, which is not a finite number")
