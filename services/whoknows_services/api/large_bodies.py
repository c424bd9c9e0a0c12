"""Reading a large body of items in little memory, while the process goes on serving labelers.

FastAPI would hold the body and every value in it at once, and parse and validate it on the event
loop, in calls that keep the GIL for seconds. Here it goes to disk, and is read a piece at a time.
"""

import json
import re
from collections.abc import Callable, Coroutine, Iterator
from itertools import pairwise
from tempfile import SpooledTemporaryFile
from typing import IO, Any

import msgspec
import numpy as np
from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from pydantic import ValidationError

from whoknows.domain import limits
from whoknows.errors import InvalidInput
from whoknows.schemas.common import explain

PIECE = limits.MIB // 4  # Bytes. Parsing and validating them takes a few milliseconds.

_OPENING = re.compile(rb'\s*\{\s*"items"\s*:\s*\[')
_BETWEEN = re.compile(rb"\}\s*,\s*(?=\{)")
_MARKS = bytes(byte in b'"[]{}' for byte in range(256))
_NESTING = np.array([(byte in b"[{") - (byte in b"]}") for byte in range(256)])


class LargeBodyRoute(APIRoute):
    """For routes whose body, if they have one, is a model with a list of `items`.

    Where the items are objects, the handler may get them as a mere iterable with a length.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle, field = super().get_route_handler(), self.body_field
        if field is None:
            return handle

        async def handle_in_pieces(request: Request) -> Response:
            with SpooledTemporaryFile(limits.BODY_BYTES) as file:
                return await handle(_Request(request, field.field_info.annotation, file))

        return handle_in_pieces


class _Request(Request):
    def __init__(self, request: Request, model: Any, file: IO[bytes]) -> None:
        super().__init__(request.scope, request.receive)
        self._model, self._file = model, file

    async def body(self) -> bytes:
        """Only the start of a large one. FastAPI just looks whether there is any."""
        if not hasattr(self, "_body"):
            async for chunk in self.stream():
                await run_in_threadpool(self._file.write, chunk)
            self._file.seek(0)
            self._body = self._file.read(limits.BODY_BYTES + 1)
        return self._body

    async def json(self) -> Any:
        if not hasattr(self, "_json") and len(await self.body()) > limits.BODY_BYTES:
            self._json = await run_in_threadpool(_read, self._file, self._model)
        return await super().json()


def _read(file: IO[bytes], model: Any) -> Any:
    """The body, found valid, which FastAPI then passes over. Or else, for it to refuse."""
    if cuts := list(_cuts(file)):
        return model.model_construct(items=_Items(file, model, cuts))
    file.seek(0)
    return _patiently(file.read())


class _Items:
    """A body's items. Each pass over them reads the file again."""

    def __init__(self, file: IO[bytes], model: Any, cuts: list[tuple[int, int]]) -> None:
        self._file, self._model = file, model
        self._pieces = [(a[1], b[0]) for a, b in pairwise([(0, 0), *cuts, (-1, -1)])]
        self._count = 0
        for item in self:
            self._count += 1
            if self._count > limits.ITEMS_PER_CALL:  # So that the model words the refusal.
                self._validated({"items": [item] * self._count}, 0)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Any]:
        before = 0
        for start, stop in self._pieces:
            items = self._validated(self._parsed(start, stop), before)
            before += len(items)
            yield from items

    def _parsed(self, start: int, stop: int) -> Any:
        """The piece, made into a body of its own."""
        opening = b'{"items":[' if start else b""
        self._file.seek(start)
        body = opening + (self._file.read() if stop < 0 else self._file.read(stop - start) + b"]}")
        try:
            return msgspec.json.decode(body)
        except msgspec.DecodeError:  # The slower parser takes what it takes in a small body.
            try:
                return _patiently(body)
            except json.JSONDecodeError as error:
                error.pos += start - len(opening)
                raise

    def _validated(self, body: Any, before: int) -> list[Any]:
        try:
            return list(self._model.model_validate(body).items)
        except ValidationError as error:
            first = error.errors()[0]
            place = [p + before if at == 1 else p for at, p in enumerate(first["loc"])]  # type: ignore[operator]
            raise InvalidInput(explain(place, first)) from None


def _patiently(body: bytes) -> Any:
    # Calling back into Python after each object is what lets other threads run.
    return json.loads(body, object_hook=lambda fields: fields)


def _cuts(file: IO[bytes]) -> Iterator[tuple[int, int]]:
    """Where one item ends and the next begins, about once in every `PIECE` bytes."""
    file.seek(0)
    if not _OPENING.match(file.read(PIECE)):
        return
    start, quotes, depth = file.seek(0), 0, 0
    while block := file.read(PIECE):
        if b"\\" in block:
            block = block.replace(b"\\\\", b"..").replace(b'\\"', b"..")
            block += b"." * len(file.read(block.endswith(b"\\")))
        places = np.flatnonzero(np.frombuffer(block.translate(_MARKS), bool))
        marks = np.frombuffer(block, np.uint8)[places]
        quoted = (quotes + np.cumsum(marks == ord('"'))) % 2 == 1
        steps = np.where(quoted, 0, _NESTING[marks])
        depths = depth + np.cumsum(steps)
        # Inside the body and its list, the depth is 2. Past the list's end there is no cut.
        ends = places[(steps < 0) & (depths == 1)]
        for end in places[(steps < 0) & (depths == 2)][::-1].tolist():
            if not ends.size and (gap := _BETWEEN.match(block, end)):
                yield start + end + 1, start + gap.end()
                break
        if ends.size:
            return
        if marks.size:
            quotes, depth = int(quoted[-1]), int(depths[-1])
        start += len(block)
