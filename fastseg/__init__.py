"""Split scientific abstracts into background, objective, methods, results and conclusions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fastseg.api import evaluate as evaluate
    from fastseg.api import info as info
    from fastseg.api import load as load
    from fastseg.api import read as read
    from fastseg.api import train as train
    from fastseg.decoding.viterbi import Decoded as Decoded
    from fastseg.decoding.viterbi import viterbi as viterbi
    from fastseg.errors import FastsegError as FastsegError
    from fastseg.evaluation import Evaluation as Evaluation
    from fastseg.formats.reading import ReadOptions as ReadOptions
    from fastseg.knn.index import CosineIndex as CosineIndex
    from fastseg.paper_model import PaperModel as PaperModel
    from fastseg.records import Record as Record
    from fastseg.results import Result as Result
    from fastseg.results import ResultBatch as ResultBatch
    from fastseg.results import Section as Section
    from fastseg.results import Sentence as Sentence
    from fastseg.segmenter import Model as Model
    from fastseg.text.splitter import split_sentences as split_sentences

__version__ = "0.1.0"

# Names load on first use, so that `fastseg --help` does not wait for numba.
_MODULES = {
    "api": "evaluate info load read train",
    "decoding.viterbi": "Decoded viterbi",
    "errors": "FastsegError",
    "evaluation": "Evaluation",
    "formats.reading": "ReadOptions",
    "knn.index": "CosineIndex",
    "paper_model": "PaperModel",
    "records": "Record",
    "results": "Result ResultBatch Section Sentence",
    "segmenter": "Model",
    "text.splitter": "split_sentences",
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fastseg' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"fastseg.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
