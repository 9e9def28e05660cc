"""An output folder's memory of what made it and what is finished.

    .fastseg/run.json       the model and options
    .fastseg/files/NAME     a receipt for the output NAME: its input, and whether it is finished
    .fastseg/lock

A receipt is opened before its output is written and closed after, so a run that is killed at any
point leaves nothing that the next one takes for finished.
"""

import json
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import filelock

from fastseg.atomic import atomic_write, remove_partials
from fastseg.errors import InputError, UsageError
from fastseg.formats.reading import receipt_path
from fastseg.formats.writing import FORMATS
from fastseg.runs.checksums import identify, stamp_of
from fastseg.runs.job import Job, Outcome

FORMAT_VERSION = 1
_LOCK_WAIT_SECONDS = 2  # for the workers of a run that was just killed


@dataclass(frozen=True)
class Receipt:
    input: str
    stamp: str | None = None
    checksum: str | None = None
    output_bytes: int | None = None  # None until it is finished
    statuses: dict[str, int] | None = None


class OutputFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._receipts_path = receipt_path(path / "any").parent
        self._settings_path = self._receipts_path.parent / "run.json"
        self.settings: dict[str, Any] | None = None
        self.receipts: dict[str, Receipt] = {}

    def exists(self) -> bool:
        return self._settings_path.exists()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the folder against other runs, and read what it remembers."""
        self._receipts_path.mkdir(parents=True, exist_ok=True)
        try:
            held = filelock.FileLock(self._settings_path.with_name("lock")).acquire(
                _LOCK_WAIT_SECONDS
            )
        except filelock.Timeout:
            raise InputError(f"{self.path}: another run is using this folder") from None
        with held:
            self.read()
            try:
                yield
            finally:
                for folder in (self.path, self._receipts_path, self._receipts_path.parent):
                    remove_partials(folder)

    def read(self) -> None:
        self.settings = _read_json(self._settings_path) if self.exists() else None
        if self.settings and self.settings.get("format_version") != FORMAT_VERSION:
            raise InputError(f"{self.path}: this folder was written by a later fastseg")
        for path in sorted(self._receipts_path.glob("[!.]*")):
            try:
                self.receipts[path.name] = Receipt(**_read_json(path))
            except TypeError:
                raise InputError(
                    f"{path}: this receipt is damaged; delete it and its output"
                ) from None

    def begin(self, job: Job, *, overwrite: bool) -> None:
        """Refuse to mix in the results of another model or other options."""
        settings = {
            "format_version": FORMAT_VERSION,
            "model": job.model_name,
            "format": job.layout.format,
            "rows": job.layout.rows,
            "headings": job.headings,
            "text_column": job.read_options.text_column,
            "id_column": job.read_options.id_column,
            "lines": job.read_options.lines,
        }
        earlier = self.settings or settings
        changes = [
            f"{k} was {earlier.get(k)}, now {v}" for k, v in settings.items() if earlier.get(k) != v
        ]
        has_outputs = any((self.path / name).exists() for name in self.receipts)
        if changes and has_outputs and not overwrite:
            raise UsageError(
                f"{self.path} was made with other settings ({'; '.join(changes)}): "
                "choose another folder, or delete its results with --overwrite"
            )
        for name in list(self.receipts):
            if overwrite:
                (self.path / name).unlink(missing_ok=True)
            is_gone = not Path(self.receipts[name].input).exists()
            if overwrite or changes or (is_gone and not (self.path / name).exists()):
                (self._receipts_path / name).unlink()
                del self.receipts[name]
        if settings != self.settings:
            _write_json(self._settings_path, settings)
        self.settings = settings

    def assign(self, inputs: list[Path]) -> dict[Path, str]:
        """Each input's output: the one that it had, or a name that nothing else has."""
        assert self.settings is not None
        suffix = FORMATS[self.settings["format"]].suffixes[0]
        known = {receipt.input: name for name, receipt in self.receipts.items()}
        names = {path: known.pop(key) for path in inputs if (key := _key(path)) in known}
        taken = {
            name.casefold() for name in (*self.receipts, *(p.name for p in self.path.iterdir()))
        }
        for path in inputs:
            if path not in names:
                names[path] = self._moved(path, known) or _free_name(path, suffix, taken)
        return names

    def _moved(self, path: Path, unclaimed: dict[str, str]) -> str | None:
        """The output of the same file under its earlier path."""
        for key in [key for key in unclaimed if Path(key).name == path.name]:
            receipt = self.receipts[unclaimed[key]]
            is_abandoned = receipt.output_bytes is None and not Path(key).exists()
            if is_abandoned or receipt.checksum == _checksum(path):
                return unclaimed.pop(key)
        return None

    def is_whole(self, name: str) -> bool:
        output = self.path / name
        return output.exists() and output.stat().st_size == self.receipts[name].output_bytes

    def is_current(self, name: str, path: Path) -> bool:
        if name not in self.receipts or not self.is_whole(name) or not (stamp := stamp_of(path)):
            return False
        receipt = self.receipts[name]
        if (receipt.input, receipt.stamp) != (_key(path), stamp):
            if receipt.checksum != _checksum(path):
                return False
            self._note(name, replace(receipt, input=_key(path), stamp=stamp))
        return True

    def open_receipt(self, name: str, path: Path) -> None:
        self._note(name, Receipt(_key(path)))

    def close_receipt(self, name: str, outcome: Outcome) -> None:
        stamp, checksum = outcome.identity or (None, None)
        size = (self.path / name).stat().st_size
        self._note(
            name, Receipt(self.receipts[name].input, stamp, checksum, size, dict(outcome.statuses))
        )

    def _note(self, name: str, receipt: Receipt) -> None:
        _write_json(self._receipts_path / name, asdict(receipt))
        self.receipts[name] = receipt


def _key(path: Path) -> str:
    return os.path.abspath(path)  # noqa: PTH100 (a link keeps its own name)


def _checksum(path: Path) -> str:
    try:
        identity = identify(path)
    except InputError:  # the task that reads it will say why
        identity = None
    return identity.checksum if identity else "unreadable"


def _free_name(path: Path, suffix: str, taken: set[str]) -> str:
    stem = Path(path.stem if path.suffix.lower() == ".gz" else path.name).stem.lstrip(".")
    stem = stem or "abstracts"
    while (stem + suffix).casefold() in taken:
        stem += f"-{zlib.crc32(os.fsencode(_key(path))):08x}"
    taken.add((stem + suffix).casefold())
    return stem + suffix


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError):
        raise InputError(f"{path}: it is damaged") from None


def _write_json(path: Path, content: dict[str, Any]) -> None:
    with atomic_write(path) as file:
        file.write(json.dumps(content, indent=1).encode())
