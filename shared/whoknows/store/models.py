"""Each question's trained learner, and their feature space, as plain arrays."""

from collections.abc import Mapping
from hashlib import sha256
from typing import NamedTuple

import msgspec
import numpy as np

from whoknows.errors import Conflict
from whoknows.learning.classifier.logistic import Logistic
from whoknows.store.connection import ProjectStore


class _Record(msgspec.Struct, frozen=True):
    space: str
    classes: list[int]
    weights: bytes
    bias: bytes
    question: int = 0


class StoredModel(NamedTuple):
    logistic: Logistic
    classes: list[int]
    """The lasting index of each of the learner's classes."""
    space: bytes


def space_version(space: bytes) -> str:
    return sha256(space).hexdigest()[:16]


def pack(models: Mapping[int, tuple[Logistic, list[int]]], space: str) -> bytes:
    """`models` has a learner and its classes, by the question's place."""
    records = []
    for place, (model, classes) in models.items():
        weights, bias = (np.asarray(part, "<f4").tobytes() for part in (model.weights, model.bias))
        records.append(_Record(space, classes, weights, bias, place))
    return msgspec.msgpack.encode(records)


def read_space(project: ProjectStore) -> bytes:
    space: bytes = project.redis.get(project.key("space")) or b""
    return space


def read(project: ProjectStore, place: int = 0) -> StoredModel:
    if (found := read_all(project).get(place)) is None:
        raise Conflict("there is no model yet: it needs at least one label")
    return found


def read_all(project: ProjectStore) -> dict[int, StoredModel]:
    """By the place of each question that has one."""
    packed, space = project.redis.mget(project.key("model"), project.key("space"))
    # Format 1 had one question, and stored its record bare.
    records = msgspec.msgpack.decode(packed, type=_Record | list[_Record]) if packed else []
    found = {}
    for record in records if isinstance(records, list) else [records]:
        bias = np.frombuffer(record.bias, "<f4")
        weights = np.frombuffer(record.weights, "<f4").reshape(-1, len(bias))
        found[record.question] = StoredModel(Logistic(weights, bias), record.classes, space)
    return found
