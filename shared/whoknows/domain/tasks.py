"""The list of background tasks.

Each has its body in app/tasks/, a rule for when it is due in store/lua/lib/work.lua, and a queue
of its own name, so that a worker can be given only some.
"""

from typing import Final, NamedTuple


class TaskKind(NamedTuple):
    exclusive: bool
    """A project has one run at a time, under a lock. Otherwise each run claims its own share."""


TASKS: Final = {
    "ingest": TaskKind(exclusive=True),
    "verify": TaskKind(exclusive=False),
    "plan": TaskKind(exclusive=True),
    "embed": TaskKind(exclusive=True),
    "report": TaskKind(exclusive=True),
    "map": TaskKind(exclusive=True),
    "deliver": TaskKind(exclusive=True),
}
