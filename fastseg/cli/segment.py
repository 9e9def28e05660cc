"""`fastseg segment` and `fastseg merge`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from fastseg.choices import Rows
from fastseg.cli import options
from fastseg.cli.messages import explain_first_compile, say
from fastseg.cli.watcher import Watcher
from fastseg.errors import InputError, UsageError
from fastseg.formats.writing import FORMATS, Layout, format_of

To = Annotated[str | None, typer.Option(metavar="FORMAT", help=f"One of {', '.join(FORMATS)}.")]


def segment(
    inputs: Annotated[
        list[str],
        typer.Argument(metavar="INPUT...", help="Files, folders, or - for standard input."),
    ],
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", help="A file, whose suffix picks the format, or a folder/."),
    ] = None,
    to: To = None,
    model: options.Model = "context",
    jobs: Annotated[
        int | None, typer.Option("--jobs", "-j", min=1, help="[default: all cores]")
    ] = None,
    rows: Annotated[Rows, typer.Option(help="What each output row is.")] = "abstracts",
    ignore_headings: Annotated[
        bool, typer.Option("--ignore-headings", help="Hide the authors' headings from the model.")
    ] = False,
    text_column: options.TextColumn = None,
    id_column: options.IdColumn = None,
    lines: options.Lines = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run the files on this Dask cluster.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Delete an output folder's results and start anew.")
    ] = False,
) -> None:
    """Label the sections of each abstract in the inputs."""
    path = None if output in (None, "-") else Path(str(output))
    is_folder = path is not None and (str(output).endswith(("/", os.sep)) or path.is_dir())
    format_name = _format(to, None if is_folder else path)
    if path is None and sys.stdout.isatty():
        format_name = format_name if to else "terminal"
        if FORMATS[format_name].is_binary:
            raise UsageError(f"{format_name} is not for a terminal: name a file with -o")
    if scheduler and path is None:
        raise UsageError("--scheduler needs -o, on storage that all workers see")

    from fastseg import api
    from fastseg.formats.reading import ReadOptions
    from fastseg.runs.executors import cpu_allowance
    from fastseg.runs.job import Job, remember
    from fastseg.runs.run import Run

    explain_first_compile()
    job = Job(
        model if model in api.METHODS else str(Path(model).absolute()),
        remember(api.load(model)).name,
        Layout(format_name, rows, all_metadata=is_folder),
        ReadOptions(text_column, id_column, lines, authors=FORMATS[format_name].shows_authors),
        "ignore" if ignore_headings else "use",
    )
    watcher = Watcher(shows_progress=path is not None or not sys.stdout.isatty())
    run = Run(job, jobs or cpu_allowance(), watcher, scheduler)
    try:
        if path and is_folder:
            run.to_folder(inputs, path, overwrite=overwrite)
        else:
            run.to_one(inputs, path)
            sys.stdout.flush()
    except BrokenPipeError:  # the reader has had enough, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return
    except OSError as error:
        raise _unwritable(output or "standard output", error) from None
    finally:
        watcher.close()
    watcher.summarise(run)
    raise typer.Exit(1 if run.failed else 0)


def merge(
    folder: Annotated[Path, typer.Argument(help="An output folder of PubMed XML files.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A Parquet or JSON Lines file.")],
    to: To = None,
    since: Annotated[
        str | None, typer.Option(metavar="FILE", help="Only what changed after this input file.")
    ] = None,
    memory: Annotated[
        str, typer.Option(help="What DuckDB may use before it spills to disk.")
    ] = "2GB",
) -> None:
    """Apply revisions and deletions, and write the current state of each PMID."""
    format_name = _format(to, output)

    from fastseg.runs import merge as merging

    try:
        count = merging.merge(folder, output, format_name, since=since, memory=memory)
    except OSError as error:
        raise _unwritable(output, error) from None
    say(f"{count:,} records written to {output}.")


def _format(to: str | None, file: Path | None) -> str:
    if to is None:
        return format_of(file) if file else "jsonl"
    if to.lower() not in FORMATS:
        raise UsageError(f"--to must be one of {', '.join(FORMATS)}, not {to!r}")
    is_packed = to.lower() == "jsonl" and file is not None and file.suffix == ".gz"
    return "jsonl.gz" if is_packed else to.lower()


def _unwritable(output: Path | str, error: OSError) -> InputError:
    return InputError(f"{output}: cannot write: {error.strerror or error}")
