"""A multi that a table spreads out, with a column of yes and no for each class."""

from whoknows.domain.questions import Question
from whoknows.formats import names
from whoknows.formats.cells import FLAGS, as_flag
from whoknows.formats.names import key
from whoknows.formats.source import Cells, InputFile, Sheet


def gathered(source: InputFile, sheet: Sheet) -> tuple[Sheet, list[int]]:
    """The table with a further column for each such question, and the columns it replaces."""
    found = {q.name: ticks for q in source.asked.all if (ticks := _ticks(source, sheet, q))}
    if not found:
        return sheet, []
    source.note(f"The classes of {names.listed(found)} are read from a column each.")

    def cell(ticks: dict[str, int], cells: Cells) -> str:
        flags = {name: as_flag(cells[at], sheet.names[at]) for name, at in ticks.items()}
        if all(flag is None for flag in flags.values()):
            return ""
        return "|".join(name for name, flag in flags.items() if flag) or "[]"

    extended = sheet.extended(list(found), lambda _, row: [cell(t, row) for t in found.values()])
    return extended, [at for ticks in found.values() for at in ticks.values()]


def _ticks(source: InputFile, sheet: Sheet, question: Question) -> dict[str, int]:
    """Each class's column, named `CLASS` or `QUESTION.CLASS`, unless the question has its own."""
    options, asked = source.options, source.asked
    if not question.takes_several or (asked.only and options.label):
        return {}
    places = {key(name): at for at, name in enumerate(sheet.names)}
    if key(question.name) in places or (
        asked.only and not places.keys().isdisjoint(names.LABEL[:2])
    ):
        return {}
    named = {*map(key, options.keep + options.features + options.wide)}
    ticks = {
        name: at
        for name in question.classes.names
        if (at := places.get(key(question.name + name), places.get(key(name)))) is not None
        if key(sheet.names[at]) not in named
        if {str(cell).strip().lower() for cell in sheet.values(at)} <= FLAGS.keys()
    }
    if len(set(ticks.values())) == len(question.classes.names):
        return ticks
    if len(ticks) > 1:
        missing = names.listed((name for name in question.classes.names if name not in ticks), 5)
        source.note(
            f"Nothing is read for {question.name!r}, as {missing} has no column of yes and no."
        )
    return {}
