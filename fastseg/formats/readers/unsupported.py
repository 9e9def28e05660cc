"""Files that people try and fastseg does not read, each refused by name."""

import re
from typing import NoReturn

from fastseg.errors import InputError
from fastseg.formats.source import HEAD_BYTES, Source

_UNPACK = "unpack it first (only gzip is read as it is)"
_EXPORT = "export the records as RIS or CSV, with abstracts"
_BINARY = {
    b"%PDF": f"it is a PDF; {_EXPORT}",
    b"\xd0\xcf\x11\xe0": "it is an old Excel (.xls) or Word file, or has a password; "
    "save it as .xlsx or CSV",
    b"BZh": f"it is a bzip2 file; {_UNPACK}",
    b"\xfd7zXZ": f"it is an xz file; {_UNPACK}",
    b"\x28\xb5\x2f\xfd": f"it is a Zstandard file; {_UNPACK}",
    b"7z\xbc\xaf": f"it is a 7-Zip archive; {_UNPACK}",
    b"Rar!": f"it is a RAR archive; {_UNPACK}",
    b"\x1f\x8b": f"it is gzipped twice; {_UNPACK}",
    b"PK\x05\x06": "it is an empty zip archive",
    b"SQLite format": f"it is an SQLite database, such as an EndNote or Zotero library; {_EXPORT}",
    b"ARROW1": "it is an Arrow (Feather) file; save it as Parquet",
}
# A text is of the kind when every one of its patterns starts a line.
_TEXT = {
    "BibTeX": [r"@[A-Za-z]+ ?\{.*,"],
    "JSON under a line that is not JSON": [r'(?:\[ *)?(?:\{| +)"\w+" ?: ?["\d[{]'],
    "PubMed RCT text without a tab after each label": [r"###\d+\W*$"],
    "rich text (RTF)": [r"\{\\rtf"],
    "Scopus's plain text export": ["Scopus *$", "EXPORT DATE"],
    "RefWorks tagged text": [r"RT \w", r"(?:T1|A1) \w"],
    "PubMed's summary export, which has no abstracts": [r"1: \w", r".*\bPMID:\s\d+[.;]"],
    "a list of PMIDs or DOIs, with no abstracts": [
        r"\A(?:\s*+(?:\d{1,9}|10\.\d+/\S+) *\n)+\s*+\S*+\s*+\Z"
    ],
    "tagged text of an unknown kind": [
        r"(?:TI|T1|%T)[-: \xa0]+\S",
        r"(?:AB|N2|AU|A1|%A|%X)[-: \xa0]",
    ],
    "a database's text report": [
        r"(?i: *(?:title|authors?) *(?::|$))",
        r"(?i: *(?:abstract|source|publication (?:title|year)) *(?::|$))",
    ],
}


def refuse_binary(source: Source) -> NoReturn:
    for start, message in _BINARY.items():
        if source.head.startswith(start):
            raise InputError(message)
    if source.head[257:262] == b"ustar":
        raise InputError(f"it is a tar archive; {_UNPACK}")
    raise InputError(
        "it is binary data, or UTF-16 with no byte-order mark; if it is text, save it as UTF-8"
    )


def refuse_known_text(text: str) -> None:
    """Keep an export that no reader took from passing as plain text."""
    head = text[:HEAD_BYTES]
    for name, patterns in _TEXT.items():
        if all(re.search(f"^{pattern}", head, re.MULTILINE) for pattern in patterns):
            raise InputError(f"it looks like {name}; use a supported format, such as RIS or CSV")
