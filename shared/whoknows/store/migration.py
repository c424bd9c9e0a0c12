"""From stored format 1 to format 2, in which a project has questions in place of classes.

Items, members and the log stand as they are, since format 2 writes a lone choice as format 1 did.
One script changes a project, whenever it is first read. So a process that is killed on the way
leaves each project in one format or the other, and the next goes on from there.
"""

from collections.abc import Iterator, Mapping, Sequence

import msgspec

from whoknows.domain.classes import Class, Classes, FormerName
from whoknows.domain.events import decode
from whoknows.domain.questions import LABEL, Choice
from whoknows.store.config import Config
from whoknows.store.connection import ProjectStore


def is_due(fields: Mapping[str, str]) -> bool:
    return "format" not in fields


def migrate(project: ProjectStore, fields: Mapping[str, str]) -> None:
    project.store.stamp_format()
    changed = changed_fields(fields, [*_reused_names(project), *_last_names(project)])
    # A plan of release 0.1.0 lacks figures that the status needs, and left no `open`.
    replan = "summary" in fields and "open" not in fields
    project.run("migrate", expected=fields["config"], fields=changed, replan=replan)


def changed_fields(fields: Mapping[str, str], names: Sequence[FormerName] = ()) -> dict[str, str]:
    config = msgspec.json.decode(fields["config"], type=dict)
    classes = Classes(msgspec.convert(config.pop("classes"), list[Class]))
    former = [each for each in names if classes.indices.get(each.name) != each.meant]
    question = Choice(name=LABEL, entries=classes.entries, former=former)
    old = msgspec.convert(config | {"questions": []}, Config)
    old.settings.pop("audit_share", None)
    return msgspec.structs.replace(old, questions=[question]).fields()


def _reused_names(project: ProjectStore) -> Iterator[FormerName]:
    for name, notes in project.redis.hgetall(project.key("reused")).items():
        for position, meant in (map(int, note.split(b":")) for note in notes.split()):
            ((_, entry),) = project.redis.xrange(project.key("log"), position, position)
            yield FormerName(name.decode(), meant, position - 1, decode([entry[b"e"]])[0].at)


def _last_names(project: ProjectStore) -> Iterator[FormerName]:
    position, now = int(project.redis.hget(project.key(), "classes_at") or 0), project.store.now()
    for name, meant in project.redis.hgetall(project.key("classes")).items():
        yield FormerName(name.decode(), int(meant), position - 1, now)
