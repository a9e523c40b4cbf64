"""Shapes as SVG, PDF or PNG, through matplotlib."""

import io
import re
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.mathtext import MathTextParser
from matplotlib.patches import Circle, Polygon

from exactpoly.figures.shapes import Colour, Disc, Label, Line, Shape, extent
from exactpoly.report.cells import one_line
from exactpoly.report.mathematics import formula
from exactpoly.report.table import Cell, Phrase

_STYLE = {
    "font.family": ["STIXGeneral", "DejaVu Sans"],  # both come with matplotlib
    "mathtext.fontset": "stix",
    "pdf.fonttype": 42,
    "svg.hashsalt": "exactpoly",  # the same figure gives the same bytes
}
_UNDATED: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_DOTS_PER_INCH = 300
_WIDEST_PNG = 8000  # pixels


def image(shapes: Sequence[Shape], format: str) -> bytes:
    low, high = extent(shapes)
    low, high = low - (0.1 + 0.1j), high + (0.1 + 0.1j)
    inches = (high - low) / 2.54
    with mpl.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        mpl.rcdefaults()
        mpl.rcParams.update(_STYLE)  # type: ignore[arg-type]
        figure = Figure((inches.real, inches.imag))
        axes = figure.add_axes((0, 0, 1, 1), xlim=(low.real, high.real), ylim=(low.imag, high.imag))
        axes.set_axis_off()
        for order, shape in enumerate(shapes):
            if isinstance(shape, Label):
                axes.text(shape.at.real, shape.at.imag, zorder=order, **_text(shape))
            else:
                axes.add_artist(_patch(shape)).set(zorder=order, clip_on=False)
        file = io.BytesIO()
        dpi = min(_DOTS_PER_INCH, _WIDEST_PNG / max(inches.real, inches.imag))
        cropping: dict[str, Any] = {"bbox_inches": "tight", "pad_inches": 0.02}
        figure.savefig(file, format=format, dpi=dpi, metadata=_UNDATED.get(format), **cropping)
    return file.getvalue()


def _rgba(colour: Colour, opacity: float = 1) -> tuple[float, float, float, float]:
    return colour[0] / 255, colour[1] / 255, colour[2] / 255, opacity


def _patch(shape: Line | Disc) -> Circle | Polygon:
    if isinstance(shape, Disc):
        centre = shape.centre.real, shape.centre.imag
        return Circle(centre, shape.radius, fc=_rgba(shape.fill), ec=_rgba(shape.colour), lw=0.5)
    return Polygon(
        [(point.real, point.imag) for point in shape.points],
        closed=bool(shape.fill),
        facecolor=_rgba(shape.fill, shape.opacity) if shape.fill else "none",
        edgecolor=_rgba(shape.colour),
        linewidth=shape.width,
        linestyle=(0, (2 / shape.width, 2.5 / shape.width)) if shape.dashed else "solid",
        joinstyle="round",
        capstyle="round",
    )


def _text(label: Label) -> dict[str, Any]:
    marked_up = _mathtext(label.cell)
    return {
        "s": marked_up or one_line(label.cell),
        "parse_math": bool(marked_up),
        "ha": ("right", "center", "left")[int(label.side.real) + 1],
        "va": ("top", "center", "bottom")[int(label.side.imag) + 1],
        "color": _rgba(label.colour),
        "fontsize": label.size * 1.08,  # STIX runs smaller than Computer Modern
        "rotation": 0 if label.upright else 90,
    }


def _mathtext(cell: Cell) -> str | None:
    """None where matplotlib's subset of LaTeX will not do, or might misread someone's text."""
    if isinstance(cell, Phrase):
        parts = [
            part
            if isinstance(part, str) and not re.search(r"[$\\\x00-\x1f]", part)
            else _mathtext(part)
            for part in cell
        ]
        return None if None in parts else " ".join(filter(None, parts))
    if not (math := formula(cell)):
        return None
    math = "$" + re.sub(r"\\([lg]e)(?![a-z])", r"\\\1q", math) + "$"
    try:
        MathTextParser("path").parse(math)
    except ValueError:
        return None
    return math
