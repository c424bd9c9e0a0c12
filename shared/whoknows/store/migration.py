"""From stored format 1 to format 2, in which a project has questions in place of classes.

Items, members and the log stand as they are, since format 2 writes a lone choice as format 1 did.
One script changes a project, whenever it is first read. So a process that is killed on the way
leaves each project in one format or the other, and the next goes on from there.
"""

from collections.abc import Mapping, Sequence
from itertools import chain

import msgspec

from whoknows.domain.classes import Class, Classes, FormerName
from whoknows.domain.events import ClassesChanged, decode
from whoknows.domain.questions import LABEL, Choice
from whoknows.store.config import Config
from whoknows.store.connection import ProjectStore
from whoknows.store.events import read_entries


def is_due(fields: Mapping[str, str]) -> bool:
    return "format" not in fields


def migrate(project: ProjectStore, fields: Mapping[str, str]) -> None:
    project.store.stamp_format()
    changed = changed_fields(fields, _former_names(project, fields))
    # A plan of release 0.1.0 lacks figures that the status needs, and left no `open`.
    replan = "summary" in fields and "open" not in fields
    project.run("migrate", expected=fields["config"], fields=changed, replan=replan)


def changed_fields(fields: Mapping[str, str], former: Sequence[FormerName] = ()) -> dict[str, str]:
    config = msgspec.json.decode(fields["config"], type=dict)
    entries = msgspec.convert(config.pop("classes"), list[Class])
    question = Choice(name=LABEL, entries=entries, former=list(former))
    old = msgspec.convert(config | {"questions": []}, Config)
    old.settings.pop("audit_share", None)
    return msgspec.structs.replace(old, questions=[question]).fields()


def _former_names(project: ProjectStore, fields: Mapping[str, str]) -> list[FormerName]:
    """From the log, up to the last change. Release 0.1.0 kept no versions, so there it is all."""
    has_versions, classes, version = "classes_at" in fields, Classes([]), -1
    logged = read_entries(project, 0, int(fields["classes_at" if has_versions else "position"]))
    for position, entry in enumerate(chain.from_iterable(logged), 1):
        for event in decode([entry]) if entry.startswith(b'["classes"') else ():
            assert isinstance(event, ClassesChanged)
            classes = Classes(event.classes, classes.ended_by(event.classes, version, event.at))
            version = position if has_versions else version
    return classes.former
