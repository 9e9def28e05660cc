"""One self-contained HTML page."""

from collections.abc import Iterable
from typing import BinaryIO

from fastseg.display import LOW_CONFIDENCE, as_html, as_markup
from fastseg.formats.writing import Layout
from fastseg.results import ResultChunk

_HEAD = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Abstracts in sections</title>
<style>
:root {{ color-scheme: light dark }}
body {{ font: 16px/1.45 system-ui, sans-serif; max-width: 52em; margin: 1em auto; padding: 0 1em }}
article {{ margin: 1.8em 0; overflow-wrap: anywhere; content-visibility: auto }}
h1 {{ font-size: 1.4em; margin: 0 }}
h2 {{ font-size: 1.1em; margin: 0 }}
.about {{ margin: 0 0 .4em; font-size: .85em; opacity: .75 }}
</style>
<h1>Abstracts in sections</h1>
<p class="about">Labelled by fastseg. A dotted edge marks confidence under {LOW_CONFIDENCE:.0%}.</p>
"""


def encode(chunk: ResultChunk, layout: Layout) -> bytes:
    records, nothing = chunk.records, [None] * len(chunk)
    titles, years = (records.metadata.get(name, nothing) for name in ("title", "year"))
    articles = []
    for result, title, year, source in zip(
        chunk, titles, years, records.sources or nothing, strict=True
    ):
        about = " · ".join(str(fact) for fact in (result.id, year, source) if fact)
        articles.append(
            f"<article><h2>{as_markup(title or f'Abstract {result.id}')}</h2>"
            f'<p class="about">{as_markup(about)}</p>{as_html(result)}</article>\n'
        )
    return "".join(articles).encode()


def write(file: BinaryIO, pieces: Iterable[bytes], layout: Layout) -> None:
    file.write(_HEAD.encode())
    file.writelines(pieces)
    file.write(b"</html>\n")
