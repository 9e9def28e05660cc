"""What the command says on standard error."""

import sys
from typing import Any

from fastseg.display import inert


def say(message: str) -> None:
    print(inert(message), file=sys.stderr, flush=True)


def complain(message: str) -> None:
    say(f"fastseg: {message}")


def explain_first_compile() -> None:
    from fastseg.jit import on_first_compile

    on_first_compile(
        lambda: say(
            "fastseg is compiling its kernels for this machine. That takes some seconds, once."
        )
    )


def progress_bar() -> Any:
    """A bar that is drawn only when told, since a drawing thread must not be forked."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

    columns = "{task.description}", BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), "left"
    return Progress(
        *columns,
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    )
