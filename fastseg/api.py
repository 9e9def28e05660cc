"""Where names and paths become models and records."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from fastseg import inputs, storage
from fastseg.errors import InputError, InputTypeError, ModelError, UsageError
from fastseg.formats.reading import ReadOptions, input_files, read_batches
from fastseg.methods.context.scorer import ContextScorer
from fastseg.methods.paper.scorer import PaperScorer
from fastseg.methods.scorer import Progress, Scorer
from fastseg.paper_model import PaperModel
from fastseg.records import Record, RecordBatch
from fastseg.segmenter import Model
from fastseg.storage import Stored

if TYPE_CHECKING:
    from fastseg.evaluation import Evaluation

PathLike = str | os.PathLike[str]
Corpus = PathLike | Iterable[PathLike | Record | dict[str, Any]]
BUNDLED = Path(__file__).parent / "models"
METHODS: dict[str, tuple[type[Model], type[Scorer]]] = {
    "context": (Model, ContextScorer),
    "boundary": (PaperModel, PaperScorer),
    "group": (PaperModel, PaperScorer),
}


@overload
def load(model: Literal["boundary", "group"]) -> PaperModel: ...
@overload
def load(model: PathLike = "context") -> Model: ...
def load(model: PathLike = "context") -> Model:
    """A bundled model by name (`context`, `boundary`, `group`), or a model file."""
    path = BUNDLED / f"{model}.fastseg" if model in METHODS else Path(model)
    if not path.exists():
        raise ModelError(f"{model}: no such file, and not one of {', '.join(METHODS)}")
    stored = storage.read(path)
    try:
        return _model_of(stored)
    except InputError as error:
        raise ModelError(f"{path}: the model is damaged: {error}") from None


def read(
    path: PathLike,
    *,
    text_column: str | None = None,
    id_column: str | None = None,
    lines: bool = False,
) -> Iterator[Record]:
    """The records of any supported file or folder, streamed. The format is told by content."""
    return chain.from_iterable(_batches([path], ReadOptions(text_column, id_column, lines)))


def train(
    corpus: Corpus,
    *,
    method: str = "context",
    base: Model | PathLike | None = None,
    progress: Progress = lambda done, total: None,
    read_options: ReadOptions = ReadOptions(),  # noqa: B008 (frozen)
    **settings: Any,
) -> Model:
    """Train on paths, Records, or dicts shaped like the lines of a labelled corpus.

    `context` takes `epochs`, `seed` and `teachers`, and adapts the model `base` if one is given.
    `boundary` and `group` take `n_features`, `min_count`, `k`, `pair`, `length_prior`, `labels`.
    `progress(done, total)` is called after each step.
    """
    from fastseg import training

    if method not in METHODS:
        raise UsageError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    batches, parent = _batches(corpus, read_options), None if base is None else _as_model(base)
    return _model_of(training.train(batches, method, settings, parent, progress))


def evaluate(
    model: Model | PathLike,
    corpus: Corpus,
    *,
    read_options: ReadOptions = ReadOptions(),  # noqa: B008 (frozen)
) -> "Evaluation":
    """Score a model on a labelled corpus, with the authors' headings hidden from it."""
    from fastseg.evaluation import score

    return score(_as_model(model), _batches(corpus, read_options))


def info(model: Model | PathLike = "context") -> dict[str, Any]:
    """A model's method, fingerprint, labels and training settings."""
    return _as_model(model).info()


def _as_model(model: Model | PathLike) -> Model:
    return model if isinstance(model, Model) else load(model)


def _model_of(stored: Stored) -> Model:
    method = stored.value("method", str)
    storage.require(method in METHODS, f"its method {method!r} is unknown")
    model_type, scorer_type = METHODS[method]
    return model_type(stored, scorer_type)


def _batches(corpus: Any, options: ReadOptions) -> Iterator[RecordBatch]:
    items: Any = [corpus] if isinstance(corpus, str | os.PathLike | Record) else corpus
    for kind, group in groupby(items, type):
        if issubclass(kind, str | os.PathLike):
            for path in chain.from_iterable(map(input_files, group)):
                yield from read_batches(path, options)
        elif issubclass(kind, Record):
            yield from inputs.in_batches(group)
        elif kind is dict:
            from fastseg.formats.readers.json_records import JsonRecords

            rows = list(group)
            yield from JsonRecords("", options).batches(rows, "record", range(1, len(rows) + 1))
        else:
            raise InputTypeError(f"a corpus holds paths, Records or dicts, not {kind.__name__}")
