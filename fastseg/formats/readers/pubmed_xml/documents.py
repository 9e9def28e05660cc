"""One large XML stream as a series of small documents that hold only the wanted elements."""

import codecs
import io
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from lxml import etree

from fastseg.errors import InputError
from fastseg.formats.readers.batching import BATCH_BYTES
from fastseg.formats.readers.pubmed_xml.skimmer import MARGIN, Skimmer
from fastseg.formats.readers.text import MAX_RECORD_BYTES, too_long
from fastseg.formats.source import HEAD_BYTES, Source

MAX_ENTITY_CHARACTERS = 100
READ_BYTES = 1 << 19  # inflated and skimmed while still in the second-level cache
_SETS = (b"PubmedArticleSet", b"PubmedBookArticleSet", b"MedlineCitationSet", b"BookDocumentSet")
_ASIDE = rb"(?:\s|(?><\?.*?\?>)|(?><!--.*?-->))"
_QUOTED = rb"""(?:"[^"]*+"|'[^']*+')"""
_DOCTYPE = rb"""<!DOCTYPE(?:[^"'\[>]|%b|\[(?:%b|%b|[^\]"'])*+\])*+>""" % (_QUOTED, _ASIDE, _QUOTED)
_START = re.compile(
    rb"""\s*+((?:%b|%b)*+)(<([\w:.-]++)(?:[^"'>]|%b)*+>)""" % (_ASIDE, _DOCTYPE, _QUOTED), re.DOTALL
)
_DECLARED = re.compile(rb"""\s*<\?xml[^>]*?encoding\s*=\s*["']([\w.-]+)""")
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


class Document(NamedTuple):
    """Some whole records. Each start tag goes with the content after one separator."""

    before: bytes  # the file's prolog and the root's start tag
    content: bytes
    after: bytes
    tags: bytes


def parse(document: bytes, *, recover: bool = False) -> Any:
    """No DTD or external entity is ever loaded."""
    parser = etree.XMLParser(
        encoding="utf-8",
        resolve_entities="internal",
        recover=recover,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        collect_ids=True,  # turning this off makes some versions of libxml2 load the DTD
        huge_tree=True,  # the skimmer has its own, stated limits
    )
    try:
        return etree.fromstring(document, parser)
    except etree.XMLSyntaxError as error:
        cause = " ".join(error.msg.partition(", line ")[0].split())
        raise InputError(f"the XML is malformed: {cause}") from None


def skimmed_documents(source: Source, paths: tuple[str, ...]) -> Iterator[Document]:
    stream = _as_utf8(source)
    head = stream.read(HEAD_BYTES).removeprefix(codecs.BOM_UTF8)
    start = _START.match(head)
    if not start:
        raise InputError(
            f"the XML is malformed or cut off: no element in the first {HEAD_BYTES >> 10} kB"
        )
    prolog, opening, root = start.groups()
    closing = b"</%b>" % root
    if root == b"PubmedArticle":  # one record, saved alone
        head, stream = (
            b"",
            io.BytesIO(head[start.start(2) :] + stream.read(MAX_RECORD_BYTES) + b"</s>"),
        )
        opening, closing = b"<s>", b"</s>"
    elif root not in _SETS:
        raise InputError(f"it is XML, but not PubMed's: the root element is <{root[:40].decode()}>")
    else:
        head = head[start.end() :]
        if opening.endswith(b"/>"):
            opening, head = opening[:-2] + b">", closing + head
    _check_start(parse(prolog + opening + closing))
    rest = yield from _skim(
        stream.readinto, head, Skimmer(paths, start.end()), prolog + opening, closing
    )
    ending = rest + stream.read(HEAD_BYTES)  # to the end, where gzip checks its sum
    if len(ending) >= len(rest) + HEAD_BYTES or not re.fullmatch(
        rb"%b\s*>%b*+\x1a?" % (closing[:-1], _ASIDE), ending, re.DOTALL
    ):
        raise InputError(
            f"the XML is malformed or cut off: it does not end with {closing.decode()}"
        )


def _skim(
    read_into: Callable[[Any], int], first: bytes, skimmer: Skimmer, before: bytes, after: bytes
) -> Any:
    """Yield documents up to the root's closing tag, and return what is unread from there."""
    buffer = np.zeros(MAX_RECORD_BYTES + 2 * READ_BYTES + MARGIN, np.uint8)
    size, kept, listed = len(first), [], []
    buffer[:size] = np.frombuffer(first, np.uint8)
    while True:
        # A long record is skimmed again from its start, so the reads grow with it.
        wanted = min(max(READ_BYTES, size), MAX_RECORD_BYTES + READ_BYTES - size)
        added = read_into(buffer.data[size : size + wanted])
        size += added
        used, is_closed, content, tags = skimmer.skim(buffer, size, is_last=not added)
        if tags:
            kept.append(content)
            listed.append(tags)
        if is_closed or sum(map(len, kept + listed)) >= BATCH_BYTES:
            yield Document(before, b"".join(kept), after, b"".join(listed))
            kept, listed = [], []
        if is_closed:
            return buffer[used:size].tobytes()
        if not added:
            raise InputError(f"the XML is cut off: it does not end with {after.decode()}")
        size -= used
        buffer[:size] = buffer[used : used + size]
        if size > MAX_RECORD_BYTES:
            raise too_long("a record")


def _check_start(root: Any) -> None:
    if root.tag.startswith("{"):
        raise InputError("it is XML, but not PubMed's, whose elements are in no namespace")
    dtd = root.getroottree().docinfo.internalDTD
    for entity in dtd.iterentities() if dtd is not None else ():
        content = entity.content
        if content is None or len(content) > MAX_ENTITY_CHARACTERS or re.search("[<&]", content):
            raise InputError(
                f"the entity {entity.name[:40]!r} is past the limit: an entity must be plain text "
                f"of at most {MAX_ENTITY_CHARACTERS} characters, and none is loaded from elsewhere"
            )


def _as_utf8(source: Source) -> Any:
    declared = _DECLARED.match(source.head)
    encoding = next((name for mark, name in _MARKS.items() if source.head.startswith(mark)), None)
    encoding = encoding or (declared[1].decode() if declared else "utf-8")
    if encoding.lower() in ("utf-8", "utf8"):
        return source.stream
    try:
        return io.BufferedReader(_Recoding(io.TextIOWrapper(source.stream, encoding, newline="")))
    except LookupError:
        raise InputError(f"the XML declares the unknown encoding {encoding[:40]!r}") from None


class _Recoding(io.RawIOBase):
    def __init__(self, text: io.TextIOWrapper) -> None:
        self._text, self._pending = text, io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if size := self._pending.readinto(buffer):
            return size
        try:
            self._pending = io.BytesIO(self._text.read(READ_BYTES).encode())
        except UnicodeError:
            raise InputError(f"the XML is not valid {self._text.encoding}") from None
        return self._pending.readinto(buffer)
