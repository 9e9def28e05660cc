"""Arguments that several commands share."""

from typing import Annotated

import typer

Model = Annotated[
    str, typer.Option("--model", "-m", help="context, boundary, group, or a model file.")
]
Corpus = Annotated[
    list[str], typer.Argument(metavar="CORPUS...", help="Labelled or headed abstracts.")
]
TextColumn = Annotated[str | None, typer.Option(help="The column or key that holds the abstract.")]
IdColumn = Annotated[str | None, typer.Option(help="The column or key that holds the id.")]
Lines = Annotated[bool, typer.Option("--lines", help="Plain text has one abstract a line.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
