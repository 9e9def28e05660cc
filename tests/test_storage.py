import json
import random
import zipfile
from pathlib import Path

import numpy as np
import pytest

import fastseg
from fastseg import FastsegError, storage
from fastseg.storage import Stored
from tests.invented import ABSTRACT

STORED = Path(__file__).parent / "stored"
METHODS = ["boundary", "group", "context"]


@pytest.mark.parametrize("method", METHODS)
def test_format_1_still_opens_and_gives_the_same_output(method):
    """These files were written by the first release. Never regenerate them."""
    model = fastseg.load(STORED / f"{method}-1.fastseg")
    expected = json.loads((STORED / "expected-1.json").read_text())
    assert model.fingerprint == expected[method]["fingerprint"]
    for result, sentences in zip(
        model.segment_many(expected["texts"]), expected[method]["sentences"], strict=True
    ):
        assert [[s.label, s.start, s.end] for s in result.sentences] == [s[:3] for s in sentences]
        assert [s.confidence for s in result.sentences] == pytest.approx(
            [s[3] for s in sentences], abs=1e-4
        )


def test_saving_and_loading_changes_nothing(model, tmp_path):
    model.save(tmp_path / "copy")
    copy = fastseg.load(tmp_path / "copy")
    assert (copy.info(), copy.segment(ABSTRACT)) == (model.info(), model.segment(ABSTRACT))
    assert (tmp_path / "copy").stat().st_size < 10_000_000


def test_a_failed_save_keeps_the_old_file(context, tmp_path, monkeypatch):
    def fail(*_, **__):
        raise OSError(28, "No space left on device")

    (tmp_path / "model").write_text("old")
    monkeypatch.setattr(np.lib.format, "write_array", fail)
    with pytest.raises(FastsegError, match="No space"):
        context.save(tmp_path / "model")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("method", METHODS)
def test_damaged_bytes_give_an_error_or_the_same_model(method, tmp_path):
    original, rng, refused = STORED / f"{method}-1.fastseg", random.Random(0), 0
    for trial in range(100):
        content = bytearray(original.read_bytes())
        place = rng.randrange(len(content))
        content[place:] = [] if trial % 4 == 0 else [content[place] ^ 0x55, *content[place + 1 :]]
        (tmp_path / "model").write_bytes(content)
        try:
            assert (
                fastseg.load(tmp_path / "model").fingerprint == fastseg.load(original).fingerprint
            )
        except FastsegError as error:
            refused += str(tmp_path) in str(error)
    assert refused > 80


def damaged_versions(stored):
    for name in stored.header:
        for value in (None, 3, [], ["A", "A"], {"k": [1]}) if name != "training" else (None,):
            yield Stored({**stored.header, name: value}, stored.arrays)
    for name, array in stored.arrays.items():
        changes = [array[:-1], array.astype(np.complex64), array[None]]
        if array.dtype.kind == "f":
            changes.append(array * np.nan)
        if name in ("offsets", "columns", "classes", "length_counts"):
            changes.append(-1 - array)
        if name in ("offsets", "columns", "classes"):
            changes.append(array + 1000)
        for change in changes:
            yield Stored(stored.header, {**stored.arrays, name: change})
        yield Stored(stored.header, {key: a for key, a in stored.arrays.items() if key != name})


@pytest.mark.parametrize("method", METHODS)
def test_wrong_content_never_reaches_a_kernel(method, tmp_path):
    for stored in damaged_versions(storage.read(STORED / f"{method}-1.fastseg")):
        if method == "context" and stored.header["settings"] == {"k": [1]}:
            continue  # nothing reads them
        storage.write(tmp_path / "model", stored)
        with pytest.raises(FastsegError, match="damaged"):
            fastseg.load(tmp_path / "model")


def test_other_files_are_named(tmp_path):
    with zipfile.ZipFile(tmp_path / "later", "w") as archive:
        archive.writestr("header.json", '{"format_version": 2}')
    np.savez(tmp_path / "pickled.npz", table=np.array([print], object))
    with zipfile.ZipFile(tmp_path / "pickled.npz", "a") as archive:
        archive.writestr("header.json", '{"format_version": 1}')
    for name, cause in [
        ("later", "later fastseg"),
        ("pickled.npz", "pickle"),
        ("none", "no such file"),
        ("", "directory"),
    ]:
        with pytest.raises(FastsegError, match=cause):
            fastseg.load(tmp_path / name)
