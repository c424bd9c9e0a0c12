"""The classes of collected answers. Unless they are stated, they are the labels that occur."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from unicodedata import normalize

from whoknows.aggregation.collected import Collected
from whoknows.domain import limits
from whoknows.errors import InvalidInput, TooLarge
from whoknows.formats.columns.labels import class_speller, joined_classes
from whoknows.formats.names import listed
from whoknows.learning.arrays import NONE

_RESAVED_NUMBER = re.compile(r"-?\d+\.0|-?\d(\.\d+)?[eE][-+]\d\d")
_ADVICE = "list the classes with `classes`"


def find_classes(
    collected: Collected, given: Iterable[str], stated: Sequence[str]
) -> tuple[list[str], dict[str, int]]:
    """The classes, and the index of each label among them. A blank's is NONE."""
    plain = {name: _plain(name) for name in {*collected.label.names, *given} - {""}}
    classes = list(dict.fromkeys(stated)) or _occurring(plain)
    if len(classes) > limits.CLASSES:
        raise TooLarge(
            f"There are {len(classes):,} different labels, and the limit is {limits.CLASSES:,}. "
            "Is the right column read as the label?"
        )
    position = {_plain(name): at for at, name in enumerate(classes)}
    spell = class_speller(list(position))
    if strange := sorted(name for name in plain if spell(plain[name]) not in position):
        raise InvalidInput(f"The classes {listed(classes)} do not include {listed(strange)}.")
    class_of = {name: position[spell(plain[name])] for name in plain} | {"": NONE}
    return classes, class_of


def _plain(label: str) -> str:
    """Without what saving does to a label: 1.0 or 1.00E+00 for 1, and accents set apart."""
    if _RESAVED_NUMBER.fullmatch(label):
        return repr(float(label)).removesuffix(".0")
    return normalize("NFC", label)


def _occurring(plain: dict[str, str]) -> list[str]:
    shortest = {plain[name]: name for name in sorted(plain, key=lambda n: (-len(n), n))}
    classes = sorted(shortest.values())
    if not classes:
        raise InvalidInput('No answer names a class: each is "I don\'t know".')
    loose = {name: normalize("NFKC", name).casefold() for name in classes}
    spellings = Counter(loose.values())
    if alike := sorted(
        (name for name in classes if spellings[loose[name]] > 1), key=loose.__getitem__
    ):
        raise InvalidInput(
            f"The labels {listed(alike)} differ only in letter case or width. "
            f"Make them the same, or {_ADVICE}."
        )
    folded = set(loose.values())
    if joined := [name for name in classes if joined_classes(name, folded)]:
        raise InvalidInput(
            f"The labels {listed(joined, 3)} seem to name several classes each. "
            f"To read them so, set `kind` to multi and {_ADVICE}. "
            "Without `kind`, that leaves such answers out, or makes these classes."
        )
    return classes
