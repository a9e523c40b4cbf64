"""A figure, and the files that it can become."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from exactpoly.errors import InputError, MissingExtraError
from exactpoly.figures.shapes import Label, Shape, extent, moved
from exactpoly.figures.tikz import tikz
from exactpoly.files import PathLike, replacing
from exactpoly.report.table import Cell

FORMATS = ("tikz", "tikz-standalone", "svg", "pdf", "png")


def figure_format(path: PathLike | None, format: str | None = None) -> str:
    """The format named, or implied by the ending. Call it before computing: it may refuse."""
    ending = Path(path).suffix.lower().removeprefix(".") if path else "tikz"
    format = (format or ending).lower()
    format = format.replace("latex", "tikz").replace("tex", "tikz")
    if format not in FORMATS:
        raise InputError(
            f"{format!r} is not a format for figures: name a .tex, .svg, .pdf or .png file, "
            f"or choose from {', '.join(FORMATS)}"
        )
    if not format.startswith("tikz") and not find_spec("matplotlib"):
        raise MissingExtraError("plot")
    return format


@dataclass(frozen=True, repr=False)
class Figure:
    """Shapes, in the order in which they are painted."""

    shapes: Sequence[Shape]

    def __repr__(self) -> str:
        return f"<figure of {len(self.shapes)} shapes>"

    def render(self, format: str = "tikz") -> bytes:
        format = figure_format(None, format)
        if format.startswith("tikz"):
            return "".join(tikz(self.shapes, standalone=format != "tikz")).encode()
        from exactpoly.figures.images import image

        return image(self.shapes, format)

    def save(self, path: PathLike, format: str | None = None) -> None:
        content = self.render(figure_format(path, format))
        with replacing(path) as scratch:
            scratch.write_bytes(content)

    def titled(self, title: Cell) -> "Figure":
        if not title:
            return self
        low, high = extent(self.shapes)
        top = complex((low + high).real / 2, high.imag + 0.2)
        return Figure((*self.shapes, Label(top, title, 1j, size=10)))

    def _repr_svg_(self) -> str | None:
        return self.render("svg").decode() if find_spec("matplotlib") else None


def panels(*figures: Figure, columns: int = 2) -> Figure:
    """Several figures in a grid, with their origins in line."""
    if not figures or columns < 1:
        raise InputError("panels need at least one figure and one column")
    low, high = extent([shape for figure in figures for shape in figure.shapes])
    step = high - low + (0.4 + 0.5j)
    return Figure(
        tuple(
            moved(shape, complex(k % columns * step.real, -(k // columns) * step.imag))
            for k, figure in enumerate(figures)
            for shape in figure.shapes
        )
    )
