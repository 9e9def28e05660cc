"""PubMed RCT text: a `###id` line, then a label, a tab and a sentence on each line."""

from collections.abc import Iterator

from fastseg.errors import InputError
from fastseg.formats.readers.batching import batches
from fastseg.formats.readers.labelled import by_field, from_sentences
from fastseg.formats.readers.text import cut_before, read_text
from fastseg.formats.source import Source
from fastseg.records import RecordBatch


def read(source: Source) -> Iterator[RecordBatch]:
    preamble, *pieces = cut_before("\n###", "\n" + read_text(source.stream))
    ids, records, line_number = [], [], preamble.count("\n") + 1
    for piece in pieces:
        key, *lines = piece.removeprefix("\n###").split("\n")
        labels, sentences = [], []
        for number, line in enumerate(lines, line_number + 1):
            label, tab, sentence = line.strip().partition("\t")
            if tab and "\t" not in sentence.strip():
                labels.append(label.strip())
                sentences.append(sentence.strip())
            elif tab or (label and "\t" not in line):
                raise InputError(f"line {number} is not a label, a tab and a sentence")
        ids.append(key.strip())
        records.append(from_sentences(sentences, labels, from_headings=True))
        line_number += len(lines) + 1
    fields = by_field(records)
    texts = fields.pop("text")
    return batches(source.name, texts, ids, {"id": ids, "abstract": texts}, **fields)
