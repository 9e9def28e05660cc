"""Rivals for a whole file, and its floor: python -m benchmarks.peers.pipelines NAME CRF FILE..."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from isal import igzip


def inflate(path: str) -> None:
    buffer = bytearray(1 << 19)
    with igzip.open(path) as file:
        while file._buffer.readinto(buffer):
            pass


def usual(path: str) -> Iterator[tuple[str, list[str]]]:
    import blingfire
    import pubmed_parser

    for record in pubmed_parser.parse_medline_xml(path):
        text = record["abstract"]
        yield (
            record["pmid"],
            blingfire.text_to_sentences(text).split("\n") if text and isinstance(text, str) else [],
        )


def tight(path: str) -> Iterator[tuple[str, list[str]]]:
    import sentencex
    from lxml import etree

    for _, record in etree.iterparse(igzip.open(path), tag="PubmedArticle"):
        parts = record.iterfind("MedlineCitation/Article/Abstract/AbstractText")
        text = " ".join("".join(part.itertext()) for part in parts)
        yield record.findtext("MedlineCitation/PMID"), sentencex.segment("en", text) if text else []
        record.clear()


def main(name: str, crf_path: str, *paths: str) -> None:
    if name == "inflate":
        for path in paths:
            inflate(path)
        return
    import pyarrow as pa
    import pyarrow.parquet as pq

    from benchmarks.peers.learned import Crf

    crf = Crf(Path(crf_path))
    for path in paths:
        ids, abstracts = zip(*{"usual": usual, "tight": tight}[name](path), strict=True)
        with tempfile.TemporaryFile() as file:
            pq.write_table(
                pa.table({"id": ids, "sentences": abstracts, "labels": crf.label(abstracts)}), file
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
