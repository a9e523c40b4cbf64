"""Shapes as a TikZ picture, which needs the packages tikz and amsmath."""

from collections.abc import Iterator, Sequence

from exactpoly.figures.shapes import Colour, Disc, Label, Line, Point, Shape
from exactpoly.report.mathematics import cell_latex, formula

# The page is cut to the picture by hand, since the class `standalone` is often not installed.
_BEFORE = r"""\documentclass{article}
\usepackage{amsmath,tikz}
\begin{document}
\setbox0=\hbox{%
"""
_AFTER = r"""}
\ifdefined\pdfpagewidth\else\let\pdfpagewidth\pagewidth\let\pdfpageheight\pageheight\fi
\pdfpagewidth=\dimexpr\wd0+8pt\relax \pdfpageheight=\dimexpr\ht0+\dp0+8pt\relax
\hoffset=\dimexpr4pt-1in\relax \voffset=\hoffset
\shipout\box0
\end{document}
"""


def tikz(shapes: Sequence[Shape], *, standalone: bool = False) -> Iterator[str]:
    yield _BEFORE * standalone
    yield "\\begin{tikzpicture}[line join=round, line cap=round, inner sep=1pt]\n"
    for shape in shapes:
        if isinstance(shape, Disc):
            style = f"draw={_colour(shape.colour)}, fill={_colour(shape.fill)}, line width=0.5pt"
            yield f"\\path[{style}] {_point(shape.centre)} circle[radius={shape.radius:g}];\n"
        else:
            yield _line(shape) if isinstance(shape, Line) else _label(shape)
    yield "\\end{tikzpicture}%\n"
    yield _AFTER * standalone


def _colour(colour: Colour) -> str:
    return "{{rgb,255:red,{};green,{};blue,{}}}".format(*colour)


def _point(point: Point) -> str:
    return f"({point.real:z.3f},{point.imag:z.3f})"


def _line(line: Line) -> str:
    style = [f"draw={_colour(line.colour)}, line width={line.width:g}pt"] if line.width else []
    style += ["dash pattern=on 2pt off 2.5pt"] * line.dashed
    style += [f"fill={_colour(line.fill)}, fill opacity={line.opacity:g}"] if line.fill else []
    path = " -- ".join([*map(_point, line.points), *["cycle"] * bool(line.fill)])
    return f"\\path[{', '.join(style)}] {path};\n"


def _label(label: Label) -> str:
    vertical = ("north", "", "south")[int(label.side.imag) + 1]
    horizontal = ("east", "", "west")[int(label.side.real) + 1]
    anchor = f"{vertical} {horizontal}".strip() or "center"
    font = f"\\fontsize{{{label.size:g}}}{{{label.size:g}}}\\selectfont"
    style = f"anchor={anchor}, text={_colour(label.colour)}, font={font}"
    text = f"${math}$" if (math := formula(label.cell)) else cell_latex(label.cell)
    style += "" if label.upright else ", rotate=90"
    return f"\\node[{style}] at {_point(label.at)} {{{text}}};\n"
