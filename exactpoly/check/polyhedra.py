"""The polyhedron that a model stands for, as integer rows with one leading extra column."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from .codes import read_code
from .grammar import index, items, rationals, record, require, scaled, tag
from .graphs import Graph, read_graph
from .linear import Row
from .marginals import MAX_ENTRIES, local_rows, marginal_rows, starts

MAX_COORDINATES = 10**5


@dataclass(frozen=True)
class Described:
    """Constraints: a row (b, a) means b + a.x >= 0 in `rays`, and b + a.x = 0 in `lines`.

    Generators: a row (d, x) is the point x / d if d > 0, and otherwise a direction.
    """

    title: str
    by_constraints: bool
    n: int
    rays: list[Row]
    lines: list[Row]


def read_polyhedron(model: Any, name: Any) -> Described:
    kind = tag(model, "type", "h-polyhedron", "v-polyhedron", "code", "factor-graph")
    if kind == "factor-graph":
        return _of_graph(read_graph(model), name)
    if kind == "code":
        require(
            name in ("fundamental-polytope", "fundamental-cone"), "unknown polyhedron of a code"
        )
        n, checks = read_code(model)
        title = f"the {name.replace('-', ' ')} of a code with {n} bits and {len(checks)} checks"
        rows = _fundamental(n, checks, cone=name == "fundamental-cone")
        return Described(title, True, n, [*rows, unit(n)], [])
    require(name == "polyhedron", 'the polyhedron of this model is called "polyhedron"')
    n = index(model.get("n"), MAX_COORDINATES)
    if model.get("objective") is not None:
        read_objective(model["objective"], n)
    if kind == "h-polyhedron":
        *_, inequalities, equations = record(
            model, "type", "n", "objective", "inequalities", "equations"
        )
        rays, lines = [*rows_of(inequalities, n), unit(n)], rows_of(equations, n)
        title = f"the polyhedron of {len(rays) - 1} inequalities and {len(lines)} equations"
    else:
        *_, points, ways, both = record(model, "type", "n", "objective", "points", "rays", "lines")
        rays, lines = generators_of(points, ways, both, n)
        title = f"the polyhedron of {len(points)} points, {len(ways)} rays and {len(both)} lines"
    return Described(f"{title} in {n} coordinates", kind == "h-polyhedron", n, rays, lines)


def _of_graph(graph: Graph, name: Any) -> Described:
    kinds = ["local", "marginal", "reduced-local", "reduced-marginal"]
    kinds += ["projected-marginal", "projected-reduced-marginal"]
    require(name in [f"{kind}-polytope" for kind in kinds], "unknown polyhedron of a factor graph")
    words = name.split("-")
    title, reduced = f"the {' '.join(words)} of {graph}", "reduced" in words
    if "local" in words:
        n, (rays, lines) = starts(graph)[-1], local_rows(graph, reduced=reduced)
        return Described(title, True, n, [*rays, unit(n)], lines)
    n, points = marginal_rows(graph, reduced=reduced, projected="projected" in words)
    return Described(title, False, n, points, [])


def read_objective(objective: Any, n: int) -> tuple[str, list[Fraction]]:
    """The sense, and the constant term followed by the costs."""
    sense = tag(objective, "sense", "minimize", "maximize")
    return sense, rationals(record(objective, "sense", "row")[1], n + 1)


def rows_of(value: Any, n: int) -> list[Row]:
    """Each row scaled by the least positive integer that clears its denominators."""
    return [tuple(scaled(row, n + 1)[0]) for row in items(value)]


def generators_of(points: Any, rays: Any, lines: Any, n: int) -> tuple[list[Row], list[Row]]:
    """The points followed by the rays, and the lines."""
    hull, cone, span = ([scaled(row, n) for row in items(rows)] for rows in (points, rays, lines))
    require(hull or not (cone or span), "rays and lines need a point to start from")
    finite = [(bottom, *tops) for tops, bottom in hull]
    return finite + [(0, *tops) for tops, _ in cone], [(0, *tops) for tops, _ in span]


def unit(n: int) -> Row:
    """The inequality 1 >= 0."""
    return (1,) + (0,) * n


def _fundamental(n: int, checks: list[list[int]], *, cone: bool) -> list[Row]:
    def row(constant: int, bits: list[int], negated: list[int]) -> Row:
        entries = [constant] + [0] * n
        for bit in bits:
            entries[bit + 1] = -1 if bit in negated else 1
        return tuple(entries)

    count = sum(len(bits) if cone else 2 ** len(bits) // 2 for bits in checks) + (2 - cone) * n
    require(count * n <= MAX_ENTRIES, "the polyhedron is too large to write out")
    rows = []
    for bits in checks:
        masks = (1 << k for k in range(len(bits))) if cone else range(2 ** len(bits))
        for mask in masks:
            chosen = [bit for k, bit in enumerate(bits) if mask >> k & 1]
            if len(chosen) % 2:
                rows.append(row(len(chosen) - 1, bits, chosen))
    for bit in range(n):
        rows += [row(0, [bit], [])] if cone else [row(0, [bit], []), row(1, [bit], [bit])]
    return rows
