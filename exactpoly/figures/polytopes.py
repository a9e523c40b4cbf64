"""Polytopes in two and three dimensions, inside the unit square or cube."""

import cmath
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, product

from exactpoly.decoding.polytope import fundamental_polytope
from exactpoly.errors import InputError, LimitError
from exactpoly.exact.vectors import Vector, vector
from exactpoly.figures.figure import Figure, panels
from exactpoly.figures.shapes import (
    BLACK,
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    Colour,
    Label,
    Line,
    Point,
    Shape,
    beside,
    mark,
)
from exactpoly.models.codes import Code, CodeLike, as_code
from exactpoly.polytopes.polyhedron import Polyhedron
from exactpoly.polytopes.rows import INDEXED, variable
from exactpoly.report.table import Cell, Phrase

MAX_VERTICES = 500
MAX_LABELS = 24

# An oblique view in which the diagonal is long, and no face of a parity polytope is edge-on.
_DEPTH = 0.36 + 0.24j
_TOWARDS_VIEWER = vector(["36/100", -1, "24/100"])
_AXES = {2: (1, 1j), 3: (1, _DEPTH, 1j)}

View = Callable[[Sequence[Fraction]], Point]


def name_cell(name: str) -> Cell:
    """A name such as x1 is set with a subscript; any other stays text."""
    return variable(name) if INDEXED.fullmatch(name) else name


def polytope_figure(
    *polytopes: Polyhedron | CodeLike, labels: Sequence[str] = (), title: Cell = "", size: float = 3
) -> Figure:
    """One polytope, or several on top of each other. A code means its fundamental polytope.

    Fractional vertices are orange diamonds. `size` is the side of the cube in centimetres.
    """
    given = [p if isinstance(p, Polyhedron) else fundamental_polytope(p) for p in polytopes]
    n = require_drawable(given)
    if not all(polytope.is_bounded for polytope in given):
        raise InputError("this polyhedron is unbounded: intersect it with a box to draw it")
    names = tuple(labels) or given[0].labels
    if len(names) != n:
        raise InputError(f"there are {len(names)} labels for {n} coordinates")
    vertices = list(dict.fromkeys(vertex for polytope in given for vertex in polytope.vertices))
    if len(vertices) > MAX_VERTICES:
        raise LimitError(f"a picture holds at most {MAX_VERTICES} vertices")
    spanning = [*vertices, vector([0] * n), vector([1] * n)]
    box = [(min(values), max(values)) for values in zip(*spanning, strict=True)]

    def view(point: Sequence[Fraction]) -> Point:
        shares = (
            float((x - low) / (high - low)) for x, (low, high) in zip(point, box, strict=True)
        )
        return size * sum(share * axis for share, axis in zip(shares, _AXES[n], strict=True))

    eye = vector([x * (high - low) for x, (low, high) in zip(_TOWARDS_VIEWER, box, strict=False)])
    cube = Polyhedron.from_generators(product(*box))
    shapes: list[Shape] = [*_edges(cube, view, eye, GREY, 0.4)]
    colours = (BLUE, GREEN, PURPLE) * len(given)
    for polytope, colour in zip(given, colours, strict=False):
        shapes += _faces(polytope, view, eye, colour)
        shapes += _edges(polytope, view, eye, colour, 1.6 if polytope.dimension == 1 else 1)
    shapes += _axes(box, view, names)
    shapes += [
        mark(view(v), "circle", BLACK) if v.integral else mark(view(v), "diamond", ORANGE, 0.08)
        for v in vertices
    ]
    for vertex in vertices if len(vertices) <= MAX_LABELS else ():
        shapes += beside(view(vertex), vertex, shapes, BLACK if vertex.integral else ORANGE)
    if not vertices:
        shapes.append(Label(size * sum(_AXES[n]) / 2, "empty"))
    if title:  # at a fixed height, so that the titles of panels line up
        far = size * sum(_AXES[n])
        shapes.append(Label(complex(far.real / 2, far.imag + 0.9), title, 1j, size=10))
    return Figure(tuple(shapes))


