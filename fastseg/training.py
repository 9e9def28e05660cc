"""From batches of records to all that a model file holds, by any method."""

import dataclasses
from collections.abc import Iterable
from typing import Any

from fastseg.corpus import gather
from fastseg.errors import UsageError
from fastseg.labels import STANDARD, counterpart, with_other
from fastseg.methods.context.training import ContextSettings, train_context
from fastseg.methods.paper.training import PaperSettings, train_paper
from fastseg.methods.scorer import Progress
from fastseg.records import RecordBatch
from fastseg.segmenter import Model
from fastseg.storage import Stored
from fastseg.text.heading_rules import HeadingMap, bundled_map, learn_map, standard_tables


def train(
    batches: Iterable[RecordBatch],
    method: str,
    options: dict[str, Any],
    base: Model | None,
    progress: Progress,
) -> Stored:
    if base and (method, base.method) != ("context", "context"):
        raise UsageError("only a context model can be adapted, and only by the context method")
    settings = _settings(method, options)
    examples, headings, unlabelled = gather(
        batches,
        base.heading_tables if base else standard_tables(),
        base.result_labels if base else STANDARD,
        spell=isinstance(settings, PaperSettings),
        keep_unlabelled=bool(options.get("teachers")),
    )
    if isinstance(settings, ContextSettings):
        header, arrays = train_context(examples, settings, base.stored if base else None, progress)
    else:
        header, arrays = train_paper(examples, method, settings)
    header["training"]["unlabelled"] = unlabelled
    inherited = base.stored.header["headings"] if base else bundled_map()
    header["headings"] = _in_own_labels({**inherited, **learn_map(headings)}, header["labels"])
    return Stored({"method": method, "settings": dataclasses.asdict(settings), **header}, arrays)


def _settings(method: str, options: dict[str, Any]) -> ContextSettings | PaperSettings:
    kind = ContextSettings if method == "context" else PaperSettings
    known = [field.name for field in dataclasses.fields(kind)]
    if unknown := sorted(set(options) - set(known)):
        raise UsageError(f"{method} takes {', '.join(known)}, but not {', '.join(unknown)}")
    return kind(**options)


def _in_own_labels(headings: HeadingMap, labels: list[str]) -> HeadingMap:
    """A heading that allows something with no counterpart in this model sets no limit."""
    own, translated = with_other(tuple(labels)), {}
    for heading, names in headings.items():
        matches = {counterpart(name, own) or "" for name in names}
        translated[heading] = sorted(matches) if all(matches) else []
    return translated
