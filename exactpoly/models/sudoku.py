"""Sudoku puzzles of 4 x 4, 9 x 9 and 16 x 16 cells."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from exactpoly.errors import InputError
from exactpoly.models.factors import AllDifferent, whole
from exactpoly.models.graphs import FactorGraph

SIDES = (4, 9, 16)
BLANKS = ".-_*?xX"
_LETTERS = "ABCDEFGHIJKLMNOP"


@dataclass(frozen=True, init=False, repr=False)
class Sudoku:
    """Cells row by row: a digit from 1 to `side`, or 0 for a blank. Clues may conflict.

    >>> Sudoku("1... ..2. .3.. ...4") == Sudoku([[1, 0, 0, 0], "..2.", ".3..", "0004"])
    True
    """

    cells: tuple[int, ...]

    def __init__(self, cells: "str | Iterable[Any] | Sudoku") -> None:
        symbols = cells.cells if isinstance(cells, Sudoku) else _flattened(cells)
        if len(symbols) not in (side**2 for side in SIDES):
            raise InputError(f"a Sudoku has 16, 81 or 256 cells, not {len(symbols)}")
        vars(self).update(cells=_digits(list(map(str, symbols))))

    @property
    def side(self) -> int:
        return math.isqrt(len(self.cells))

    @property
    def clues(self) -> int:
        return len(self.cells) - self.cells.count(0)

    def __str__(self) -> str:
        return "".join(".123456789ABCDEFG"[digit] for digit in self.cells)

    def __repr__(self) -> str:
        return f"Sudoku({str(self)!r})"

    def graph(self) -> FactorGraph:
        """All-different factors on the rows, columns and blocks, then a factor for each clue."""
        side, box = self.side, math.isqrt(self.side)
        rows = [range(row * side, (row + 1) * side) for row in range(side)]
        blocks = [
            [cell for row in rows[top : top + box] for cell in row[left : left + box]]
            for top in range(0, side, box)
            for left in range(0, side, box)
        ]
        units = map(AllDifferent, [*rows, *zip(*rows, strict=True), *blocks])
        names = [f"r{row + 1}c{column + 1}" for row in range(side) for column in range(side)]
        labels = [[str(digit + 1) for digit in range(side)]] * side**2
        clues = {cell: digit - 1 for cell, digit in enumerate(self.cells) if digit}
        return FactorGraph([side] * side**2, units, names, labels).given(clues)


def puzzles_data(puzzles: Iterable[Sudoku]) -> dict[str, Any]:
    return {"type": "sudoku", "puzzles": [list(puzzle.cells) for puzzle in puzzles]}


def _flattened(cells: Any) -> tuple[int | str, ...]:
    if isinstance(cells, str):
        words = cells.replace(",", " ").replace("|", " ").split()
        return tuple(words if len(words) == SIDES[-1] ** 2 else "".join(words))
    if not isinstance(cells, Iterable):
        return (whole(cells or 0, "a cell"),)
    items = list(cells)
    if len(items) == SIDES[-1] ** 2 and all(isinstance(item, str) for item in items):
        return tuple(items)
    return tuple(symbol for item in items for symbol in _flattened(item))


def _digits(symbols: list[str]) -> tuple[int, ...]:
    """A 16 x 16 puzzle may be written in 1 to 16, in 1 to G, in 0 to F, or in A to P."""
    side, used = math.isqrt(len(symbols)), {symbol.upper() for symbol in symbols} - set(BLANKS)
    alphabet = [str(digit + 1) for digit in range(side)]
    if side == SIDES[-1] and used & set(_LETTERS):
        zero_is_digit = "0" in used and "G" not in used and symbols.count("0") <= side
        if used <= set(_LETTERS) | {"0"} and used & set(_LETTERS[7:]):
            alphabet = list(_LETTERS)
        else:
            alphabet = list("0123456789ABCDEF" if zero_is_digit else "123456789ABCDEFG")
    values = dict.fromkeys(BLANKS + "0", 0) | {s: k + 1 for k, s in enumerate(alphabet)}
    for symbol in sorted(used - values.keys()):
        raise InputError(f"{symbol[:20]!r} is no digit of a {side} x {side} Sudoku")
    return tuple(values[symbol.upper()] for symbol in symbols)
