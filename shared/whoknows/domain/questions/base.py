"""What every kind of question does.

Users give and get a *value*: a class's name, a list of them, a number or a text. The log holds its
*code*, a whole number from 0 up that outlasts any change of the classes. A text is its own code.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Final, TypeAlias

from msgspec import Struct

from whoknows.domain.classes import Class, Classes, FormerName
from whoknows.errors import InvalidInput

if TYPE_CHECKING:  # The client loads this module, and starts faster without NumPy.
    import numpy as np

Value = str | list[str] | int | float
Code = int | str
Layout = list[tuple[str, str] | tuple[str, str, tuple[int]]]
"""The fields of a NumPy record."""
Records: TypeAlias = "np.ndarray[Any, np.dtype[np.void]]"
"""What a plan believes of some items, in a question's `layout`."""
Marks: TypeAlias = "np.ndarray[Any, np.dtype[np.bool_]]"

SCALE: Final = 10_000
"""A chance is stored in this many parts."""


class Question(Struct, frozen=True, kw_only=True, omit_defaults=True, dict=True, tag_field="kind"):
    name: str
    description: str = ""
    required: bool = True

    has_consensus: ClassVar[bool] = True
    takes_several: ClassVar[bool] = False
    """Whether a value is a list."""
    code_bytes: ClassVar[int] = 2
    """Enough for any code plus one."""
    columns: ClassVar[Mapping[str, str]] = {}
    """What `summarise` gives, each with its type in a table. The value itself is `value`."""

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    @cached_property
    def classes(self) -> Classes:
        """There are none, unless the kind has them."""
        return Classes([])

    @property
    def words(self) -> list[str]:
        """What its values are written with, by which a file's columns of them can be told."""
        return self.classes.names

    @property
    def n_codes(self) -> int:
        """Every code that is a number lies below this."""
        return 0

    def check(self) -> None:
        """Raise InvalidInput if it cannot be asked as it stands."""

    def read(self, value: object, seen: int | None = None) -> Code:
        """The code of a value, or InvalidInput with the cause. The caller adds the field.

        `seen` is the version of the classes that the sender saw, if it says.
        """
        raise NotImplementedError

    def parse(self, cell: object) -> object:
        """A file's cell, in which any value may be text, as `read` takes it."""
        return cell

    def read_prediction(self, value: object) -> Code:
        return self.read(value)

    def read_probabilities(
        self, shares: Mapping[str, float], seen: int | None = None
    ) -> list[tuple[int, float]]:
        raise InvalidInput(f"a {self.kind} takes none; give its confidence")

    def show(self, code: Code) -> Value:
        """The value that a code stands for today."""
        raise NotImplementedError

    def as_of_now(self, code: Code) -> Code:
        """With the classes that those in it count as."""
        return self.read(self.show(code))

    def cell(self, value: Value) -> str | int | float:
        """The reverse of `parse`, for a format that has no lists."""
        assert not isinstance(value, list)
        return value

    def is_right(self, code: Code, truth: Code) -> bool:
        return self.show(code) == self.show(truth)

    def layout(self, n_classes: int) -> Layout:
        """Of one item's record, in a plan that knew so many of the question's lasting classes."""
        return [("confidence", "<u2"), ("source", "u1"), ("state", "u1")]

    def put(self, records: Records, at: int, code: Code) -> None:
        """Make one record hold a value that is beyond doubt."""

    def holds(self, records: Records, name: str) -> Marks:
        """For each record, whether its value is, or includes, the one of this name."""
        raise InvalidInput(f"a {self.kind} has no labels; search for it")

    def summarise(self, records: Records) -> dict[str, list[Any]]:
        """Each of `columns`, with an entry for each record. It means nothing without a source."""
        return {}


class ClassQuestion(Question, frozen=True, kw_only=True):
    """A kind whose values are made of classes."""

    entries: list[Class]
    former: list[FormerName] = []

    @cached_property
    def classes(self) -> Classes:
        return Classes(self.entries, self.former)
