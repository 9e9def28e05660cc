"""Seeded mutation fuzzing of the readers: python -m tests.fuzz_readers [FORMAT...] --seconds N

It stops at a hang, a wrongly typed column or any exception but a one-line FastsegError, and leaves
the input that caused it in the folder that it prints.
"""

import argparse
import faulthandler
import io
import random
import shutil
import signal
import tempfile
import time
import zipfile
from pathlib import Path

from fastseg.errors import FastsegError
from fastseg.formats.reading import ReadOptions, read_batches
from tests.formats.readers import samples
from tests.formats.readers.test_pubmed_xml import awkward_file

HANG_SECONDS = 60  # of CPU; the first XML input waits for numba
# By file name, whose stem names the format.
SEEDS = {
    **{name: content.encode() for name, content in samples.CITATIONS.items()},
    **samples.BINARY,
    "xml.xml": next(
        c for seed in range(99) if b"utf-8" in (c := awkward_file(random.Random(seed)))
    ),
    "pubtator.txt": samples.PUBTATOR.encode(),
    "rct.txt": samples.RCT.encode(),
    "plain.txt": samples.PLAIN.encode(),
    "corpus.jsonl": samples.CORPUS.encode(),
}
TOKENS = [
    *(bytes([byte]) for byte in b'\0\n\r\t ",;|{}[]<>&/?!=-:\\\x81\xff'),
    *b"null true 1e999 -1 1.5 [] {} \\ud800 \xef\xbb\xbf \xff\xfe 99999999999999999999".split(),
    b"\n\n",
]
OPTIONS = [ReadOptions()] * 5 + [ReadOptions("title", "year"), ReadOptions(lines=True)]
METADATA_TYPES = {
    "title": str,
    "year": int,
    "doi": str,
    "languages": list,
    "publication_types": list,
}


def mutate(data, rng):
    for _ in range(rng.choice([1, 1, 2, 3, 8])):
        start = rng.randrange(len(data) + 1)
        end = start + rng.choice([0, 1, 1, 4, 30, 300])
        quoted = data.find(b'"', start)
        if quoted >= 0 and rng.random() < 0.2:  # a whole string, so that JSON often stays valid
            start, end = quoted, data.find(b'"', quoted + 1) + 1 or quoted
        elsewhere = rng.randrange(len(data) + 1)
        new = rng.choice(
            [
                b"",
                rng.choice(TOKENS),
                rng.randbytes(end - start),
                data[elsewhere : elsewhere + rng.randrange(80)],
            ]
        )
        repeats = rng.choices([1, 3, 5000], [90, 9, 1])[0]
        data = data[:start] + new * repeats + (data[end:] if rng.random() < 0.95 else b"")
    return data


def mutate_member(data, rng):
    """Damage what is inside a zip file, which its checksums would otherwise shield."""
    with (
        zipfile.ZipFile(io.BytesIO(data)) as old,
        zipfile.ZipFile(file := io.BytesIO(), "w") as new,
    ):
        target = rng.choice(old.namelist())
        for name in old.namelist():
            new.writestr(name, mutate(old.read(name), rng) if name == target else old.read(name))
    return file.getvalue()


def check(batch):
    assert len(batch) > 0
    for column in (batch.ids, batch.sources, *batch.metadata.values(), *batch.columns.values()):
        assert len(column) == len(batch)
    strings = [*batch.ids, *batch.columns]
    for name, column in batch.metadata.items():
        values = [value for value in column if value is not None]
        assert all(type(value) is METADATA_TYPES[name] for value in values)
        if name == "year":
            assert all(abs(year) < 2**31 for year in values)
        else:
            strings += [item for v in values for item in (v if type(v) is list else [v])]
    "".join(strings).encode()  # raises on any other type, and on a lone surrogate
    for record in batch:
        assert len(record.gold) in (0, len(record.parts))
        assert all(0 <= p.start <= p.heading_end <= len(record.text) for p in record.parts)


def fuzz(path, seconds, seed):
    rng, data = random.Random(seed), SEEDS[path.name]
    runs, refused, end = 0, 0, time.process_time() + seconds
    while time.process_time() < end:
        inside = data.startswith(b"PK") and rng.random() < 0.8
        path.write_bytes((mutate_member if inside else mutate)(data, rng))
        signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)
        try:
            for batch in read_batches(path, rng.choice(OPTIONS)):
                check(batch)
        except FastsegError as error:
            assert "\n" not in str(error)
            refused += 1
        runs += 1
    signal.setitimer(signal.ITIMER_PROF, 0)
    print(f"{path.stem}: {runs} inputs, {refused} refused")


def main():
    names = {Path(name).stem: name for name in SEEDS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", metavar="FORMAT", help=", ".join(names))
    parser.add_argument("--seconds", type=float, default=10, help="of CPU, for each format")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if unknown := set(arguments.formats) - set(names):
        parser.error(f"no such format: {', '.join(unknown)}")
    faulthandler.register(signal.SIGPROF, chain=True)  # shows where it hangs, then ends it
    folder = Path(tempfile.mkdtemp(prefix="fastseg-fuzz-"))
    print(f"inputs are in {folder}", flush=True)
    for name in arguments.formats or names:
        fuzz(folder / names[name], arguments.seconds, arguments.seed)
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
