"""Charts of y against x."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import cycle
from typing import Literal, SupportsFloat, get_args

from exactpoly.errors import InputError
from exactpoly.figures.figure import Figure
from exactpoly.figures.shapes import (
    BLACK,
    FAINT,
    MARKERS,
    PALETTE,
    Colour,
    Label,
    Line,
    Marker,
    Point,
    Shape,
    beside,
    mark,
)
from exactpoly.report.table import Cell, Formula

Pair = tuple[SupportsFloat, SupportsFloat]
Style = Literal["line", "dashed", "marked", "points", "stems"]
STYLES = get_args(Style)
_JOINED, _UNMARKED = ("line", "dashed", "marked"), ("line", "dashed")


@dataclass(frozen=True)
class Series:
    """Points (x, y), with a pair (low, high) for each in `errors` and a cell in `labels`.

    A point that the axes cannot show, such as 0 on a log scale, is left out and breaks the line.
    Its error bar is still drawn, down to the axis.
    """

    name: Cell
    points: Sequence[Pair]
    style: Style = field(default="marked", kw_only=True)
    errors: Sequence[Pair] = field(default=(), kw_only=True)
    labels: Sequence[Cell] = field(default=(), kw_only=True)

    def __post_init__(self) -> None:
        if self.style not in STYLES:
            raise InputError(f"unknown style {self.style!r}; choose from {', '.join(STYLES)}")
        if {len(self.errors), len(self.labels)} - {0, len(self.points)}:
            raise InputError("errors and labels need one entry for each point")


class Axis:
    """Maps values to centimetres, over a range a little wider than theirs."""

    def __init__(self, values: Sequence[SupportsFloat], length: float, log: bool = False) -> None:
        self.length, self.log = length, log
        shown = [x for x in map(self._scaled, values) if math.isfinite(x)] or [0.0]
        low, high = min(shown), max(shown)
        if log:
            self.low, self.high = math.floor(low - 0.02) + 0.0, math.ceil(high + 0.02) + 0.0
        else:
            flat = high - low <= 1e-11 * abs(high)
            margin = max(abs(high) / 100, 0.5) if flat else (high - low) * 0.06
            self.low, self.high = low - margin, high + margin

    def _scaled(self, value: SupportsFloat) -> float:
        try:
            number = float(value)
        except OverflowError:
            raise InputError("a chart holds values up to 1e308") from None
        return number if not self.log else math.log10(number) if number > 0 else -math.inf

    def __call__(self, value: SupportsFloat) -> float:
        return (self._scaled(value) - self.low) / (self.high - self.low) * self.length

    def clipped(self, value: SupportsFloat) -> float:
        return min(max(self(value), 0), self.length)

    def ticks(self, most: int = 7) -> list[tuple[float, Formula]]:
        span = self.high - self.low
        if self.log:
            powers = range(int(self.low), int(self.high) + 1, math.ceil(span / 8))
            marks = [(float(k), Formula(f"1e{k}", f"10^{{{k}}}")) for k in powers]
        else:
            unit = Decimal(10) ** math.floor(math.log10(span / most))
            steps = (k * unit for k in (1, 2, 5, 10))
            step = next(step for step in steps if span / float(step) <= most).normalize()
            counts = range(
                math.ceil(self.low / float(step)), math.floor(self.high / float(step)) + 1
            )
            marks = [(float(k * step), _tick(k * step)) for k in counts]
        return [((value - self.low) / span * self.length, text) for value, text in marks]


def _tick(value: Decimal) -> Formula:
    if not value or -6 < value.adjusted() < 7:
        return Formula(*[f"{value:f}" if value else "0"] * 2)
    digits, power = f"{value.normalize():e}".split("e")
    return Formula(f"{digits}e{power}", rf"{digits}\times10^{{{int(power)}}}")


def chart(
    series: Sequence[Series],
    *,
    x_label: Cell = "",
    y_label: Cell = "",
    title: Cell = "",
    log_x: bool = False,
    log_y: bool = False,
    size: tuple[float, float] = (9, 5.5),
) -> Figure:
    """Series on common axes, `size` centimetres wide and high. Named ones get a legend below."""
    heights = [y for one in series for _, y in one.points]
    heights += [end for one in series for bar in one.errors for end in bar]
    heights += [0] * any(one.style == "stems" for one in series)
    across = Axis([x for one in series for x, _ in one.points], size[0], log_x)
    up = Axis(heights, size[1], log_y)
    shapes = list(_frame(across, up, x_label, y_label))
    styled = list(zip(series, cycle(PALETTE), cycle(MARKERS)))
    for one, colour, marker in styled:
        shapes += _drawn(one, across, up, colour, marker)
    for one, colour, _ in styled:
        for (x, y), cell in zip(one.points, one.labels, strict=False):
            if math.isfinite(across(x) + up(y)):
                shapes += beside(complex(across(x), up(y)), cell, shapes, colour)
    shapes += _legend(
        [entry for entry in styled if entry[0].name and len(entry[0].points)], size[0]
    )
    return Figure(tuple(shapes)).titled(title)


def _frame(across: Axis, up: Axis, x_label: Cell, y_label: Cell) -> Iterator[Shape]:
    width, height = across.length, up.length * 1j
    for x, text in across.ticks():
        yield from (Line((x, x + height), FAINT, 0.25), Label(x - 0.1j, text, -1j, size=8))
    numbers = [Label(y * 1j - 0.1, text, -1, size=8) for y, text in up.ticks()]
    for number in numbers:
        yield from (Line((number.at + 0.1, number.at + 0.1 + width), FAINT, 0.25), number)
    yield from (Line((0, width, width + height)), Line((0, height, width + height)))
    yield Label(width / 2 - 0.55j, x_label, -1j)
    left = max((len(tick.text) for _, tick in up.ticks()), default=0) * 0.15 + 0.5
    yield Label(height / 2 - left, y_label, upright=False)


def _drawn(one: Series, across: Axis, up: Axis, colour: Colour, marker: Marker) -> Iterator[Shape]:
    runs: list[list[Point]] = [[]]
    for x, y in one.points:
        if math.isfinite(across(x) + up(y)):
            runs[-1].append(complex(across(x), up(y)))
        else:
            runs.append([])
    for (x, _), bar in zip(one.points, one.errors, strict=False):
        if math.isfinite(across(x)):
            ends = [complex(across(x), up.clipped(end)) for end in bar]
            yield Line(ends, colour)
            yield from (Line((end - 0.06, end + 0.06), colour) for end in ends)
    for run in runs:
        if one.style in _JOINED and len(run) > 1:
            yield _stroke(run, one, colour)
        for point in run if one.style not in _UNMARKED or len(run) == 1 else ():
            if one.style == "stems":
                yield Line((complex(point.real, up.clipped(0)), point), colour, 0.7)
            yield mark(point, marker, colour)


def _stroke(points: Sequence[Point], one: Series, colour: Colour) -> Line:
    return (
        Line(points, BLACK, 0.6, dashed=True) if one.style == "dashed" else Line(points, colour, 1)
    )


def _legend(entries: list[tuple[Series, Colour, Marker]], width: float) -> Iterator[Shape]:
    at = -1.35j
    for one, colour, marker in entries:
        low, high = Label(0, one.name).box
        if at.real and at.real + 0.75 + (high - low).real > width:
            at = complex(0, at.imag - 0.45)
        if one.style in _JOINED:
            yield _stroke((at, at + 0.6), one, colour)
        if one.style not in _UNMARKED:
            yield mark(at + 0.3, marker, colour)
        yield Label(at + 0.7, one.name, 1)
        at += (high - low).real + 1.2
