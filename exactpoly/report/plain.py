"""Tables for the terminal, Markdown, CSV and HTML."""

import csv
import html
import io
import re
from collections.abc import Iterator
from itertools import chain, islice

from exactpoly.report.cells import cell_text
from exactpoly.report.table import Cell, Table

_SAMPLED_ROWS = 1000  # widths come from these, so that longer tables can stream
_WIDEST_PADDING = 60
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&$~#]")


def _one_line(cell: Cell) -> str:
    return _CONTROL.sub(" ", cell_text(cell))


def text(table: Table) -> Iterator[str]:
    rows = ([_one_line(cell) for cell in row] for row in table.rows)
    head = [[_one_line(name) for name in table.columns]] if table.columns else []
    head += islice(rows, _SAMPLED_ROWS)
    widths = [min(max(map(len, cells)), _WIDEST_PADDING) for cells in zip(*head, strict=True)]
    if table.columns:
        head.insert(1, ["-" * width for width in widths])
    yield f"{_one_line(table.title)}\n"
    for row in chain(head, rows):
        yield f"  {'  '.join(map(str.ljust, row, widths))}".rstrip() + "\n"
    if table.note:
        yield f"  {_one_line(table.note)}\n"


def markdown(table: Table) -> Iterator[str]:
    def escape(cell: Cell) -> str:
        return _MARKDOWN.sub(r"\\\g<0>", _one_line(cell))

    columns = table.columns or ("quantity", "value")
    yield f"### {escape(table.title)}\n\n"
    for row in chain([columns, ["---"] * len(columns)], table.rows):
        yield f"| {' | '.join(map(escape, row))} |\n"
    if table.note:
        yield f"\n{escape(table.note)}\n"


def comma_separated(table: Table) -> Iterator[str]:
    def escape(cell: Cell) -> str:
        # A spreadsheet would run such text as a formula.
        risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
        return "'" * risky + _one_line(cell)

    for row in chain([table.columns or ("quantity", "value")], table.rows):
        line = io.StringIO()
        csv.writer(line, lineterminator="\n").writerow(map(escape, row))
        yield line.getvalue()


def hypertext(table: Table) -> Iterator[str]:
    def tagged(tag: str, cell: Cell) -> str:
        return f"<{tag}>{html.escape(cell_text(cell))}</{tag}>"

    # The classes keep a notebook's MathJax away from dollar signs in names.
    yield f'<table class="tex2jax_ignore mathjax_ignore">{tagged("caption", table.title)}\n'
    yield f"<tr>{''.join(tagged('th', name) for name in table.columns)}</tr>\n"
    for row in table.rows:
        yield f"<tr>{''.join(tagged('td', cell) for cell in row)}</tr>\n"
    yield f"</table>{tagged('p', table.note) if table.note else ''}\n"
