"""Telling whether an input is what it was, and what NLM says it should be."""

import hashlib
import re
from pathlib import Path
from typing import NamedTuple

from fastseg.errors import InputError
from fastseg.formats.source import STDIN


class Identity(NamedTuple):
    stamp: str  # cheap: size and times
    checksum: str


def stamp_of(path: Path | str) -> str | None:
    """None for what cannot be read twice, such as a pipe, and for what is not there."""
    try:
        if path == STDIN or not Path(path).is_file():
            return None
        status = Path(path).stat()
    except OSError:
        return None
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def identify(path: Path | str) -> Identity | None:
    """Also checks the file against the `.md5` beside it, if there is one."""
    from isal import isal_zlib

    if (stamp := stamp_of(path)) is None:
        return None
    listing = Path(f"{path}.md5")
    crc, md5 = 0, hashlib.md5(usedforsecurity=False) if listing.exists() else None
    try:
        with Path(path).open("rb") as file:
            while block := file.read(1 << 18):
                crc = isal_zlib.crc32(block, crc)
                if md5:
                    md5.update(block)
            size = file.tell()
        if md5 and md5.hexdigest().encode() not in re.findall(
            rb"\w{32}", listing.read_bytes().lower()
        ):
            raise InputError(f"{path}: its MD5 is not the one in {listing.name}; download it again")
    except OSError as error:
        raise InputError(f"{error.filename or path}: {error.strerror}") from None
    return Identity(stamp, f"{size} {crc:08x}")


def require_unchanged(path: Path | str, identity: Identity | None) -> None:
    if identity and stamp_of(path) != identity.stamp:
        raise InputError(f"{path}: it changed while it was being read")
