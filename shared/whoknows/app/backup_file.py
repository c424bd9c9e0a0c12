"""The backup file: a gzip stream of one line that names the format, and then frames.

A frame is a MessagePack record after its length in four bytes. Each project begins with a
`ProjectFrame`, and `EndFrame` closes the file. gzip's own checksum covers all of it.
"""

import gzip
import re
import zlib
from collections.abc import Iterable, Iterator
from os import SEEK_END
from typing import IO, Final

import msgspec

from whoknows.domain import limits
from whoknows.errors import InvalidInput
from whoknows.formats.expansion import allowance, check_expansion
from whoknows.store.frames import EndFrame, Frame, damaged

FORMAT: Final = 2
FRAME_BYTES: Final = 2 * limits.IMAGE_BYTES
# Items shrink about as much at the lowest level, which is several times faster than the default.
_LEVEL, _GZIP = 1, 16 + zlib.MAX_WBITS
_decoder = msgspec.msgpack.Decoder(Frame | EndFrame)


def write(frames: Iterable[Frame]) -> Iterator[bytes]:
    packer = zlib.compressobj(_LEVEL, wbits=_GZIP)
    yield packer.compress(b"whoknows backup %d\n" % FORMAT)
    for frame in frames:
        if packed := packer.compress(_framed(frame)):
            yield packed
    yield packer.compress(_framed(EndFrame())) + packer.flush()


def read(file: IO[bytes]) -> Iterator[Frame]:
    """The file is known to be whole only once the last frame has been read."""
    allowed = allowance(file.seek(0, SEEK_END))
    file.seek(0)
    with gzip.GzipFile(fileobj=file, mode="rb") as stream:
        try:
            _check_format(stream)
            while not isinstance(frame := _next_frame(stream, allowed), EndFrame):
                yield frame
            if stream.read(1):
                raise damaged("it goes on past its end")
        except EOFError:
            raise InvalidInput("the backup is cut short; nothing was restored") from None
        except (gzip.BadGzipFile, zlib.error, msgspec.DecodeError, UnicodeError) as error:
            raise damaged(error) from None


def _framed(frame: Frame | EndFrame) -> bytes:
    record = msgspec.msgpack.encode(frame)
    return len(record).to_bytes(4) + record


def _check_format(stream: gzip.GzipFile) -> None:
    try:
        first = re.fullmatch(rb"whoknows backup ([0-9]+)\n", stream.readline(32))
    except gzip.BadGzipFile:
        first = None
    if first is None:
        raise InvalidInput("the file is not a whoknows backup")
    if int(first[1]) > FORMAT:
        raise InvalidInput(
            f"the backup has format {int(first[1])}, and this whoknows reads up to {FORMAT}; "
            "upgrade whoknows"
        )


def _next_frame(stream: gzip.GzipFile, allowed: int) -> Frame | EndFrame:
    if (size := int.from_bytes(stream.read(4))) > FRAME_BYTES:
        raise damaged(f"a record claims {size:,} bytes")
    check_expansion("the backup", stream.tell() + size, allowed)
    frame: Frame | EndFrame = _decoder.decode(stream.read(size))
    return frame
