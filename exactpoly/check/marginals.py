"""The marginal and local polytopes of a factor graph.

The coordinates are the entries of each variable's table, and then those of each factor's.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate

from .grammar import require
from .graphs import Factor, Graph
from .linear import Row, SparseRow

MAX_ENTRIES = 5_000_000


def starts(graph: Graph) -> list[int]:
    """The first coordinate of each table, and then the number of coordinates."""
    return list(accumulate([*graph.sizes, *(factor.size for factor in graph.factors)], initial=0))


def equations(graph: Graph) -> Iterator[tuple[SparseRow, int]]:
    """With q >= 0 they define the local polytope. Each is its coefficients and its right side."""
    first = starts(graph)
    for start, size in zip(first, graph.sizes, strict=False):
        yield dict.fromkeys(range(start, start + size), 1), 1
    for start, factor in zip(first[len(graph.sizes) :], graph.factors, strict=False):
        if not factor.scope:
            yield {start: 1}, 1
        for axis, variable in enumerate(factor.scope):
            rows = [{first[variable] + state: -1} for state in range(factor.shape[axis])]
            for coordinate, states in enumerate(factor.states(), start):
                rows[states[axis]][coordinate] = 1
            yield from ((row, 0) for row in rows)


def forbidden(graph: Graph) -> list[bool]:
    """For each coordinate, whether it is a state of weight 0."""
    return [False] * sum(graph.sizes) + [
        isinstance(e, float) for f in graph.factors for e in f.energies
    ]


def ones(graph: Graph, first: Sequence[int], x: Sequence[int]) -> list[int]:
    """The coordinates at which an assignment's marginals are 1."""
    places = [*x, *(f.position([x[v] for v in f.scope]) for f in graph.factors)]
    return [start + place for start, place in zip(first, places, strict=False)]


def local_rows(graph: Graph, *, reduced: bool) -> tuple[list[Row], list[Row]]:
    """Rows (b, a) with b + a.q >= 0, and rows with b + a.q = 0."""
    n = starts(graph)[-1]
    height = len(graph.sizes) + sum(sum(factor.shape) or 1 for factor in graph.factors)
    require(max(n, height) * n <= MAX_ENTRIES, "the polytope is too large to write out")
    zero = forbidden(graph) if reduced else [False] * n
    level = [_dense(-right, row, n) for row, right in equations(graph)]
    signs = [_dense(0, {k: 1}, n) for k in range(n)]
    free = [row for row, fixed in zip(signs, zero, strict=True) if not fixed]
    return free, level + [row for row, fixed in zip(signs, zero, strict=True) if fixed]


def marginal_rows(graph: Graph, *, reduced: bool, projected: bool) -> tuple[int, list[Row]]:
    """The number of coordinates, and a row (1, q) for each assignment."""
    found = _assignments(graph, reduced)
    first = starts(graph)
    n = sum(graph.sizes) - len(graph.sizes) if projected else first[-1]
    require(max(len(found), 1) * n <= MAX_ENTRIES, "the polytope is too large to write out")
    if projected:
        kept = [(v, state) for v, size in enumerate(graph.sizes) for state in range(1, size)]
        return n, [(1, *(int(x[v] == state) for v, state in kept)) for x in found]
    return n, [_dense(1, dict.fromkeys(ones(graph, first, x), 1), n) for x in found]


def _assignments(graph: Graph, reduced: bool) -> list[Row]:
    completed: list[list[Factor]] = [[] for _ in range(len(graph.sizes) + 1)]
    for factor in graph.factors if reduced else ():
        completed[max(factor.scope, default=-1) + 1].append(factor)
    found: list[Row] = [()]
    for length, factors in enumerate(completed):
        if length:
            size = graph.sizes[length - 1]
            require(len(found) * size * length <= MAX_ENTRIES, "there are too many assignments")
            found = [(*x, state) for x in found for state in range(size)]
        for f in factors:
            found = [x for x in found if f.energy([x[v] for v in f.scope]) < math.inf]
    return found


def _dense(constant: int, entries: SparseRow, n: int) -> Row:
    return (constant, *(entries.get(k, 0) for k in range(n)))
