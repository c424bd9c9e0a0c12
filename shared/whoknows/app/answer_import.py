"""Adding answers that were collected elsewhere, with their labelers.

Every answer is checked before the import's items are committed. They are logged after that, and
a run that dies halfway is finished by the next, as answers already there are passed over.
"""

from array import array
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import chain, compress, islice
from typing import IO

import msgspec
import numpy as np

from whoknows.app import review
from whoknows.app.answers import VERDICT_NAMES
from whoknows.app.item_import import ItemImport
from whoknows.app.members import ensure_labeler
from whoknows.domain import limits
from whoknows.domain.answers import answer_time, check_answer, labeler_name
from whoknows.domain.events import Answered
from whoknows.domain.responses import NOTHING, Note, Payload, payload_of
from whoknows.errors import InvalidInput, TooLarge
from whoknows.formats import ForeignAnswer, Ledger
from whoknows.formats.ledger import Fate
from whoknows.formats.reading import NO_ITEM, REPEATED
from whoknows.store import events, members, pool
from whoknows.store.connection import CHUNK
from whoknows.store.events import ImportedAnswer

Numbered = Iterable[tuple[int, ForeignAnswer]]
_VERDICTS = {name: int(verdict) for verdict, name in VERDICT_NAMES.items()}
_decode_rows = msgspec.json.Decoder(list[ImportedAnswer]).decode


class Standing(IntEnum):
    """An answer in a file, beside the project's answers and the file's earlier ones."""

    NEW = 0
    SAME = 1
    DIFFERS = 2
    REPEATS = 3
    CONTRADICTS = 4
    NO_ITEM = 5


class AnswerImport:
    """One file's answers. Between the check and the log they wait in `spool`, an empty file."""

    def __init__(
        self, adding: ItemImport, spool: IO[bytes], models: Iterable[str], update: bool
    ) -> None:
        """`models` are the names of those that predict in the same file."""
        self._adding, self._spool, self._update = adding, spool, update
        self._labelers, self._questions = _Labelers(adding, models), adding.state.questions
        self._standings, self._excluded = np.empty(0, np.int8), set[int]()
        # Most answers in most files are a bare label.
        self._read_plain = lru_cache(4096)(
            lambda label, sure: self._read(ForeignAnswer("", "", label, sure))
        )

    def check(self, answers: Numbered, ledger: Ledger, *, with_items: bool) -> None:
        """This refuses the first answer that could not be added.

        In a file `with_items`, an answer whose item is missing shares that item's fate.
        """
        adding, remaining = self._adding, iter(answers)
        numbers, pairs, gists, standings = array("q"), array("q"), array("q"), array("b")
        while part := list(islice(remaining, CHUNK)):
            ids = list({id for _, a in part for id in (a.item, a.harder_than, a.easier_than) if id})
            indices, rows, first = pool.indices_of(adding.project, ids), [], len(numbers)
            for number, answer in part:
                try:
                    row, gist = self._row(answer, indices, with_items)
                except InvalidInput as error:
                    raise InvalidInput(f"{adding.place(number)}: {error}") from None
                rows.append(row)
                numbers.append(number)
                pairs.append(row.item * limits.LABELERS + row.labeler)
                gists.append(gist)
                standings.append(Standing.NEW if row.item >= 0 else Standing.NO_ITEM)
            for at, earlier in self._earlier(rows):
                rows[at].replaces = earlier.ordinal
                same = gists[first + at] == self._gist_of(earlier)
                standings[first + at] = Standing.SAME if same else Standing.DIFFERS
            self._spool.write(msgspec.json.encode(rows) + b"\n")

        found, said = np.array(standings, np.int8), np.array(gists)
        _, earliest, pair_of = np.unique(pairs, return_index=True, return_inverse=True)
        later = (earliest[pair_of] != np.arange(len(found))) & (found != Standing.NO_ITEM)
        agrees = said == said[earliest[pair_of]]
        found[later] = np.where(agrees, Standing.REPEATS, Standing.CONTRADICTS)[later]
        for standing, (fate, reason) in _fates(self._update).items():
            ledger.add("answers", fate, reason, np.array(numbers)[found == standing].tolist())
        self._standings = found

    def add(self) -> None:
        """The items must be committed."""
        project, indices = self._adding.project, dict[int, int]()
        if len(self._standings):
            events.add_answers(self._adding.lock, self._wanted(indices))
        excluded = sorted(indices[labeler] for labeler in self._excluded & indices.keys())
        for member in members.read(project, excluded):
            if member.index >= self._adding.state.counts.members:
                review.exclude(project, member, True)

    def _wanted(self, indices: dict[int, int]) -> Iterator[ImportedAnswer]:
        """`indices` gets each labeler's index in the project, to which it is added if need be."""
        taken = [Standing.NEW, Standing.DIFFERS] if self._update else [Standing.NEW]
        self._spool.seek(0)
        rows = chain.from_iterable(map(_decode_rows, self._spool))
        for row in compress(rows, np.isin(self._standings, taken).tolist()):
            if row.labeler not in indices:
                name = self._labelers.names[row.labeler]
                indices[row.labeler] = ensure_labeler(self._adding.project, name)
            row.labeler = indices[row.labeler]
            yield row

    def _row(
        self, answer: ForeignAnswer, indices: dict[str, int], with_items: bool
    ) -> tuple[ImportedAnswer, int]:
        """Its labeler goes by its number in the file."""
        if (item := indices.get(answer.item, -1)) < 0 and not with_items:
            raise InvalidInput(
                f"there is no item {answer.item!r:.80}; import the items first, or "
                "if this file has their texts, name that column with `text`"
            )
        details = answer.answers or answer.probabilities or answer.comment or answer.broken
        if (
            details
            or answer.confidence is not None
            or answer.difficulty is not None
            or not isinstance(answer.label, str)
        ):
            payload, gist = self._read(answer)
        else:
            payload, gist = self._read_plain(answer.label, answer.sure)
        row = ImportedAnswer(self._labelers.number(answer.labeler), item, payload)
        row.at, row.over_budget = answer_time(answer.answered_at), answer.over_budget
        if answer.seconds is not None:
            row.seconds = msgspec.json.encode(answer.seconds).decode()
        if answer.verdict and not payload.sure and payload.said != str(NOTHING):
            row.verdict = _VERDICTS.get(answer.verdict.lower())
        for field, id in (("harder_than", answer.harder_than), ("easier_than", answer.easier_than)):
            if id in indices:
                row.comparison, row.compared_item = field, indices[id]
        if answer.excluded:
            self._excluded.add(row.labeler)
        return row, gist

    def _read(self, answer: ForeignAnswer) -> tuple[Payload, int]:
        check_answer(answer)
        responses = answer.responses(self._questions)
        payload = payload_of(
            self._questions, responses, answer.difficulty, answer.comment, answer.broken
        )
        note = Note((answer.comment or "").strip(), answer.broken)
        return payload, hash((*((repr(r.code), r.sure) for r in responses), note))

    def _gist_of(self, stored: Answered) -> int:
        """Two answers count as the same where this is, whatever their confidence or their time."""
        responses = zip(self._questions, stored.responses(len(self._questions)), strict=True)
        said = (
            (repr(None if r.code is None else q.as_of_now(r.code)), r.sure) for q, r in responses
        )
        return hash((*said, stored.note or Note()))

    def _earlier(self, rows: list[ImportedAnswer]) -> Iterator[tuple[int, Answered]]:
        """The project's answers by the same labeler on the same item, each with its row's place."""
        known, counts = self._labelers.known, self._adding.state.counts
        pairs = {
            at: (known[row.labeler], row.item)
            for at, row in enumerate(rows if counts.answers else ())
            if row.labeler in known and 0 <= row.item < counts.items
        }
        stored = events.standing_answers(self._adding.project, list(pairs.values()))
        return ((at, stored[pair]) for at, pair in pairs.items() if pair in stored)


