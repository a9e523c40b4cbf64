"""The bounds on ln Z as a ladder, from the lowest to the highest."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN
from fractions import Fraction

from exactpoly.bounds.overview import LogZBounds
from exactpoly.errors import InputError
from exactpoly.exact.reals import decimal, ends
from exactpoly.figures.charts import Axis
from exactpoly.figures.figure import Figure
from exactpoly.figures.shapes import (
    BLACK,
    BLUE,
    FAINT,
    GREEN,
    GREY,
    ORANGE,
    Label,
    Line,
    Shape,
    mark,
    tint,
)
from exactpoly.report.mathematics import decimals
from exactpoly.report.table import Cell, Formula, Phrase

_WIDTH, _RUNG, _DIGITS = 5.5, 0.5, 7
# Colour, the way in which ln Z lies, the rounding that keeps a bound true, and the words.
_KINDS = {
    "lower": (BLUE, 1, ROUND_FLOOR, "lower"),
    "upper": (ORANGE, -1, ROUND_CEILING, "upper"),
    "estimate": (GREY, 0, ROUND_HALF_EVEN, "estimate"),
    "exact": (BLACK, 0, ROUND_HALF_EVEN, ""),
}


def bounds_figure(result: LogZBounds, *, title: Cell = "") -> Figure:
    """Each bound points towards ln Z, and the band is the bracket that they prove together."""
    rungs = [(ends(b.value)[b.side == "upper"], b.method, str(b.side)) for b in result.bounds]
    rungs += [(ends(entry.value)[0], entry.method, "estimate") for entry in result.estimates]
    rungs += [] if result.exact is None else [(ends(result.exact)[0], "exact", "exact")]
    rungs = sorted(rung for rung in rungs if -math.inf < rung[0] < math.inf)
    if not rungs or result.log_z == -math.inf:
        raise InputError("Z = 0, or no bound is finite, so there is no ladder to draw")
    axis, top = Axis([rung[0] for rung in rungs], _WIDTH), (len(rungs) + 0.4) * _RUNG * 1j
    low, high = map(axis.clipped, result.bracket.bounds())
    shapes: list[Shape] = [Line((low, high, high + top, low + top), width=0, fill=tint(GREEN, 0.2))]
    for x, text in axis.ticks(5):
        shapes += [Line((x, x - 0.08j)), Label(x - 0.14j, text, -1j, size=8)]
    shapes += [Line((0, _WIDTH)), Label(_WIDTH / 2 - 0.6j, Formula("ln Z", r"\ln Z"), -1j)]
    for number, (value, method, kind) in enumerate(rungs):
        colour, way, rounding, words = _KINDS[kind]
        level = (number + 0.7) * _RUNG * 1j
        at, digits = axis(value) + level, decimal(Fraction(value), _DIGITS, rounding)
        shapes.append(Line((level, level + _WIDTH), FAINT, 0.3))
        if kind == "exact":
            shapes.append(Line((at.real, at.real + top), dashed=True))
        arrowhead = Line((at, at - 0.18 * way + 0.1j, at - 0.18 * way - 0.1j), colour, fill=colour)
        shapes.append(arrowhead if way else mark(at, "circle", colour))
        shapes.append(Label(level - 0.1, method, -1))
        shapes.append(
            Label(level + _WIDTH + 0.1, Phrase(Formula(digits, decimals(digits)), words), 1, colour)
        )
    return Figure(tuple(shapes)).titled(title)
