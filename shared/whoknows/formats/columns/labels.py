"""From a cell to the one class that it names, or to its value for any question."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, Final

import msgspec

from whoknows.domain.questions import Question
from whoknows.errors import InvalidInput
from whoknows.formats.cells import as_list, as_text
from whoknows.formats.source import InputFile

BLANKS: Final = frozenset(("NA", "NaN", "nan", "<NA>", "#N/A", "{}"))
"""How R, pandas, Excel and MTurk write a blank."""
SEVERAL: Final = "it names several classes"
_WRAPPERS: Final = ("choices", "rating", "number", "selected", "text")
_Split = Callable[[str], Any] | None
"""From a text to the classes in it, where a question takes several."""


class SeveralClasses(InvalidInput):
    """A cell that names more than one class."""


def class_speller(classes: Sequence[str]) -> Callable[[str], str]:
    """From a label to the class that it means: Excel writes TRUE for true, and pandas 1.0 for 1."""
    loose = Counter(name.casefold() for name in classes)
    known = {name.casefold(): name for name in classes if loose[name.casefold()] == 1}
    exact = frozenset(classes)

    def spell(label: str) -> str:
        if label in exact:
            return label
        return known.get(label.casefold()) or known.get(label.removesuffix(".0"), label)

    return spell


def joined_classes(label: str, classes: Collection[str]) -> list[str]:
    """The parts of a label that is several of these classes, given in lower case, with a mark."""
    for marks, enough in (("|\n", 0), (";#", 1), (",/+&", None)):
        parts = [part.strip() for part in re.split(f"[{marks}]", label) if part.strip()]
        known = sum(part.casefold() in classes for part in parts)
        if len(parts) > 1 and known >= (len(parts) if enough is None else enough):
            return parts
    return []


def value_reader(
    source: InputFile, question: Question, *, exact: bool = False
) -> Callable[[Any], Any]:
    """From a cell to a value as the question reads it, or to None for a blank."""
    if not question.has_consensus:
        return free_text
    read_all = _words_reader(source, question.classes.names, {}, exact)

    def read(cell: Any) -> Any:
        if question.takes_several:
            return read_all(cell, question.parse)
        word = _one(read_all(cell, None), cell)
        return None if word is None else _parsed(source, question, word)

    return read


def label_reader(source: InputFile, *, exact: bool = False) -> Callable[[Any], str | None]:
    """An `exact` file was written by whoknows, so that every word in it is a class."""
    read_all = _words_reader(source, source.options.classes, source.former_classes, exact)
    question = source.asked.only if source.asked.pair else None

    def read(cell: Any) -> str | None:
        word = _one(read_all(cell, None), cell)
        return str(_parsed(source, question, word)) if word and question else word

    read_text = lru_cache(maxsize=4096)(read)
    return lambda cell: read_text(cell) if cell.__class__ is str else read(cell)


def _parsed(source: InputFile, question: Question, word: str) -> object:
    if isinstance(value := question.parse(word), str) and value != word:
        source.note(f"The label {word!r} is read as the class {value!r}.")
    return value


def _one(words: list[str] | None, cell: Any) -> str | None:
    if words and words[1:]:
        raise SeveralClasses(
            f"{cell!r:.80} names several classes, but a choice has one; make a project with a "
            "multi question for it, or to import the items without, name the column with `keep`"
        )
    return words[0] if words else None


def _words_reader(
    source: InputFile, names: Sequence[str], formerly: Mapping[str, str], exact: bool
) -> Callable[[Any, _Split], list[str] | None]:
    """From a cell to the words in it, spelled as the classes are. A blank gives None."""
    classes = frozenset(names)
    former = {name: now for name, now in formerly.items() if name not in classes}
    spell, spell_former = class_speller(names), class_speller(list(former))
    folded = {name.casefold() for name in (*classes, *former)}

    def spelled(word: str) -> str:
        word = spell(word.strip())
        return word if word in classes else former.get(spell_former(word), word)

    def read_text(cell: str, split: _Split) -> list[str] | None:
        label = spelled(cell)
        if label in classes or not label or (exact and not split):
            return [label] if label else None
        if label in BLANKS and not exact:
            source.note(f"The label {label!r} is read as a blank, as no class has that name.")
            return None
        if (inner := _unwrapped(label)) is not label:
            return read(inner, split)
        parts = split(label) if split else [label]
        joined = joined_classes(label, folded) if classes and not parts[1:] else []
        return list(map(spelled, joined or parts))

    def read(cell: Any, split: _Split) -> list[str] | None:
        if isinstance(cell := cell if cell.__class__ is str else _unwrapped(cell), str):
            return read_text(cell, split)
        entries = cell if isinstance(cell, list) else [cell]
        if any(isinstance(entry, dict | list) for entry in entries):
            raise InvalidInput(f"{cell!r:.80} is not a class")
        words = [
            word
            for entry in entries
            for word in read_text(as_text(entry, "label") or "", None) or ()
        ]
        return words if words or cell == [] else None

    return read


def _unwrapped(cell: Any) -> Any:
    """What a cell holds as a written list, or as Label Studio's flat exports wrap it."""
    if isinstance(cell, str):
        if (entries := as_list(cell)) is not None:
            return entries
        if cell.startswith(('{"', '[{"')):
            with suppress(msgspec.DecodeError, RecursionError):
                return _unwrapped(msgspec.json.decode(cell))
    inner = cell[0] if isinstance(cell, list) and len(cell) == 1 else cell
    if isinstance(inner, dict):
        return next((inner[name] for name in _WRAPPERS if name in inner), cell)
    return cell


def free_text(cell: Any) -> str | None:
    """Label Studio lists the texts of one text area."""
    inner = (
        cell if isinstance(cell, str) and not cell.startswith('{"text": [') else _unwrapped(cell)
    )
    texts = (as_text(part, "text") for part in (inner if isinstance(inner, list) else [inner]))
    return "\n".join(text for text in texts if text and text.strip()) or None


def label_counter(source: InputFile) -> Callable[[Sequence[Any]], Counter[str]]:
    """From the cells of a column that may hold anything to the labels in it."""
    only = source.asked.only
    read = value_reader(source, only) if only and only.takes_several else label_reader(source)

    def count(cells: Sequence[Any]) -> Counter[str]:
        labels: Counter[str] = Counter()
        for cell in cells:
            with suppress(InvalidInput):
                found = read(cell) or []
                for label in found if isinstance(found, list) else [found]:
                    labels[label.casefold().removesuffix(".0")] += 1
        return labels

    return count