def check_polytopes_figure(code: CodeLike, *, labels: Sequence[str] = ()) -> Figure:
    """For a code of two or three bits: the polytope of each check, then their intersection."""
    code = as_code(code)
    whole = polytope_figure(code, labels=labels, title="intersection")
    names = [name_cell(name) for name in labels or fundamental_polytope(code).labels]
    pictures = []
    for check in filter(None, code.checks):
        terms = [part for bit in check for part in ("+", names[bit])][1:]
        title = Phrase(*terms, "even")
        pictures.append(polytope_figure(Code(code.n, [check]), labels=labels, title=title))
    return panels(*pictures, whole)


def require_drawable(polytopes: Sequence[Polyhedron]) -> int:
    """The number of coordinates."""
    dimensions = {polytope.ambient_dimension for polytope in polytopes}
    if dimensions not in ({2}, {3}):
        found = " and ".join(map(str, sorted(dimensions))) or "none"
        raise InputError(
            f"a picture needs 2 or 3 coordinates, not {found}: choose some with --coordinates, "
            "or with Polyhedron.project"
        )
    return dimensions.pop()


def _incidence(polytope: Polyhedron) -> list[tuple[Vector, list[Vector]]]:
    """Each facet's outward normal and vertices."""
    vertices = list(polytope.vertices)
    return [
        (facet.coefficients, [v for v in vertices if facet.coefficients @ v == facet.bound])
        for facet in polytope.facets
    ]


def _edges(
    polytope: Polyhedron, view: View, eye: Vector, colour: Colour, width: float
) -> Iterator[Line]:
    """In up to three dimensions, two vertices on dimension - 1 common facets span an edge."""
    dimension, facets = polytope.dimension, _incidence(polytope)
    on = {v: {k for k, (_, face) in enumerate(facets) if v in face} for v in polytope.vertices}
    for (one, its), (other, others) in combinations(on.items(), 2):
        if len(common := its & others) >= dimension - 1:
            hidden = dimension == 3 and all(facets[k][0] @ eye <= 0 for k in common)
            yield Line((view(one), view(other)), colour, width * (0.7 if hidden else 1), hidden)


def _faces(polytope: Polyhedron, view: View, eye: Vector, colour: Colour) -> Iterator[Line]:
    def polygon(vertices: Sequence[Vector]) -> Line:
        corners = [view(vertex) for vertex in vertices]
        centre = sum(corners) / len(corners)
        corners.sort(key=lambda corner: cmath.phase(corner - centre))
        return Line(corners, width=0, fill=colour, opacity=0.18)

    if polytope.dimension == 2:
        yield polygon(polytope.vertices)
    for normal, face in _incidence(polytope) if polytope.dimension == 3 else ():
        if normal @ eye > 0:  # lit from the upper left
            x, y, z = _direction(normal)
            yield replace(polygon(face), opacity=round(0.25 + 0.09 * x - 0.04 * z + 0.01 * y, 2))


def _direction(normal: Vector) -> list[float]:
    largest = max(map(abs, normal))
    return [float(entry / largest) for entry in normal]


def _axes(
    box: Sequence[tuple[Fraction, Fraction]], view: View, names: Sequence[str]
) -> Iterator[Shape]:
    """Arrows that continue the three edges at the lowest corner."""
    for k, (name, axis) in enumerate(zip(names, _AXES[len(box)], strict=True)):
        end = view([ends[j == k] for j, ends in enumerate(box)])
        along = axis / abs(axis)
        tip = end + 0.55 * along
        yield Line((end, tip), GREY, 0.4)
        head = [tip + along * corner for corner in (0, -0.14 + 0.045j, -0.14 - 0.045j)]
        yield Line(head, GREY, 0.4, fill=GREY)
        yield Label(tip + 0.04 * along, name_cell(name), 1j if axis == 1j else 1)
