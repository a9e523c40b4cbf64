"""What figures are made of. Positions are in centimetres; floats here only place ink."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from exactpoly.report.mathematics import words
from exactpoly.report.table import Cell

Point = complex  # x + iy, so that points add and scale
Box = tuple[Point, Point]  # the lower left and upper right corners
Colour = tuple[int, int, int]

BLACK, GREY, FAINT, WHITE = (0, 0, 0), (125, 125, 125), (215, 215, 215), (255, 255, 255)
# From the palette of Okabe and Ito, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PURPLE = (0, 114, 178), (213, 94, 0), (0, 158, 115), (204, 121, 167)
PALETTE = (BLUE, ORANGE, GREEN, PURPLE, BLACK, (230, 159, 0))

POINTS_PER_CM = 72 / 2.54


def tint(colour: Colour, strength: float) -> Colour:
    red, green, blue = (round(255 - (255 - part) * strength) for part in colour)
    return red, green, blue


@dataclass(frozen=True)
class Line:
    """A path; with a `fill`, a polygon. `width` is in points, and 0 leaves it without a stroke."""

    points: Sequence[Point]
    colour: Colour = BLACK
    width: float = 0.5
    dashed: bool = False
    fill: Colour | None = None
    opacity: float = 1


@dataclass(frozen=True)
class Disc:
    centre: Point
    radius: float
    fill: Colour = BLACK
    colour: Colour = BLACK


@dataclass(frozen=True)
class Label:
    """A cell on the given `side` of a point: 1 is right, 1j above, -1-1j below left, 0 on it."""

    at: Point
    cell: Cell
    side: complex = 0
    colour: Colour = BLACK
    size: float = 9
    upright: bool = True  # otherwise it reads from bottom to top, centred on the point

    @property
    def box(self) -> Box:
        """An estimate, good enough to keep labels apart."""
        parts = words(self.cell)
        digits = sum(word.width + 0.4 for word in parts)
        tall = any(r"\frac" in word.latex for word in parts)
        half = complex(0.24 * digits, 0.85 if tall else 0.62) * self.size / POINTS_PER_CM
        half = half if self.upright else complex(half.imag, half.real)
        centre = self.at + complex(half.real * self.side.real, half.imag * self.side.imag)
        return centre - half, centre + half


Shape = Line | Disc | Label
Marker = Literal["circle", "diamond", "square", "triangle"]
MARKERS: tuple[Marker, ...] = ("circle", "diamond", "square", "triangle")

_OUTLINES: dict[str, Sequence[complex]] = {
    "diamond": (1.35, 1.35j, -1.35, -1.35j),
    "square": (0.9 + 0.9j, -0.9 + 0.9j, -0.9 - 0.9j, 0.9 - 0.9j),
    "triangle": (1.3j, -1.15 - 0.7j, 1.15 - 0.7j),
}


def mark(
    at: Point, marker: Marker, fill: Colour, radius: float = 0.065, colour: Colour | None = None
) -> Shape:
    if marker == "circle":
        return Disc(at, radius, fill, colour or fill)
    return Line([at + radius * corner for corner in _OUTLINES[marker]], colour or fill, fill=fill)


def extent(shapes: Sequence[Shape]) -> Box:
    corners = [corner for shape in shapes for corner in _corners(shape)]
    across, up = [p.real for p in corners], [p.imag for p in corners]
    return complex(min(across), min(up)), complex(max(across), max(up))


def _corners(shape: Shape) -> Sequence[Point]:
    if isinstance(shape, Disc):
        return [shape.centre + shape.radius * sign * (1 + 1j) for sign in (-1, 1)]
    return shape.points if isinstance(shape, Line) else shape.box


def moved(shape: Shape, by: Point) -> Shape:
    if isinstance(shape, Line):
        return replace(shape, points=[point + by for point in shape.points])
    if isinstance(shape, Disc):
        return replace(shape, centre=shape.centre + by)
    return replace(shape, at=shape.at + by)


def beside(
    at: Point, cell: Cell, shapes: Sequence[Shape], colour: Colour = BLACK, gap: float = 0.13
) -> list[Shape]:
    """A label by a point, where it covers the least ink. One that is far off gets a pointer."""
    ink = [spot for shape in shapes for spot in _ink(shape) if abs(spot[0] - at) < 4]

    def cost(label: Label) -> float:
        low, high = label.box
        return 0.9 * round(abs(label.at - at), 3) + sum(
            weight
            for p, weight in ink
            if low.real < p.real < high.real and low.imag < p.imag < high.imag
        )

    sides = (1j, -1j, 1, -1, 1 + 1j, -1 + 1j, 1 - 1j, -1 - 1j)
    # Pointers slant slightly: in other directions they could be mistaken for edges.
    ways = ((far, side) for far in (0, 0.6, 1.35) for side in sides if not (far and side.imag))
    places = ((at + (gap + far) * side / abs(side) - 0.2j * far, side) for far, side in ways)
    label = min((Label(place, cell, side, colour) for place, side in places), key=cost)
    pointer = Line(
        (at + gap * (label.at - at) / abs(label.at - at), label.at),
        GREY if colour == BLACK else colour,
        0.2,
    )
    return [pointer, label] if abs(label.at - at) > gap + 0.1 else [label]


def _ink(shape: Shape) -> Iterator[tuple[Point, float]]:
    """Spots about a millimetre apart, weighted by how much it matters to cover them."""
    if isinstance(shape, Label):
        low, high = shape.box
        rows = (complex(0, y) for y in (low.imag, (low + high).imag / 2, high.imag))
        paths = [Line([low.real + y, high.real + y], width=3) for y in rows]
    else:
        paths = [shape if isinstance(shape, Line) else Line(_corners(shape), width=3)]
    for path in paths:
        for start, end in pairwise(path.points):
            steps = math.ceil(abs(end - start) * 10) or 1
            yield from ((start + (end - start) * k / steps, path.width) for k in range(steps + 1))
