"""What a user can tell the readers."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    """The columns apply to tables and JSON, and `lines` to plain text. Others ignore them."""

    text_column: str | None = None
    id_column: str | None = None
    lines: bool = False
    authors: bool = False  # PubMed XML: also read authors and journal, which doubles the time
    threads: int = 1  # PubMed XML
