"""The current state of PubMed from an output folder of baseline and update files.

DuckDB sees only each record's key and place, and spills to disk if even those do not fit. The rows
that it picks are then streamed from their files, so the output has exactly their schema.
"""

import re
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from fastseg.arrays import Array
from fastseg.atomic import atomic_write
from fastseg.errors import InputError, UsageError
from fastseg.formats.source import open_source
from fastseg.formats.writers import json_lines, parquet
from fastseg.formats.writing import Layout, writer_for
from fastseg.results import ResultChunk
from fastseg.runs.folder import OutputFolder

_MERGEABLE = ("parquet", "jsonl", "jsonl.gz")
_ROWS_AT_ONCE = 4096
_FILE_SHIFT = 32  # a record's place is its file's number, then its own
_KEYS = pa.schema(
    {"id": pa.large_string(), "version": pa.int32(), "deleted": pa.bool_(), "place": pa.int64()}
)
# For each id: the last word on each version, and of those still alive the highest.
_STATE = """
    SELECT id,
        arg_max(event >> 1, version) FILTER (event & 1 = 0) AS alive,
        max(event >> 1) FILTER (event & 1 = 1) AS deletion
    FROM (
        SELECT id, version, max(place * 2 + deleted::BIGINT) AS event
        FROM events WHERE place < {end} GROUP BY id, version
    ) GROUP BY id
"""
_CURRENT = "SELECT alive AS place FROM ({now}) WHERE alive IS NOT NULL ORDER BY place"
_CHANGES = """
    SELECT coalesce(now.alive, now.deletion) AS place
    FROM ({now}) AS now LEFT JOIN ({then}) AS earlier USING (id)
    WHERE now.alive IS DISTINCT FROM earlier.alive
        OR (now.alive IS NULL AND now.deletion >= {end})
    ORDER BY place
"""


class _File(NamedTuple):
    source: str  # the name of the input that it was made from
    path: Path


def merge(
    path: Path, output: Path, format_name: str, *, since: str | None = None, memory: str = "2GB"
) -> int:
    """Write each PMID's current rows, or those that changed after a file. Returns the records."""
    try:
        import duckdb
    except ImportError:
        raise UsageError("merge needs DuckDB: install fastseg's `merge` extra") from None
    if format_name not in _MERGEABLE:
        raise UsageError(f"merge writes {', '.join(_MERGEABLE)}, not {format_name}")
    files, settings = _files(path)
    if output.exists() and any(output.samefile(file.path) for file in files):
        raise UsageError(f"{output} is an input, and would be overwritten")
    query = _query(files, since)
    layout = Layout(format_name, settings["rows"])
    empty = parquet.encode(ResultChunk.empty(settings["model"]), layout)

    with tempfile.TemporaryDirectory(prefix=".fastseg-", dir=output.absolute().parent) as scratch:
        config: dict[str, Any] = {
            "memory_limit": memory,
            "temp_directory": scratch,
            "preserve_insertion_order": False,
        }
        try:
            with duckdb.connect(config=config) as database:
                database.execute("SET enable_progress_bar = false")
                database.from_arrow(_KEYS.empty_table()).create("events")
                for number, file in enumerate(files):
                    database.from_arrow(_keys(file, number, empty.schema)).insert_into("events")
                places = database.execute(query).fetchnumpy()["place"]
        except duckdb.Error as error:
            raise InputError(f"{path}: cannot merge: {str(error).splitlines()[0]}") from None

    tables = _chosen_rows(files, np.asarray(places), empty)
    if format_name != "parquet":
        tables = (json_lines.encode_rows(table.to_pylist(), layout) for table in tables)
    with atomic_write(output) as out:
        writer_for(format_name).write(out, tables, layout)
    return len(places)


def _files(path: Path) -> tuple[list[_File], dict[str, Any]]:
    """The outputs in NLM's order, which is that of the numbers in their inputs' names."""
    folder = OutputFolder(path)
    folder.read()
    if folder.settings is None or not folder.receipts:
        raise InputError(f"{path}: it is not an output folder of `fastseg segment`")
    if folder.settings["format"] not in _MERGEABLE:
        raise InputError(
            f"{path}: it holds {folder.settings['format']}; merge reads Parquet and JSON Lines"
        )
    files = []
    for name, receipt in folder.receipts.items():
        if not folder.is_whole(name):
            raise InputError(
                f"{path}: {name} is unfinished or changed; run `fastseg segment` again"
            )
        files.append(_File(Path(receipt.input).name, path / name))
    years = {
        year for file in files for year in re.findall(r"(?:pubmed|medline)(\d\d)n\d", file.source)
    }
    if len(years) > 1:
        listed = " and ".join(f"20{year}" for year in sorted(years))
        raise InputError(
            f"{path}: it mixes the baseline years {listed}; keep each in its own folder"
        )
    files.sort(key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.source))
    return files, folder.settings


def _query(files: list[_File], since: str | None) -> str:
    now = _STATE.format(end=len(files) << _FILE_SHIFT)
    if since is None:
        return _CURRENT.format(now=now)
    stem = Path(since).name.partition(".")[0]
    for count in range(len(files), 0, -1):
        source, path = files[count - 1]
        if stem in (source.partition(".")[0], path.name.partition(".")[0]):
            end = count << _FILE_SHIFT
            return _CHANGES.format(now=now, then=_STATE.format(end=end), end=end)
    raise UsageError(f"--since {since}: the folder has no output of such a file")


def _keys(file: _File, number: int, schema: Any) -> Any:
    wanted = pa.schema([f for f in schema if f.name in ("id", "version", "status", "index")])
    table = pa.concat_tables([wanted.empty_table(), *_tables(file.path, wanted)])
    table = table.filter(_opens_record(table))
    if table["version"].null_count:
        raise InputError(f"{file.path}: its records have no versions; merge is for PubMed XML")
    places = np.arange(len(table)) + (number << _FILE_SHIFT)
    deleted = pc.equal(table["status"], "deleted")
    return pa.table([table["id"], table["version"], deleted, places], schema=_KEYS)


def _chosen_rows(files: list[_File], places: Array, empty: Any) -> Iterator[Any]:
    yield empty
    bounds = np.searchsorted(places, np.arange(len(files) + 1) << _FILE_SHIFT)
    for number, file in enumerate(files):
        chosen, last = places[bounds[number] : bounds[number + 1]], (number << _FILE_SHIFT) - 1
        for table in _tables(file.path, empty.schema) if len(chosen) else ():
            own = last + np.cumsum(_opens_record(table))
            last = own[-1]
            yield table.filter(np.isin(own, chosen))


def _opens_record(table: Any) -> Array:
    if "index" not in table.column_names:
        return np.ones(len(table), bool)
    return table["index"].fill_null(0).to_numpy() == 0


def _tables(path: Path, schema: Any) -> Iterator[Any]:
    """The columns of `schema` from one output, in tables that are not empty."""
    with open_source(path) as source:
        try:
            if path.suffix == ".parquet":
                file = pq.ParquetFile(source.stream)
                for batch in file.iter_batches(_ROWS_AT_ONCE, columns=schema.names):
                    yield pa.Table.from_batches([batch]).cast(schema)
            else:
                while lines := list(islice(source.stream, _ROWS_AT_ONCE)):
                    yield pa.Table.from_pylist(list(map(orjson.loads, lines)), schema)
        except (pa.ArrowException, ValueError) as error:
            raise InputError(f"it is damaged ({str(error).splitlines()[0]})") from None
