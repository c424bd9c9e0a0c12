"""A project's classes. Each keeps its index for good, through renames and merges."""

from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from whoknows.domain import limits
from whoknows.errors import Conflict, InvalidInput, TooLarge


class Class(Struct, frozen=True, omit_defaults=True):
    name: str
    description: str = ""
    merged_into: int | None = None


class FormerName(Struct, frozen=True, array_like=True):
    """So that an answer from a page that was opened before a change keeps its meaning."""

    name: str
    meant: int
    until: int
    """The last version of the classes in which the name stood for this class."""
    ended_at: int
    """In ms."""


def classes_seen(version: str | None) -> int | None:
    """The classes' part of the `version` that a labeler or a reviewer sends back."""
    return int(version.partition(".")[0]) if version else None


def identity(name: str) -> str:
    """Names that differ only in case are one class, but for single letters, as in handwriting."""
    return name if len(name) == 1 else name.casefold()


class Classes:
    def __init__(self, entries: Sequence[Class], former: Sequence[FormerName] = ()) -> None:
        self.entries, self.former = list(entries), list(former)
        self.live = [index for index, entry in enumerate(entries) if entry.merged_into is None]
        """The indices of the classes that can be answered."""
        self.current = [
            i if c.merged_into is None else c.merged_into for i, c in enumerate(entries)
        ]
        """For each index, the live class that it counts as."""
        self.names = [entries[index].name for index in self.live]
        self.indices = dict(zip(self.names, self.live, strict=True))

    @property
    def descriptions(self) -> dict[str, str]:
        live = (self.entries[index] for index in self.live)
        return {entry.name: entry.description for entry in live if entry.description}

    @property
    def present_names(self) -> dict[str, str]:
        """From each name that a class has or had to the name under which it counts now."""
        return {name: str(self.name(self.meant(name, None))) for name in (*self._past, *self.names)}

    @cached_property
    def parts(self) -> dict[int, list[int]]:
        """For each live class, the indices that count as it."""
        parts: dict[int, list[int]] = {index: [] for index in self.live}
        for index, now in enumerate(self.current):
            parts[now].append(index)
        return parts

    def name(self, index: int) -> str | None:
        return None if index < 0 else self.entries[self.current[index]].name

    def index(self, name: str) -> int:
        """A class by name, in any letter case where that is unambiguous."""
        found = self.indices.get(name, self._folded.get(name.strip().casefold()))
        if found is None:
            some = ", ".join(self.names[:10]) + (", …" if len(self.names) > 10 else "")
            raise InvalidInput(f"label {name!r:.80} is not one of the project's classes: {some}")
        return found

    def meant(self, name: str, seen: int | None) -> int:
        """The class that a name, present or former, stood for in that version, or else last."""
        past = self._past.get(name, ())
        for former in past:
            if seen is not None and seen <= former.until:
                return former.meant
        return past[-1].meant if past and name not in self.indices else self.index(name)

    def reused_at(self, name: str) -> int:
        """When this name last ceased to mean another class than it does now, or 0."""
        meant = self.meant(name, None)
        return max((f.ended_at for f in self._past.get(name, ()) if f.meant != meant), default=0)

    def ended_by(self, entries: Sequence[Class], version: int, now: int) -> list[FormerName]:
        """The former names once these entries have replaced the present version."""
        after = Classes(entries).indices
        ended = ((name, index) for name, index in self.indices.items() if after.get(name) != index)
        return [*self.former, *(FormerName(*each, version, now) for each in ended)]

    def adding(self, name: str, description: str) -> list[Class]:
        if len(self.entries) >= limits.CLASSES:
            raise TooLarge(f"a project has at most {limits.CLASSES:,} classes")
        return [*self.entries, Class(self._unused(name), description)]

    def changing(self, name: str, new_name: str | None, description: str | None) -> list[Class]:
        entries, index = list(self.entries), self.index(name)
        if new_name is not None and new_name != entries[index].name:
            entries[index] = replace(entries[index], name=self._unused(new_name, index))
        if description is not None:
            entries[index] = replace(entries[index], description=description)
        return entries

    def merging(self, name: str, into: str) -> list[Class]:
        ending, target = self.index(name), self.index(into)
        if ending == target:
            raise InvalidInput("a class cannot be merged into itself")
        if len(self.live) <= 2:
            raise InvalidInput("a project needs at least two classes")
        return [
            replace(entry, merged_into=target) if current == ending else entry
            for entry, current in zip(self.entries, self.current, strict=True)
        ]

    def _unused(self, name: str, renamed: int | None = None) -> str:
        for other, index in self.indices.items():
            if index != renamed and identity(other) == identity(name):
                raise Conflict(f"there is already a class {other!r}")
        return name

    @cached_property
    def _past(self) -> dict[str, list[FormerName]]:
        past: dict[str, list[FormerName]] = {}
        for former in self.former:
            past.setdefault(former.name, []).append(former)
        return past

    @cached_property
    def _folded(self) -> dict[str, int | None]:
        folded: dict[str, int | None] = {}
        for name, index in self.indices.items():
            folded[name.casefold()] = None if name.casefold() in folded else index
        return folded
