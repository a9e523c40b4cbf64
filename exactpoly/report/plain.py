"""Tables for the terminal, Markdown, CSV and HTML."""

import csv
import html
import io
import re
import textwrap
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import chain, islice

from exactpoly.report.cells import one_line
from exactpoly.report.table import SAMPLED_ROWS, Cell, Table

_WIDEST_PADDING, _WIDEST_NOTE = 60, 120
_NUMBER = re.compile(r"-(inf|[0-9./]+(e[-+]?[0-9]+)?)")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&$~#]")


def text(table: Table) -> Iterator[str]:
    rows = ([one_line(cell) for cell in row] for row in table.rows)
    head = [[one_line(name) for name in table.columns]] if table.columns else []
    head += islice(rows, SAMPLED_ROWS)
    widths = [min(max(map(len, cells)), _WIDEST_PADDING) for cells in zip(*head, strict=True)]
    if table.columns:
        head.insert(1, ["-" * width for width in widths])
    yield f"{one_line(table.title)}\n"
    for row in chain(head, rows):
        yield f"  {'  '.join(map(str.ljust, row, widths))}".rstrip() + "\n"
    if note := table.note_text():
        yield from (f"  {line}\n" for line in textwrap.wrap(one_line(note), _WIDEST_NOTE))


def markdown(table: Table) -> Iterator[str]:
    def escape(cell: Cell) -> str:
        return _MARKDOWN.sub(r"\\\g<0>", one_line(cell))

    columns = table.columns or ("quantity", "value")
    yield f"### {escape(table.title)}\n\n"
    for row in chain([columns, ["---"] * len(columns)], table.rows):
        yield f"| {' | '.join(map(escape, row))} |\n"
    if note := table.note_text():
        yield f"\n{escape(note)}\n"


def comma_separated(table: Table, *, titled: bool = False) -> Iterator[str]:
    """`titled` puts the title and the note on rows of their own, to tell several tables apart."""

    def escape(cell: Cell) -> str:
        text = one_line(cell)
        number = not isinstance(cell, str) and _NUMBER.fullmatch(text)
        # A spreadsheet would run such text as a formula.
        return "'" * (not number and text.lstrip().startswith(("=", "+", "-", "@"))) + text

    def alone(words: Callable[[], str]) -> Iterator[list[str]]:
        if titled and (text := words()):
            yield [text]

    title, note = alone(lambda: table.title), alone(table.note_text)
    line = io.StringIO()
    writer = csv.writer(line, lineterminator="\n")
    for row in chain(title, [table.columns or ("quantity", "value")], table.rows, note):
        writer.writerow(map(escape, row))
        yield line.getvalue()
        line.seek(0)
        line.truncate()


def hypertext(table: Table) -> Iterator[str]:
    def tagged(tag: str, cell: Cell) -> str:
        side = "right" if table.columns and type(cell) in (int, Fraction) else "left"
        return f'<{tag} style="text-align:{side}">{html.escape(one_line(cell))}</{tag}>'

    # The classes keep a notebook's MathJax away from dollar signs in names.
    yield f'<div class="tex2jax_ignore mathjax_ignore"><table>{tagged("caption", table.title)}\n'
    if table.columns:
        yield f"<thead><tr>{''.join(tagged('th', name) for name in table.columns)}</tr></thead>\n"
    for row in table.rows:
        yield f"<tr>{''.join(tagged('td', cell) for cell in row)}</tr>\n"
    note = table.note_text()
    yield f"</table>{tagged('p', note) if note else ''}</div>\n"
