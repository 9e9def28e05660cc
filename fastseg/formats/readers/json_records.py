"""Parsed JSON objects as batches: plain abstracts, labelled corpora and fastseg's own output."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from fastseg.errors import InputError
from fastseg.formats.readers import labelled, names, values
from fastseg.formats.readers.batching import batches
from fastseg.formats.readers.options import ReadOptions
from fastseg.records import RecordBatch

_CORPUS_KEYS = ("sections", "sentences", "labels", "accepted")


class JsonRecords:
    """Remembers, from one run of rows to the next, the file's keys and how many rows it had."""

    def __init__(self, source_name: str, options: ReadOptions) -> None:
        self._source_name, self._options = source_name, options
        self._keys: dict[str, None] = {}
        self._id_key: str | None = None
        self._count = 0

    def rows_with_inexact_ids(self, rows: list[Any]) -> list[int]:
        """Rows whose id was parsed as a float, which may have lost digits."""
        keys = [self._id_key] if self._id_key else self._id_keys(rows)
        return [
            index
            for key in keys
            for index, row in enumerate(rows)
            if type(row) is dict and type(row.get(key)) is float
        ]

    def batches(self, rows: list[Any], unit: str, numbers: Sequence[int]) -> Iterator[RecordBatch]:
        """`unit` and `numbers` say where each row stands, for errors."""
        if not rows:
            return
        if set(map(type, rows)) != {dict}:
            rows = [_as_object(row, f"{unit} {n}") for row, n in zip(rows, numbers, strict=True)]
        self._keys.update(dict.fromkeys(chain.from_iterable(rows)))
        names.check_width(len(self._keys))
        columns = {key: [row.get(key) for row in rows] for key in self._keys}
        text_keys = self._text_keys()
        fields: dict[str, Any] = {}
        if _is_own_output(columns):
            fields["versions"] = [_as_version(value) for value in columns["version"]]
            fields["deleted"] = [status == "deleted" for status in columns["status"]]
            columns.pop("sections", None)
        is_corpus = "sections" in columns or "sentences" in columns
        texts = [] if is_corpus or len(text_keys) > 1 else columns[text_keys[0]]
        if texts and set(map(type, texts)) <= {str, type(None)}:
            texts = [text or "" for text in texts]
        else:
            places = (f"{unit} {number}" for number in numbers)
            records = [_record(row, text_keys, at) for row, at in zip(rows, places, strict=True)]
            fields |= labelled.by_field(records)
            texts = fields.pop("text")
            if not text_keys:
                columns = {key: columns[key] for key in columns if key not in _CORPUS_KEYS}
                columns["text"] = texts
        metadata = values.metadata_of(columns, values.metadata_columns(list(columns)))
        ids = self._ids(rows)
        self._count += len(rows)
        yield from batches(self._source_name, texts, ids, columns, metadata, **fields)

    def _text_keys(self) -> list[str]:
        keys, wanted = list(self._keys), self._options.text_column
        found = [] if wanted else names.matching(keys, names.TEXT)
        if found or (not wanted and ("sections" in keys or "sentences" in keys)):
            return found
        return [names.text_column(keys, wanted)]

    def _id_keys(self, rows: list[Any]) -> list[str]:
        keys = list(dict.fromkeys(chain.from_iterable(row for row in rows if type(row) is dict)))
        if self._options.id_column is None:
            return names.id_candidates(keys)
        return [names.requested(keys, self._options.id_column)] if keys else []

    def _ids(self, rows: list[Any]) -> list[str]:
        # A stream cannot be read ahead, so any key but `id` is judged by the first rows.
        if self._id_key is None:
            for key in self._id_keys(rows):
                is_meant = self._options.id_column or names.simplified(key) == "id"
                if is_meant or (not self._count and values.are_usable_ids(_ids_at(key, rows))):
                    self._id_key = key
                    break
        ids = _ids_at(self._id_key, rows)
        if "" in ids:
            ids = [key or str(number) for number, key in enumerate(ids, self._count + 1)]
        return ids


def _ids_at(key: str | None, rows: list[Any]) -> list[str]:
    return values.as_ids([row.get(key) for row in rows])


def _as_object(row: Any, place: str) -> dict[str, Any]:
    if isinstance(row, dict):
        return row
    if isinstance(row, str | None):
        return {"text": row}
    raise InputError(f"{place} is not a JSON object")


def _is_own_output(columns: dict[str, Any]) -> bool:
    return {"version", "status", "text"} <= columns.keys()


def _as_version(value: Any) -> int | None:
    return value if type(value) is int and 0 <= value < 2**31 else None


def _record(row: dict[str, Any], text_keys: list[str], place: str) -> labelled.Labelled:
    key = next((key for key in text_keys if key in row), None)
    text, sections, sentences = row.get(key or ""), row.get("sections"), row.get("sentences")
    try:
        # Beside a text, these keys may mean something else, unless they carry labels.
        if sentences is not None and (key is None or "labels" in row):
            return labelled.from_sentences(sentences, row.get("labels"), row.get("accepted"))
        if sections is not None and (key is None or _hold_labelled_text(sections)):
            return labelled.from_sections(sections)
        if isinstance(text, list) and all(isinstance(part, str) for part in text):
            return labelled.Labelled(" ".join(text))
        if not isinstance(text, str | None):
            raise InputError(f"{key!r} must be a string")
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    return labelled.Labelled(text or "")


def _hold_labelled_text(sections: Any) -> bool:
    match sections:
        case [{"label": _, "text": _}, *_]:
            return True
    return False
