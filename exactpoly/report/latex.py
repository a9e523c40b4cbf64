"""Tables in LaTeX, for the packages amsmath, booktabs and longtable.

The width of the reader's page is unknown. Tables are laid out for that of the class `article`,
and wrapped columns are given as shares of the line, so that they grow with a wider page.
"""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain, islice, zip_longest

from exactpoly.report.escaping import escape
from exactpoly.report.mathematics import Word, cell_latex, words
from exactpoly.report.table import SAMPLED_ROWS, Cell, Table

__all__ = ["PREAMBLE", "escape", "latex"]

PREAMBLE = r"""\documentclass{article}
\usepackage[margin=25mm]{geometry}
\usepackage{amsmath,amssymb,booktabs,longtable}
\begin{document}
"""

_LINE = 74  # digits of small type that fit on a line
_GAP = 2  # digits between columns
_TALLEST_CELL = 10  # lines; longtable breaks pages only between rows
_KEPT_TOGETHER = 12  # rows; a table this short is not broken
_END, _END_NO_BREAK = " \\tabularnewline\n", " \\tabularnewline*\n"


def latex(table: Table) -> Iterator[str]:
    remaining = iter(table.rows)
    sample = list(islice(remaining, SAMPLED_ROWS))
    rows = chain(sample, remaining)
    columns = list(zip_longest(*filter(None, [table.columns, *sample]), fillvalue="")) or [("",)]
    measured = [[words(cell) for cell in column] for column in columns]
    natural = [max(map(_width, cells)) for cells in measured]
    least = [max((w.unbroken for cell in cells for w in cell), default=0) for cells in measured]
    if len(columns) > 6 and not _fits(least):
        yield from _in_blocks(table, list(rows), least)
        return
    widths = _shares(natural, least)
    head = [table.columns] if table.columns else []
    if _fits(natural):
        specification = "".join("r" if head and _numeric(cells[1:]) else "l" for cells in columns)
        widest = [" ".join(word.latex for word in max(cells, key=_width)) for cells in measured]
        lines: Iterator[str] = (" & ".join(map(cell_latex, row)) for row in chain(head, rows))
    else:
        shares = [(width + _GAP) / (sum(widths) + _GAP * len(widths)) - 0.0005 for width in widths]
        specification = "".join(
            rf"p{{\dimexpr{s:.3f}\linewidth-2\tabcolsep\relax}}" for s in shares
        )
        widest = [""] * len(widths)
        heads = (line for row in head for line in _wrapped(row, widths, math.inf))
        lines = chain(
            heads, (line for row in rows for line in _wrapped(row, widths, _TALLEST_CELL))
        )
    yield from _longtable(table, specification, widest, lines)


def _numeric(cells: Sequence[Cell]) -> bool:
    return all(type(cell) in (int, Fraction, float) or cell == "" for cell in cells)


def _width(cell: list[Word]) -> int:
    return sum(word.width + 1 for word in cell) - bool(cell)


def _fits(widths: Sequence[int]) -> bool:
    return sum(widths) + _GAP * len(widths) <= _LINE


def _shares(natural: list[int], least: list[int]) -> list[int]:
    """Narrow columns keep their width; wide ones share the rest, the widest getting most."""
    widths = [max(1, width) for width in least]
    while growing := [k for k, width in enumerate(widths) if width < natural[k]]:
        if not _fits([*widths[1:], widths[0] + 1]):
            break
        widths[min(growing, key=lambda k: widths[k] / natural[k] ** 0.5)] += 1
    return widths


def _in_blocks(table: Table, rows: list[Sequence[Cell]], widths: list[int]) -> Iterator[str]:
    """Too many columns for one line: several tables, tied together by row numbers."""
    start = 0
    while start < len(widths):
        end = start + 1
        numbers = max(3, len(str(len(rows))))
        while end < len(widths) and _fits([numbers, *widths[start : end + 1]]):
            end += 1
        yield from latex(
            Table(
                f"{table.title} (columns {start + 1} to {end} of {len(widths)})",
                ("row", *table.columns[start:end]) if table.columns else (),
                [(number, *row[start:end]) for number, row in enumerate(rows)],
                table.note if end == len(widths) else "",
            )
        )
        start = end


def _longtable(
    table: Table, specification: str, widest: list[str], lines: Iterator[str]
) -> Iterator[str]:
    yield "\\begingroup\\small\\renewcommand{\\arraystretch}{1.25}"
    yield "\\setlength{\\tabcolsep}{4pt}\\setlength{\\LTcapwidth}{\\linewidth}\n"
    yield f"\\begin{{longtable}}{{{specification}}}\n"
    yield " & ".join(widest) + " \\kill\n"  # so that one run of LaTeX gets the widths right
    head = "\\toprule\n" + (f"{next(lines)}{_END}\\midrule\n" if table.columns else "")
    yield f"\\caption{{{cell_latex(table.title)}}}{_END}{head}\\endfirsthead\n"
    yield f"\\caption[]{{(continued)}}{_END}{head}\\endhead\n"
    first = list(islice(lines, _KEPT_TOGETHER + 1))
    short = len(first) <= _KEPT_TOGETHER and sum(map(len, first)) < 250 * _KEPT_TOGETHER
    for line in chain(first, lines):
        yield line + (_END_NO_BREAK if short else _END)
    if not (note := table.note_text()):
        yield "\\bottomrule\n"
    else:  # the same rule by hand, since \bottomrule allows a page break before the note
        yield f"\\noalign{{\\nobreak\\vskip\\aboverulesep}}\\multispan{{{len(widest)}}}"
        yield "\\leaders\\hrule height\\heavyrulewidth\\hfill\\cr\n"
        yield f"\\noalign{{\\nobreak\\smallskip}}\\caption*{{{cell_latex(note)}}}{_END}"
    yield "\\end{longtable}\n\\endgroup\n"


def _wrapped(row: Sequence[Cell], widths: list[int], height: float) -> Iterator[str]:
    pieces = (
        _pieces(words(cell), width * height) for cell, width in zip(row, widths, strict=False)
    )
    for line in zip_longest(*pieces, fillvalue=""):
        yield " & ".join(rf"\raggedright {piece}" if piece else "" for piece in line)


def _pieces(cell: list[Word], capacity: float) -> Iterator[str]:
    piece: list[str] = []
    used = 0
    for word in cell:
        if used > capacity:
            yield " ".join(piece)
            piece, used = [], 0
        piece.append(word.latex)
        used += word.width + 1
    yield " ".join(piece)
