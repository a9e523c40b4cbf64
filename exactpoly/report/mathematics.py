"""Cells in LaTeX's math mode, and as words that a line can break between."""

import math
import re
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from exactpoly.exact.rationals import rational_text
from exactpoly.exact.reals import Real
from exactpoly.report.cells import approximation, cell_text
from exactpoly.report.escaping import escape
from exactpoly.report.table import Cell, Formula, Phrase

LONGEST_WORD = 16  # characters; anything longer may break


class Word(NamedTuple):
    latex: str
    width: int  # in digits, roughly
    unbroken: int  # the width of its longest part


def fraction(value: Fraction | int) -> str:
    top, _, bottom = rational_text(value).lstrip("-").partition("/")
    return "-" * (value < 0) + (rf"\frac{{{top}}}{{{bottom}}}" if bottom else top)


def decimals(text: str) -> str:
    text = re.sub(r"[eE]\+?(-?)0*(\d+)(\.\.\.)?", r"\3\\times10^{\1\2}", text)
    return text.replace("...", r"\ldots").replace("inf", r"\infty")


def formula(cell: Cell) -> str | None:
    """The cell in math mode, if it is all mathematics."""
    match cell:
        case None | bool() | str() | Phrase():
            return None
        case int() | Fraction():
            return fraction(cell)
        case float():
            return None if math.isnan(cell) else decimals(cell_text(cell))
        case Formula():
            return cell.latex
        case Real():
            return cell.latex() or decimals(approximation(cell))
    items = [item for part in cell if (item := formula(part))]
    return f"({', '.join(items)})" if len(items) == len(cell) else None


def words(cell: Cell) -> list[Word]:
    match cell:
        case None | bool() | str():
            return [word for text in cell_text(cell).split() for word in _text(text)]
        case Phrase():
            return [word for part in cell for word in words(part)]
        case Sequence():
            return _listed([words(part) or [Word("", 0, 0)] for part in cell])
        case int() | Fraction():
            return _number(cell)
        case Real():
            return _real(cell)
    return [_mathematics(formula(cell) or "", cell_text(cell))]


def _mathematics(latex: str, text: str) -> Word:
    if r"\frac" in latex:  # a stacked fraction is as wide as its longer half
        text = re.sub(r"(\d+)/(\d+)", lambda match: max(match.groups(), key=len), text)
    terms = re.split(" (?:[-+]|[<>]?=) ", text)
    return Word(f"${latex}$", len(text.replace("*", "")), max(map(len, terms)))


def _real(value: Real) -> list[Word]:
    exact, digits = value.expression(), approximation(value)
    rounded = [Word(f"${decimals(part)}$", len(part), len(part)) for part in digits.split()]
    if exact is None or not (latex := value.latex()):
        return rounded if exact in (None, digits) else words(cell_text(value))
    lower, upper = value.bounds()
    equals = [] if lower == upper else [Word("$=$", 2, 2), *rounded]
    return [_mathematics(latex, exact), *equals]


def _number(value: Fraction | int) -> list[Word]:
    text = rational_text(value)
    width = max(map(len, text.lstrip("-").split("/"))) + 2 * (value < 0)
    if width <= LONGEST_WORD:
        return [Word(f"${fraction(value)}$", width, width)]
    return _text(text.replace("-", "\N{MINUS SIGN}"))


def _text(text: str) -> list[Word]:
    if len(text) <= LONGEST_WORD:
        return [Word(escape(text), len(text), len(text))]
    parts = re.findall(r"[^-/_,]{0,11}[-/_,]|.{1,12}", text)
    # A very long run is several words, so that it can continue on the next page.
    runs = [parts[start : start + 20] for start in range(0, len(parts), 20)]
    return [
        Word(r"\allowbreak{}".join(map(escape, run)), sum(map(len, run)), max(map(len, run)))
        for run in runs
    ]


def _listed(items: list[list[Word]]) -> list[Word]:
    def affixed(before: str, word: Word, after: str) -> Word:
        return Word(before + word.latex + after, word.width + 1, word.unbroken + 1)

    if not items:
        return [Word("()", 2, 2)]
    items[0][0] = affixed("(", items[0][0], "")
    for item in items:
        item[-1] = affixed("", item[-1], ")" if item is items[-1] else ",")
    return [word for item in items for word in item]


def cell_latex(cell: Cell) -> str:
    return " ".join(word.latex for word in words(cell))
