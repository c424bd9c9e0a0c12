"""The questions that a file is read for, by the names that they have in it."""

from collections.abc import Sequence

from whoknows.domain.questions import Question, Questions
from whoknows.errors import InvalidInput
from whoknows.formats.names import key


class Asked:
    def __init__(self, questions: Questions | None, chosen: Sequence[str] = ()) -> None:
        """`chosen` names some of them. A project's only question may have any name in a file."""
        self.chosen = bool(chosen)
        self.one_choice = questions is None or questions.lone_choice is not None
        """A file then gives classes, and need not name their question."""
        self.pair: Sequence[str] = (questions and questions.pair) or ()
        self._by_name: dict[str, Question] = {q.name: q for q in questions or ()}
        every = {key(name) for name in self._by_name}
        if questions and len(questions) == len(chosen) == 1:
            self._by_name = {chosen[0]: questions[0]}
        elif questions and chosen:
            try:
                self._by_name = {name: questions[questions.place(name)] for name in chosen}
            except InvalidInput as error:
                raise InvalidInput(f"`question`: {error}.") from None
        self._by_key = {key(name): q for name, q in self._by_name.items() if key(name)}
        self.unchosen = every - {key(q.name) for q in self._by_name.values()}
        """The others' names, as keys."""
        self.all = list(self._by_name.values())
        self.only = self.all[0] if len(self.all) == 1 else None
        self.several = len(self.all) > 1

    def named(self, name: object) -> Question | None:
        return self._by_name.get(str(name)) or self._by_key.get(key(name))

    def within(self, name: str) -> tuple[Question, str] | None:
        """The question that begins or ends a name such as `topic_gold`, and the rest of it."""
        cuts = [at for at, mark in enumerate(name) if not mark.isalnum()]
        parts = [(name[:at], name[at + 1 :]) for at in cuts]
        for part, rest in sorted(parts + [p[::-1] for p in parts], key=lambda p: -len(p[0])):
            if key(rest) and (question := self.named(part)):
                return question, rest.strip(" ._-:()")
        return None
