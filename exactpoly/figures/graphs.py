"""Tanner graphs and factor graphs, perhaps carrying a pseudocodeword."""

from collections.abc import Iterator, Sequence

import numpy as np

from exactpoly.errors import InputError, LimitError
from exactpoly.exact.vectors import Vector, VectorLike, vector
from exactpoly.figures.figure import Figure
from exactpoly.figures.polytopes import name_cell
from exactpoly.figures.shapes import (
    BLACK,
    BLUE,
    GREY,
    ORANGE,
    WHITE,
    Disc,
    Label,
    Line,
    Point,
    Shape,
    beside,
    mark,
    tint,
)
from exactpoly.models.codes import CodeLike, as_code
from exactpoly.models.factors import Parity
from exactpoly.models.graphs import FactorGraph
from exactpoly.models.marginals import Marginals
from exactpoly.report.cells import cell_text
from exactpoly.report.table import Cell

MAX_NODES = 400
LONGEST_ROW = 16  # bits; longer codes are laid out by distances in the graph

Node = tuple[str, int]  # ("variable", i) or ("factor", a)
Values = Sequence[Vector] | None


def graph_figure(
    model: FactorGraph | CodeLike,
    point: VectorLike | Marginals | None = None,
    *,
    labels: Sequence[str] = (),
    support: bool = False,
    title: Cell = "",
) -> Figure:
    """Variables are circles and factors are squares. `point` gives a value for each variable.

    With `support`, only the variables whose value is not 0 are drawn, with their factors.
    """
    is_code = not isinstance(model, FactorGraph)
    graph = model if isinstance(model, FactorGraph) else FactorGraph.from_code(as_code(model))
    names, values = tuple(labels) or graph.names, _values(point)
    for what, given in ("labels", names), ("values", values or names):
        if len(given) != graph.n:
            raise InputError(f"there are {len(given)} {what} for {graph.n} variables")
    if support and values is None:
        raise InputError("the support is that of a point: give one")
    kept = {i for i in range(graph.n) if not (support and values) or any(values[i])}
    scopes = {a: [i for i in f.scope if i in kept] for a, f in enumerate(graph.factors)}
    scopes = {a: scope for a, scope in scopes.items() if scope or not support}
    if not kept:
        raise InputError("there is no variable to draw")
    if len(kept) + len(scopes) > MAX_NODES:
        raise LimitError(
            f"a picture holds at most {MAX_NODES} variables and factors; "
            "--support draws only the support of a point"
        )
    in_rows = is_code and len(kept) <= LONGEST_ROW and len(scopes) <= LONGEST_ROW
    place = (_rows if in_rows else _spread)(sorted(kept), scopes)
    shapes: list[Shape] = []
    for a, scope in scopes.items():
        for i in scope:
            lit = values is None or any(values[i])
            ends = place["variable", i], place["factor", a]
            shapes.append(Line(ends, BLACK if lit else GREY, 0.6 if lit else 0.3))
    for a in scopes:
        shapes += _factor(place["factor", a], isinstance(graph.factors[a], Parity))
    crowded = len(kept) > LONGEST_ROW
    for i in sorted(kept):
        shapes += _variable(place["variable", i], names[i], values[i] if values else None, crowded)
    for i in sorted(kept) if values and not crowded else ():
        at, value = place["variable", i], (values or ())[i]
        colour = BLACK if value.integral else ORANGE
        above = Label(at + 0.38j, _cell(value), 1j, colour, 10)
        shapes += [above] if in_rows else beside(at, _cell(value), shapes, colour, gap=0.35)
    return Figure(tuple(shapes)).titled(title)


def _values(point: VectorLike | Marginals | None) -> Values:
    """For a bit, the probability of 1; for another variable, its whole table."""
    if isinstance(point, Marginals):
        return [table[1:] if len(table) == 2 else table for table in point.nodes]
    return None if point is None else [vector([value]) for value in vector(point)]


def _cell(value: Vector) -> Cell:
    return value[0] if len(value) == 1 else value


