"""Tables in LaTeX, for the packages amsmath, booktabs and longtable."""

from collections.abc import Iterator
from fractions import Fraction

from exactpoly.exact.rationals import rational_text
from exactpoly.exact.reals import Real
from exactpoly.report.cells import cell_text
from exactpoly.report.table import Cell, Formula, Table

PREAMBLE = "\\documentclass{article}\n\\usepackage{amsmath,booktabs,longtable}\n\\begin{document}\n"
_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}", "\n": " "}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def escape(text: str) -> str:
    return text.translate(_ESCAPES)


def fraction(value: Fraction | int) -> str:
    top, _, bottom = rational_text(abs(value)).partition("/")
    return "-" * (value < 0) + (rf"\frac{{{top}}}{{{bottom}}}" if bottom else top)


def cell_latex(cell: Cell) -> str:
    if isinstance(cell, Formula):
        return f"${cell.latex}$"
    if isinstance(cell, Real) and (exact := cell.latex()):
        return f"${exact}$"
    if isinstance(cell, Fraction):
        return f"${fraction(cell)}$"
    return escape(cell_text(cell))


def latex(table: Table) -> Iterator[str]:
    yield f"\\begin{{longtable}}{{{'l' * (len(table.columns) or 2)}}}\n"
    yield f"\\caption{{{escape(table.title)}}}\\\\\n\\toprule\n"
    if table.columns:
        yield " & ".join(map(cell_latex, table.columns)) + " \\\\\n\\midrule\n"
    for row in table.rows:
        yield " & ".join(map(cell_latex, row)) + " \\\\\n"
    yield "\\bottomrule\n\\end{longtable}\n"
    if table.note:
        yield escape(table.note) + "\n"
