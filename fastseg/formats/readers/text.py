"""Bytes to text, within the limits that all readers share."""

import codecs
import re
from collections.abc import Iterator
from typing import BinaryIO

from fastseg.errors import InputError

MAX_RECORD_BYTES = 16 << 20
MAX_WHOLE_BYTES = 512 << 20
WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)


def too_long(what: str) -> InputError:
    return InputError(f"{what} is longer than the limit of {MAX_RECORD_BYTES >> 20} MB")


def read_whole(stream: BinaryIO, *, start: bytes = b"", has_lines: bool = False) -> bytes:
    blocks, size = [start], len(start)
    while block := stream.read(MAX_RECORD_BYTES):
        if has_lines and len(block) == MAX_RECORD_BYTES and not re.search(rb"[\r\n]", block):
            raise too_long("a line")
        blocks.append(block)
        size += len(block)
        if size > MAX_WHOLE_BYTES:
            raise InputError(
                f"it passes the limit of {MAX_WHOLE_BYTES >> 20} MB for a format that is read "
                "whole; split it, or use JSON Lines or Parquet"
            )
    return b"".join(blocks)


def decode(data: bytes) -> str:
    if data.isascii():  # spares the import, which brings lxml with it
        return data.decode()
    from bs4 import UnicodeDammit

    # Latin-1 takes any bytes, so the library never goes on to believe an `encoding=` in the text,
    # to ask whichever detector is installed, or to log. Reaching it means that nothing fitted.
    result = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"])
    marked = result.detector.sniffed_encoding
    if marked not in (None, result.original_encoding):
        raise InputError(f"it is marked as {marked}, but is damaged or cut off")
    if result.original_encoding == "latin-1" or result.unicode_markup is None:
        raise InputError("it is not UTF-8, UTF-16 or Windows-1252 text; save it as UTF-8")
    return result.unicode_markup


def unix_lines(text: str) -> str:
    if "\r" not in text:
        return text
    # `\r\r\n` is what Windows makes of `\r\n` written in text mode.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def read_text(stream: BinaryIO) -> str:
    """The whole file, with `\\n` for every kind of line end."""
    return to_text(read_whole(stream, has_lines=True))


def to_text(data: bytes) -> str:
    text = unix_lines(decode(data))
    # Files that were joined keep their marks, and DOS tools end a file with Ctrl-Z.
    return text.replace("\n\ufeff", "\n").lstrip("\ufeff").removesuffix("\x1a")


def cut_before(pattern: str, text: str) -> Iterator[str]:
    """Cut `text` before each match. The first piece is what precedes the first match."""
    start = 0
    for match in re.finditer(pattern, text):
        yield _record(text, start, match.start())
        start = match.start()
    yield _record(text, start, len(text))


def _record(text: str, start: int, end: int) -> str:
    if end - start > MAX_RECORD_BYTES:
        raise too_long("a record")
    return text[start:end]


def unwrap(text: str) -> str:
    if "\n" not in text:
        return text.strip()
    return " ".join(filter(None, map(str.strip, text.split("\n"))))
