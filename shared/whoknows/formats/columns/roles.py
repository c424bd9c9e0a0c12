"""The columns of a sheet, each of which can be given one role."""

from collections.abc import Iterable, Sequence
from typing import Final

from whoknows.domain.questions import Question
from whoknows.errors import InvalidInput
from whoknows.formats.names import key, listed
from whoknows.formats.reading import SHOWN, ColumnRole, Layout, OpenOption, Role, Unclear
from whoknows.formats.source import InputFile, Sheet

_OPTIONS: Final[dict[str, Role]] = {
    **{role: role for role in ("id", "text", "field", "image", "audio")},
    **{role: role for role in ("label", "gold", "labeler")},
    "prediction": "prediction",
    "confidence": "confidence",
    "wide": "answer",
    "features": "feature",
    "keep": "meta",
}


class Roles:
    def __init__(self, source: InputFile, sheet: Sheet) -> None:
        self.source, self.sheet = source, sheet
        self.keys = [key(name) for name in sheet.names]
        self._roles: dict[int, Role] = {}
        self.id_names_image = False
        """Whether the id column is also the name of each item's image file."""
        self.identifying: Sequence[int] = ()
        """Without an id, the columns that tell items apart beside what they show."""
        self.titles: dict[int, str] = {}
        """What a column stands for, where that is not its name: `prompt` for `Input.prompt`."""
        self.questions: dict[int, Question] = {}
        """For the columns that are known to speak of one."""

    def take_options(self) -> None:
        for option, role in _OPTIONS.items():
            value = getattr(self.source.options, option)
            for name in [value] if isinstance(value, str) else value or ():
                column = self._named(name, option)
                if (earlier := self._roles.setdefault(column, role)) != role:
                    raise InvalidInput(f"Column {name!r:.60} cannot be both {earlier} and {role}.")
        self.give("meta", [column for column in self.free() if not self.sheet.names[column]])

    def _named(self, name: str, option: str) -> int:
        if name in self.sheet.names:
            return self.sheet.names.index(name)
        if key(name) and key(name) in self.keys:
            return self.keys.index(key(name))
        raise self.ask(f"There is no column {name!r:.60} for `{option}`.", option, self.named())

    def give(self, role: Role, columns: Iterable[int]) -> None:
        self._roles.update(dict.fromkeys(columns, role))

    def free(self, among: Sequence[str] | None = None) -> list[int]:
        """The columns without a role; or those of them that have these names, in that order."""
        free = [column for column in range(len(self.keys)) if column not in self._roles]
        if among is None:
            return free
        named = [column for column in free if self.keys[column] in among]
        return sorted(named, key=lambda column: among.index(self.keys[column]))

    def all(self, *roles: Role) -> list[int]:
        """In the order in which they got the role."""
        return [column for column, given in self._roles.items() if given in roles]

    def one(self, role: Role) -> int | None:
        return next(iter(self.all(role)), None)

    def settle(self, role: Role, candidates: Sequence[int]) -> int | None:
        """Give the role to the first candidate, unless a column has it already."""
        if not self.all(role):
            self.give(role, candidates[:1])
        return self.one(role)

    @property
    def has_content(self) -> bool:
        return self.id_names_image or bool(self.all(*SHOWN, "feature"))

    def named(self) -> list[int]:
        return [
            column for column, name in enumerate(self.sheet.names[: self.sheet.visible]) if name
        ]

    def names(self, columns: Iterable[int]) -> list[str]:
        return [self.sheet.names[column] for column in columns]

    def title(self, column: int) -> str:
        return self.titles.get(column) or self.sheet.names[column]

    def layout(self, tool: str = "", features: Sequence[str] = ()) -> Layout:
        sheet = self.sheet
        columns = [
            ColumnRole(name=name, role=self._roles.get(column, "unused"))
            for column, name in enumerate(sheet.names[: sheet.visible])
            if name or sheet.values(column)
        ]
        format = f"{sheet.format} ({tool})" if tool else sheet.format
        layout = Layout(format=format, columns=columns, features=list(features))
        layout.notes = self.source.notes  # The same list, as reading the rows may add to it.
        return layout

    def ask(
        self, message: str, option: str, columns: Iterable[int], questions: Iterable[int] = ()
    ) -> Unclear:
        """The refusal of a table that fits several readings, or none.

        `questions` are the columns that may each hold the answers to a question of its own.
        """
        return Unclear(
            f"{message} The columns are {listed(self.names(self.named()))}.",
            OpenOption(option=option, choices=self.names(columns)),
            self.layout(),
            questions=list(map(self.title, questions)),
        )
