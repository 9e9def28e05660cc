"""PubTator: `id|t|title` and `id|a|abstract` lines, then annotations, which are skipped."""

import re
from collections.abc import Iterator

from fastseg.errors import InputError
from fastseg.formats.readers.citations import citation_batches
from fastseg.formats.readers.text import read_text, unwrap
from fastseg.formats.source import Source
from fastseg.records import RecordBatch

# A further line that is neither a passage nor an annotation is wrapped text.
_PASSAGE = re.compile(r"\n([^\s|]+)\|([ta])\|(.*(?:\n(?![^\s|]+(?:\t|\|\w+\|)).+)*)")


def read(source: Source) -> Iterator[RecordBatch]:
    ids: list[str] = []
    titles: list[str] = []
    abstracts: list[str] = []
    for key, kind, text in _PASSAGE.findall("\n" + read_text(source.stream).lstrip()):
        if kind == "t":
            ids.append(key)
            titles.append(unwrap(text))
            abstracts.append("")
        elif ids and ids[-1] == key:
            abstracts[-1] = unwrap(f"{abstracts[-1]}\n{text}")
        else:
            raise InputError(f"the PubTator abstract {key[:40]!r} does not follow its title line")
    return citation_batches(source.name, ids, {"title": titles, "abstract": abstracts})
