"""A Sudoku grid carrying a solution or a pseudo-solution."""

import math
from collections.abc import Iterator

from exactpoly.exact.vectors import Vector
from exactpoly.figures.figure import Figure
from exactpoly.figures.shapes import BLACK, BLUE, GREY, ORANGE, Label, Line, Point, Shape, tint
from exactpoly.relaxations.sudoku import SudokuVerdict
from exactpoly.report.table import Cell


def sudoku_figure(verdict: SudokuVerdict, *, title: Cell = "") -> Figure:
    """The LP's fractional vertex, if one was found; otherwise a solution, or just the clues."""
    puzzle, vertex = verdict.puzzle, verdict.vertex
    side, box = puzzle.side, math.isqrt(puzzle.side)
    mixed = max((sum(map(bool, cell)) for cell in vertex or ()), default=1)
    equal = all(len(set(cell) - {0}) == 1 for cell in vertex or ())
    size = max(0.7, (0.35 if equal else 0.6) * math.ceil(math.sqrt(mixed)))
    digits = (verdict.grids or (puzzle,))[0].cells
    shapes: list[Shape] = []
    for k, (clue, digit) in enumerate(zip(puzzle.cells, digits, strict=True)):
        centre = size * complex(k % side + 0.5, side - k // side - 0.5)
        square = [centre + size / 2 * corner for corner in (1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j)]
        if vertex and not vertex[k].integral:
            shapes.append(Line(square, width=0, fill=tint(ORANGE, 0.22)))
            shapes += _mixture(centre, size, vertex[k], equal)
        elif digit := vertex[k].index(1) + 1 if vertex else digit:
            shapes += [Line(square, width=0, fill=tint(GREY, 0.16))] * bool(clue)
            shapes.append(Label(centre, digit, colour=BLACK if clue else BLUE, size=11))
    for k in range(side + 1):
        for across, along in (size, size * 1j), (size * 1j, size):
            ends = k * across, k * across + side * along
            shapes.append(Line(ends, width=0.3 if k % box else 1.1))
    shares = "in equal shares" if equal else "with their shares"
    legend = f"Grey: clues. Orange: digits {shares}." if vertex else f"LP: {verdict.lp}"
    shapes.append(Label(side * size / 2 - 0.2j, legend, -1j, size=8))
    return Figure(tuple(shapes)).titled(title)


def _mixture(centre: Point, size: float, cell: Vector, equal: bool) -> Iterator[Label]:
    """Each digit, above its share unless all are `equal`."""
    shares = [(digit, share) for digit, share in enumerate(cell, 1) if share]
    columns = math.ceil(math.sqrt(len(shares)))
    rows = math.ceil(len(shares) / columns)
    for k, (digit, share) in enumerate(shares):
        x, y = (k % columns + 0.5) / columns - 0.5, 0.5 - (k // columns + 0.5) / rows
        at = centre + (0.7 if equal else 0.9) * size * complex(x, y)
        if equal:
            yield Label(at, digit, size=8)
        else:
            yield from (Label(at - 0.04j, digit, 1j, size=8), Label(at, str(share), -1j, size=5))
