"""One table cell as plain text."""

import re
from fractions import Fraction

from exactpoly.exact.rationals import rational_text
from exactpoly.exact.reals import Real, decimal, decimal_bounds
from exactpoly.exact.vectors import Vector
from exactpoly.report.table import Cell, Formula, Phrase

DIGITS = 12
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def cell_text(cell: Cell) -> str:
    match cell:
        case None:
            return "n/a"
        case bool():
            return "yes" if cell else "no"
        case int() | Fraction():
            return rational_text(cell)
        case float():
            return f"{cell:.6g}"
        case str() | Vector():
            return str(cell)
        case Formula():
            return cell.text
        case Phrase():
            return " ".join(map(cell_text, cell))
        case Real():
            exact, digits = cell.expression(), approximation(cell)
            return digits if exact in (None, digits) else f"{exact} = {digits}"
        case _:
            return f"({', '.join(map(cell_text, cell))})"


def one_line(cell: Cell) -> str:
    return _CONTROL.sub(" ", cell_text(cell))


def approximation(value: Real) -> str:
    """Rounded digits and ``...`` where the bounds agree on them, and otherwise an interval."""
    lower, upper = decimal_bounds(value, DIGITS)
    if lower == upper:
        return lower
    nearest = {decimal(end, DIGITS) for end in value.bounds()}
    return f"{nearest.pop()}..." if len(nearest) == 1 else f"[{lower}, {upper}]"
