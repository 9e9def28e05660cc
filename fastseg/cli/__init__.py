"""The `fastseg` command: arguments and display only. Heavy modules load inside each command."""

import gc
import os
import signal
import sys

import typer

from fastseg.cli import bench, models, segment
from fastseg.cli.messages import complain
from fastseg.errors import FastsegError, UsageError

app = typer.Typer(
    help="Split scientific abstracts into background, objective, methods, results and conclusions.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _command in (segment.segment, segment.merge, models.train, models.evaluate, models.info):
    app.command()(_command)
app.command()(bench.bench)


@app.callback(invoke_without_command=True)
def _options(version: bool = typer.Option(False, "--version", help="Show the version.")) -> None:
    if version:
        from fastseg import __version__

        print(__version__)
        raise typer.Exit


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # it is never called; spare its threads
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # its own reserves gigabytes
    sys.setswitchinterval(0.0005)  # a thread that leaves a kernel should not wait long to go on
    gc.set_threshold(100_000)  # rows make no cycles, and looking for them costs a tenth of a run
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so as to tidy up
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        app()
    except FastsegError as error:
        complain(str(error))
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except MemoryError:
        complain("out of memory")
        sys.exit(1)
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        sys.exit(1)
