"""Sections in colour, for a person at a terminal."""

import re
import shutil
import sys

from rich.console import COLOR_SYSTEMS, Console
from rich.style import Style

from fastseg.display import LOW_CONFIDENCE, colour, inert
from fastseg.formats.writers.json_lines import write
from fastseg.formats.writing import Layout
from fastseg.results import ResultChunk

__all__ = ["encode", "write"]


def encode(chunk: ResultChunk, layout: Layout) -> bytes:
    console = Console()
    system = None if console.no_color else COLOR_SYSTEMS.get(console.color_system or "")
    margin = max(map(len, chunk.labels)) + 8
    width = max(min(shutil.get_terminal_size().columns, 120) - margin, 20)
    # textwrap would take most of the time of a run.
    line_of = re.compile(rf"\S.{{0,{width - 1}}}(?!\S)|\S{{{width}}}")
    styles = {label: Style(color=colour(label)) for label in chunk.labels}
    titles = chunk.records.metadata.get("title", [None] * len(chunk))
    lines = []
    for result, title in zip(chunk, titles, strict=True):
        name = inert(f"{result.id} {title or ''}")
        lines.append(Style(bold=True).render(name, color_system=system))
        for section in result.sections:
            doubt = "?" if section.confidence < LOW_CONFIDENCE else " "
            tag = f"{inert(section.label):{margin - 8}}  {section.confidence:.2f}{doubt} "
            text = ("\n" + " " * margin).join(line_of.findall(inert(section.text)))
            lines.append(styles[section.label].render(tag + text, color_system=system))
        lines.append("" if result.sections else f"({result.status})\n")
    return "".join(line + "\n" for line in lines).encode(sys.stdout.encoding or "utf-8", "replace")
