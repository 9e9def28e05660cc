"""How right each sentence splitter is: python -m benchmarks.splitting"""

import gzip
import itertools
import json

import blingfire
import sentencex

import fastseg
from benchmarks import data
from benchmarks.measure import print_table


def sentencex_ends(text: str) -> set[int]:
    pieces = sentencex.segment("en", text)
    starts = itertools.accumulate(map(len, pieces), initial=0)
    return {start + len(piece.rstrip()) for start, piece in zip(starts, pieces, strict=False)}


SPLITTERS = {
    "fastseg": lambda text: {end for _, end in fastseg.split_sentences(text)},
    "blingfire": lambda text: {end for _, end in blingfire.text_to_sentences_and_offsets(text)[1]},
    "sentencex": sentencex_ends,
}


def rows_of(name: str) -> list[dict]:
    return list(map(json.loads, gzip.decompress(data.corpus(name).read_bytes()).splitlines()))


def errors(split, abstracts: list[list[str]]) -> tuple[int, int, int]:
    """False and missed splits, and the true ones, when the pieces are joined by spaces."""
    false = missed = total = 0
    for pieces in abstracts:
        text = " ".join(pieces)
        true = {end - 1 for end in itertools.accumulate(len(piece) + 1 for piece in pieces[:-1])}
        found = split(text) - {len(text)}
        false, missed, total = (
            false + len(found - true),
            missed + len(true - found),
            total + len(true),
        )
    return false, missed, total


def main() -> None:
    sentences = [
        row["sentences"] for name in ("train", "dev") for row in rows_of(f"biorc800-{name}")
    ]
    sections = [
        [s["text"] for s in row["sections"] if s["label"] != "OTHER"]
        for row in rows_of("structured-dev")
    ]
    sections = [texts for texts in sections if all(text.endswith(".") for text in texts)]
    rows = []
    for name, split in SPLITTERS.items():
        false, missed, true = errors(split, sentences)
        _, lost, ends = errors(split, sections)
        rows.append([name, false, missed, f"{1 - lost / ends:.2%}"])
    header = [
        "splitter",
        f"false splits ({true:,} true)",
        "missed",
        f"section ends found ({len(sections):,} abstracts)",
    ]
    print_table("biorc800 and structured-dev", header, rows)


if __name__ == "__main__":
    main()
