"""`fastseg train`, `evaluate` and `info`."""

import json
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import fastseg
from fastseg.cli import options
from fastseg.cli.messages import explain_first_compile, progress_bar, say
from fastseg.display import inert
from fastseg.errors import UsageError

if TYPE_CHECKING:
    from fastseg.evaluation import Evaluation


def _count(help_text: str) -> Any:
    return typer.Option(help=help_text, show_default=False)


def train(
    corpus: options.Corpus,
    output: Annotated[Path, typer.Option("--output", "-o", help="The model file to write.")],
    method: Annotated[str, typer.Option(help="context, boundary or group.")] = "context",
    base: Annotated[str | None, typer.Option("--from", help="A context model to adapt.")] = None,
    epochs: Annotated[int | None, _count("context: passes over the corpus.")] = None,
    teachers: Annotated[
        int | None, _count("context: networks to train first and learn from.")
    ] = None,
    seed: Annotated[int | None, _count("context: the same seed gives the same model.")] = None,
    n_features: Annotated[int | None, _count("boundary, group: feature words.")] = None,
    min_count: Annotated[int | None, _count("boundary, group: a word's least count.")] = None,
    k: Annotated[int | None, typer.Option("--k", "-k", help="boundary, group: neighbours.")] = None,
    pair: Annotated[str | None, _count("boundary: ordered or pooled.")] = None,
    length_prior: Annotated[bool | None, _count("boundary, group: use the length prior.")] = None,
    labels: Annotated[
        str | None, _count("boundary, group: the sections in order, as A,B,C.")
    ] = None,
    text_column: options.TextColumn = None,
    id_column: options.IdColumn = None,
    lines: options.Lines = False,
) -> None:
    """Train a model on labelled abstracts, or on abstracts with headings."""
    from fastseg.formats.reading import input_files

    if output.is_dir() or not output.absolute().parent.is_dir():
        raise UsageError(f"{output} is a folder, or lies in none that exists")
    for path in (Path(found) for name in corpus for found in input_files(name)):
        if output.exists() and path.exists() and output.samefile(path):
            raise UsageError(f"{output} is an input, and would be overwritten")
    settings = {"epochs": epochs, "teachers": teachers, "seed": seed, "n_features": n_features}
    settings |= {"min_count": min_count, "k": k, "length_prior": length_prior}
    given: dict[str, Any] = {**settings, "pair": pair, "labels": labels and labels.split(",")}
    explain_first_compile()
    with _training_progress() as progress:
        model = fastseg.train(
            corpus,
            method=method,
            base=base,
            progress=progress,
            read_options=fastseg.ReadOptions(text_column, id_column, lines),
            **{name: value for name, value in given.items() if value is not None},
        )
    model.save(output)
    facts = model.training
    left_out = facts["unlabelled"] + facts.get("left_out", 0)
    say(f"Wrote {output}, trained on {facts['abstracts']:,} abstracts; {left_out:,} were left out.")
    if held := facts.get("held_out"):
        say(
            f"On {held['abstracts']:,} held-out abstracts, {held['sentence_accuracy']:.1%} of "
            f"sentences and {held['abstract_accuracy']:.1%} of whole abstracts are right."
        )


def evaluate(
    corpus: options.Corpus,
    model: options.Model = "context",
    as_json: options.Json = False,
    text_column: options.TextColumn = None,
    id_column: options.IdColumn = None,
    lines: options.Lines = False,
) -> None:
    """Score a model on labelled abstracts, with their headings hidden."""
    explain_first_compile()
    read_options = fastseg.ReadOptions(text_column, id_column, lines)
    scores = fastseg.evaluate(model, corpus, read_options=read_options)
    print(json.dumps(scores.to_dict(), indent=1) if as_json else _report(scores))


def info(
    model: Annotated[str, typer.Argument(help="A bundled name or a model file.")] = "context",
    as_json: options.Json = False,
) -> None:
    """Show a model's method, fingerprint, labels and training settings."""
    facts = fastseg.info(model)
    if as_json:
        print(json.dumps(facts, indent=1))
        return
    for name, value in facts.items():
        shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        print(f"{name:16}{inert(shown)}")


@contextmanager
def _training_progress() -> Iterator[Callable[[int, int], None]]:
    bar, is_terminal, shown = progress_bar(), sys.stderr.isatty(), time.monotonic()
    task = bar.add_task("Training")

    def update(done: int, total: int) -> None:
        nonlocal shown
        if is_terminal and time.monotonic() > shown + 0.1:
            shown = time.monotonic()
            bar.start()
            bar.update(task, completed=done, total=total, refresh=True)
        elif not is_terminal and 10 * done // total > 10 * (done - 1) // total:
            say(f"Training: {done / total:.0%}")

    try:
        yield update
    finally:
        if is_terminal:
            bar.stop()


def _report(scores: "Evaluation") -> str:
    lines = [
        f"{scores.abstracts:,} abstracts, {scores.sentences:,} sentences; "
        f"{scores.skipped:,} records had no labels",
        "",
        *table(
            ["right", "accepted", "strict"],
            [
                "sentences",
                f"{scores.sentence_accuracy:.1%}",
                f"{scores.strict_sentence_accuracy:.1%}",
            ],
            [
                "abstracts",
                f"{scores.abstract_accuracy:.1%}",
                f"{scores.strict_abstract_accuracy:.1%}",
            ],
        ),
        "",
    ]
    if scores.boundary_accuracy:
        shares = " / ".join(f"{share:.1%}" for share in scores.boundary_accuracy)
        lines.append(
            f"boundaries right: {shares}, in {scores.boundary_abstracts:,} abstracts in order"
        )
    lines += [f"calibration error: {scores.calibration_error:.3f}", ""]
    given = list(next(iter(scores.confusion.values())))
    rows = (
        [label, f"{scores.f1[label]:.3f}", *map(str, counts.values())]
        for label, counts in scores.confusion.items()
    )
    return "\n".join([*lines, *table(["right \\ given", "F1", *given], *rows)])


def table(*rows: Sequence[str]) -> list[str]:
    """Lines with the first column to the left and the others to the right."""
    cells = [list(map(inert, row)) for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    return [
        "  ".join([name.ljust(first), *map(str.rjust, values, widths)]) for name, *values in cells
    ]
