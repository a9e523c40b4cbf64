"""Several tables in one format."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

from exactpoly.errors import InputError
from exactpoly.files import PathLike
from exactpoly.report import latex, plain
from exactpoly.report.table import Table

NOTEBOOK_ROWS = 200

_RENDERERS: dict[str, Callable[[Table], Iterator[str]]] = {
    "text": plain.text,
    "markdown": plain.markdown,
    "csv": plain.comma_separated,
    "html": plain.hypertext,
    "latex": latex.latex,
    "latex-standalone": latex.latex,
}
FORMATS = ("json", *_RENDERERS)
_BY_ENDING = {".json": "json", ".md": "markdown", ".tex": "latex", ".csv": "csv", ".html": "html"}


def format_for(path: PathLike | None) -> str:
    """The format that a file's ending implies."""
    return _BY_ENDING.get(Path(path or "").suffix.lower(), "text")


def render_tables(tables: Iterable[Table], format: str) -> Iterator[str]:
    if format not in _RENDERERS:
        raise InputError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")
    render = _RENDERERS[format]
    if format == "csv":
        tables = iter(tables)
        first = list(islice(tables, 2))
        tables, render = chain(first, tables), partial(plain.comma_separated, titled=len(first) > 1)
    if format == "latex-standalone":
        yield latex.PREAMBLE
    for count, table in enumerate(tables):
        if count:
            yield "\n"
        yield from render(table)
    if format == "latex-standalone":
        yield "\\end{document}\n"


def for_notebook(tables: Iterable[Table]) -> str:
    """HTML, with long tables cut short: a browser cannot hold a million vertices."""

    def shortened(table: Table) -> Table:
        rows = list(islice(table.rows, NOTEBOOK_ROWS + 1))
        cut = f"Only the first {NOTEBOOK_ROWS} rows are shown. " * (len(rows) > NOTEBOOK_ROWS)
        return replace(table, rows=rows[:NOTEBOOK_ROWS], note=cut + table.note_text())

    return "".join(render_tables(map(shortened, tables), "html"))
