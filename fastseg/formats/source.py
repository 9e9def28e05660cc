"""An input file as a stream of bytes: opened, inflated, and with errors that name it."""

import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from fastseg.errors import InputError

STDIN = "-"
HEAD_BYTES = 1 << 16
# PubMed's files inflate 5 to 12 times; only a bomb or a file of one repeated record passes this.
MAX_INFLATION = 200
_INFLATION_GRACE_BYTES = 64 << 20


@dataclass(frozen=True)
class Source:
    name: str  # what rows carry as `source`
    head: bytes  # the first HEAD_BYTES of `stream`, which still holds them
    stream: BinaryIO
    bytes_read: Callable[[], int]  # of the file as it is stored


@contextmanager
def open_source(path: str | os.PathLike[str]) -> Iterator[Source]:
    """Open a file, or standard input for `-`. Any error inside the block names the file."""
    is_stdin = path == STDIN
    try:
        with ExitStack() as stack:
            file = sys.stdin.buffer if is_stdin else stack.enter_context(Path(path).open("rb"))
            head, stream = _peek(file)
            if head.startswith(b"\x1f\x8b"):
                head, stream = _peek(io.BufferedReader(_Inflating(stream)))
            name = os.fsencode(Path(path).name).decode(errors="replace")
            yield Source(
                "stdin" if is_stdin else name, head, stream, file.tell if file.seekable() else int
            )
    except (InputError, OSError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{'standard input' if is_stdin else path}: {cause}") from error


def _peek(stream: Any) -> tuple[bytes, BinaryIO]:
    head = stream.read(HEAD_BYTES)
    if stream.seekable():
        stream.seek(-len(head), io.SEEK_CUR)
        return head, stream
    return head, io.BufferedReader(_Replaying(head, stream))


class _Replaying(io.RawIOBase):
    """A stream that cannot seek, with the bytes already taken from it put back."""

    def __init__(self, head: bytes, rest: Any) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._head.readinto(buffer) or self._rest.readinto1(buffer)


class _Counting(io.RawIOBase):
    def __init__(self, stream: Any) -> None:
        self._stream, self.count = stream, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._stream.readinto(buffer)
        self.count += size
        return size


class _Inflating(io.RawIOBase):
    def __init__(self, stream: BinaryIO) -> None:
        from isal import igzip

        self._packed = _Counting(stream)
        self._gzip = igzip.IGzipFile(fileobj=self._packed)
        self._inflated = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        from isal import igzip, isal_zlib

        try:
            size = self._gzip._buffer.readinto(buffer)  # GzipFile's own would copy each byte twice
        except EOFError:
            raise InputError("the gzip file is cut off") from None
        except (igzip.BadGzipFile, isal_zlib.error) as error:  # type: ignore[misc]  # isal's stub
            raise InputError(f"the gzip file is corrupt ({error})") from None
        self._inflated += size
        if self._inflated > _INFLATION_GRACE_BYTES + MAX_INFLATION * self._packed.count:
            raise InputError(f"it inflates past the limit of {MAX_INFLATION} times its gzip size")
        return size
