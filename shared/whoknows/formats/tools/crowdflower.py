"""The full report of CrowdFlower, now Appen: its own `_` columns, then answers, then inputs."""

from collections.abc import Callable

from whoknows.formats.columns import work
from whoknows.formats.reading import Reading
from whoknows.formats.source import Cells, InputFile, Sheet


def recognises(source: InputFile, sheet: Sheet) -> bool:
    names = {name.lower() for name in sheet.names}
    return {"_unit_id", "_worker_id"} <= names and work.has_columns(source, sheet, "_worker_id")


def read(source: InputFile, sheet: Sheet) -> Reading:
    roles = work.open_work(source, sheet, "_unit_id", "_worker_id")
    names = [name.lower() for name in sheet.names]
    # Each question has a column for the answer that its test questions expect.
    gold_of = {at: names.index(f"{n}_gold") for at, n in enumerate(names) if f"{n}_gold" in names}
    plain = [
        at
        for at in roles.free()
        if not names[at].startswith("_") and not names[at].endswith(("_gold", "_gold_reason"))
    ]
    candidates, inputs = work.split_inputs(roles, plain)
    questions = work.choose_questions(roles, [at for at in plain if at in gold_of] or candidates)
    golden, tainted = work.cell_of(sheet, "_golden"), work.cell_of(sheet, "_tainted")

    def expected(at: int) -> Callable[[Cells], object]:
        return lambda cells: None if golden(cells) == "false" else cells[gold_of[at]]

    gold = {at: expected(at) for at in questions if at in gold_of}
    return work.read_work(
        roles,
        "CrowdFlower",
        questions,
        [at for at in inputs if at not in gold_of],
        refused=lambda cells: "the work is marked as tainted" if tainted(cells) == "true" else None,
        known=work.known_from(roles, gold),
    )
