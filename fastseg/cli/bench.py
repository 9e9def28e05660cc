"""`fastseg bench`."""

from typing import Annotated

import typer

from fastseg.cli import options
from fastseg.cli.messages import explain_first_compile
from fastseg.cli.models import table


def bench(
    source: Annotated[
        str | None,
        typer.Argument(metavar="[INPUT]", help="Default: a small invented sample, repeated."),
    ] = None,
    model: options.Model = "context",
    text_column: options.TextColumn = None,
    lines: options.Lines = False,
) -> None:
    """Measure abstracts a second on one thread of this machine, stage by stage."""
    import fastseg
    from fastseg.runs.timing import time_stages

    explain_first_compile()
    loaded = fastseg.load(model)
    count, seconds = time_stages(loaded, source, fastseg.ReadOptions(text_column, lines=lines))
    about = source or "the invented sample, which stays in cache and so flatters the figures"
    print(f"{loaded.name}, one thread, {count:,} records from {about}")
    seconds["all stages"] = sum(seconds.values())
    rows = ([name, f"{1e6 * s / count:.1f}", f"{count / s:,.0f}"] for name, s in seconds.items())
    print(*table(["stage", "microseconds each", "abstracts a second"], *rows), sep="\n")