def _variable(at: Point, name: str, value: Vector | None, crowded: bool) -> Iterator[Shape]:
    """In a `crowded` picture, the value goes inside the circle, under the name."""
    fill = WHITE
    if value is not None:
        share = float(min(max(*value, 0), 1))
        fill = tint(BLUE if value.integral else ORANGE, 0.45 * share)
    if crowded and value is not None:
        yield from (Disc(at, 0.36, fill), Label(at + 0.02j, name_cell(name), 1j, size=6))
        yield Label(at + 0.02j, cell_text(_cell(value)), -1j, size=6)
        return
    yield Disc(at, 0.3, fill)
    label = Label(at, name_cell(name), size=9 if len(name) < 4 else 7)
    if len(name) > 4:  # too long for the circle
        low, high = label.box
        corners = [low, complex(high.real, low.imag), high, complex(low.real, high.imag)]
        yield Line(corners, width=0, fill=fill)
    yield label


def _factor(at: Point, parity: bool) -> Iterator[Shape]:
    yield mark(at, "square", WHITE if parity else GREY, 0.2 if parity else 0.13, BLACK)
    for arm in (0.11, 0.11j) if parity else ():
        yield Line((at - arm, at + arm), width=0.6)


def _rows(variables: list[int], scopes: dict[int, list[int]]) -> dict[Node, Point]:
    width = min(1.5 * max(len(variables), len(scopes)), 13)
    height = 1.2 + width / 7
    rows = ("variable", variables, height), ("factor", list(scopes), 0)
    return {
        (kind, node): complex(width * (k + 0.5) / len(nodes), y)
        for kind, nodes, y in rows
        for k, node in enumerate(nodes)
    }


def _spread(variables: list[int], scopes: dict[int, list[int]]) -> dict[Node, Point]:
    """Kamada and Kawai's layout of each component, side by side."""
    import networkx as nx

    network = nx.Graph()
    network.add_nodes_from([("variable", i) for i in variables] + [("factor", a) for a in scopes])
    network.add_edges_from((("factor", a), ("variable", i)) for a in scopes for i in scopes[a])
    place: dict[Node, Point] = {}
    corner, tallest = 0j, 0.0
    for nodes in map(sorted, nx.connected_components(network)):
        part = nx.Graph()
        part.add_nodes_from(nodes)
        part.add_edges_from(network.edges(nodes))
        found = nx.kamada_kawai_layout(part, pos=nx.spring_layout(part, seed=0))
        spots = _apart([complex(*found[node]) for node in nodes], [*part.edges], nodes)
        place |= {node: corner + spot for node, spot in zip(nodes, spots, strict=True)}
        corner += max(spot.real for spot in spots) + 1.3
        tallest = max(tallest, *(spot.imag for spot in spots))
        if corner.real > 12:
            corner, tallest = complex(0, corner.imag + tallest + 1.3), 0
    return place


def _apart(spots: list[Point], edges: list[tuple[Node, Node]], nodes: list[Node]) -> list[Point]:
    """Turned to lie flat, scaled to a readable size, and with no node on top of another."""
    if not edges:
        return [0j]
    at = dict(zip(nodes, spots, strict=True))
    mean = sum(abs(at[one] - at[other]) for one, other in edges) / len(edges)
    scale = max(1.15 / mean, 0.55 * len(nodes) ** 0.5)
    turn = sum(spot**2 for spot in spots) ** 0.5
    points = np.array(spots) * scale * (abs(turn) / turn if abs(turn) > 1e-3 else 1)
    points += 1e-3 * np.exp(1j * np.arange(len(points)))  # twins would have no direction to part in
    for _ in range(60):
        gaps = points[:, None] - points
        distances = np.abs(gaps) + np.eye(len(points))
        points += (gaps / distances * np.maximum(0.85 - distances, 0)).sum(axis=1) / 3
    return list((points - complex(points.real.min(), points.imag.min())).round(3).tolist())