def _fates(update: bool) -> dict[Standing, tuple[Fate, str]]:
    differs = f"the labeler gave another before, {'updated' if update else 'not updated'}"
    return {
        Standing.NEW: ("added", ""),
        Standing.SAME: ("existing", ""),
        Standing.DIFFERS: ("changed", differs),
        Standing.REPEATS: ("left_out", REPEATED),
        Standing.CONTRADICTS: ("left_out", "an earlier row has another answer by this labeler"),
        Standing.NO_ITEM: ("left_out", NO_ITEM),
    }


class _Labelers:
    """A number for each of a file's labelers."""

    def __init__(self, adding: ItemImport, models: Iterable[str]) -> None:
        self._state, self._models = adding.state, set(map(members.id_for, models))
        self._project, self._by_name, self._by_id = (
            adding.project,
            dict[str, int](),
            dict[str, int](),
        )
        self.names: list[str] = []
        self.known: dict[int, int] = {}
        """The index of each that the project has already."""

    def number(self, name: str) -> int:
        if name not in self._by_name:
            if (id := members.id_for(clean := labeler_name(name))) not in self._by_id:
                self._add(id, clean)
            self._by_name[name] = self._by_id[id]
        return self._by_name[name]

    def _add(self, id: str, name: str) -> None:
        index = members.index_of(self._project, id)
        if id in self._models or index in self._state.models:
            raise InvalidInput(f"{id!r:.80} is a model's name, so it cannot give answers")
        self._by_id[id] = len(self.names)
        self.names.append(name)
        if index is not None:
            self.known[self._by_id[id]] = index
        if self._state.counts.members + len(self.names) - len(self.known) > limits.LABELERS:
            raise TooLarge(f"a project has at most {limits.LABELERS:,} labelers")
