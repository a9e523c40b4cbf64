"""Least sums and greatest products, by eliminating variables in a given order, in integers."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any

from .grammar import indices, require
from .graphs import Energy, Factor, Graph
from .logsums import ln

MAX_ENTRIES = 2**23  # of all intermediate tables together
MAX_BITS = 2**33  # of any one table

Table = tuple[list[int], list[int]]  # a scope, and values with its last variable fastest


def least_energy(graph: Graph, value: Any) -> Energy:
    order = indices(value, len(graph.sizes))
    require(len(order) == len(graph.sizes), "the order must hold every variable")
    require(
        sum(f.size for f in graph.factors if not f.values) <= MAX_ENTRIES, "a table is too large"
    )
    scopes = [factor.scope for factor in graph.factors]
    if any(factor.type == "weights" for factor in graph.factors):
        weights = list(map(_weights, graph.factors))
        scales = [math.lcm(*(weight.denominator for weight in row)) for row in weights]
        rows = [[int(w * scale) for w in row] for row, scale in zip(weights, scales, strict=True)]
        best = _eliminated(graph, order, list(zip(scopes, rows, strict=True)), operator.mul, 1, max)
        return ln(Fraction(math.prod(scales), best)) if best else math.inf
    finite = [[e for e in factor.energies if isinstance(e, Fraction)] for factor in graph.factors]
    scale = math.lcm(*(energy.denominator for row in finite for energy in row))
    # No finite total exceeds `most`, and every total that holds a forbidden entry does.
    most = int(scale * sum(max(map(abs, row), default=0) for row in finite))
    rows = [
        [int(e * scale) if isinstance(e, Fraction) else 2 * most + 1 for e in factor.energies]
        for factor in graph.factors
    ]
    best = least_sum(graph, order, list(zip(scopes, rows, strict=True)))
    return Fraction(best, scale) if best <= most else math.inf


def least_sum(graph: Graph, order: list[int], tables: list[Table]) -> int:
    """Over all assignments. The order may leave out the variables that are in no table."""
    require({v for scope, _ in tables for v in scope} <= set(order), "the order lacks a variable")
    return _eliminated(graph, order, tables, operator.add, 0, min)


def _weights(factor: Factor) -> list[Fraction]:
    if factor.type == "weights":
        return list(factor.values)
    require(all(e in (0, math.inf) for e in factor.energies), "weights are mixed with energies")
    return [Fraction(energy == 0) for energy in factor.energies]


def _eliminated(
    graph: Graph,
    order: list[int],
    tables: list[Table],
    combine: Callable[[int, int], int],
    neutral: int,
    best: Callable[[list[int]], int],
) -> int:
    sizes, turn, entries = graph.sizes, {v: k for k, v in enumerate(order)}, 0
    buckets: list[list[Table]] = [[] for _ in range(len(order) + 1)]

    def file(table: Table) -> None:
        buckets[min(map(turn.__getitem__, table[0]), default=-1)].append(table)

    for table in tables:
        file(table)
    for variable, bucket in zip(order, buckets, strict=False):
        rest = sorted({v for scope, _ in bucket for v in scope} - {variable})
        size, step = math.prod(sizes[v] for v in rest) * sizes[variable], sizes[variable]
        entries += size
        require(entries <= MAX_ENTRIES, "the elimination needs too many table entries")
        largest = reduce(combine, (max(map(abs, values)) or 1 for _, values in bucket), neutral)
        require(size * largest.bit_length() <= MAX_BITS, "the elimination needs too much memory")
        joint = [neutral] * size
        while bucket:
            scope, values = bucket.pop()
            places = graph.places((*rest, variable), scope)
            joint = list(map(combine, joint, map(values.__getitem__, places)))
        file((rest, [best(joint[k : k + step]) for k in range(0, size, step)]))
    return reduce(combine, (values[0] for _, values in buckets[-1]), neutral)
