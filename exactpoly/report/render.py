"""Several tables in one format."""

from collections.abc import Iterable, Iterator

from exactpoly.errors import InputError
from exactpoly.report import latex, plain
from exactpoly.report.table import Table

_RENDERERS = {
    "text": plain.text,
    "markdown": plain.markdown,
    "csv": plain.comma_separated,
    "html": plain.hypertext,
    "latex": latex.latex,
    "latex-standalone": latex.latex,
}
FORMATS = ("json", *_RENDERERS)
BY_ENDING = {".json": "json", ".md": "markdown", ".tex": "latex", ".csv": "csv", ".html": "html"}


def render_tables(tables: Iterable[Table], format: str) -> Iterator[str]:
    if format not in _RENDERERS:
        raise InputError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")
    standalone = format == "latex-standalone"
    if standalone:
        yield latex.PREAMBLE
    for count, table in enumerate(tables):
        if count:
            yield "\n"
        yield from _RENDERERS[format](table)
    if standalone:
        yield "\\end{document}\n"
