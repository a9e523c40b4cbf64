"""The log-determinant bound on ln Z, in spins: v = (1, 2x - 1) and X = E[v v^T]."""

import math
import operator
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, product
from typing import Any

from .grammar import items, rational, rationals, record, require, scaled
from .graphs import Factor, Graph
from .logsums import LogSum, ln, total

_PI_BELOW = Fraction(314159265358979323846264338327950288419716939937510, 10**50)
_PI_ABOVE = _PI_BELOW + Fraction(1, 10**50)

Matrix = list[list[Fraction]]


def log_det_bound(graph: Graph, claim: Any, evidence: Any) -> LogSum:
    """An upper bound on the relaxation's maximum, and so on ln Z. Checks the other claims."""
    method, _, _, attained, point = record(claim, "method", "side", "value", "attained", "point")
    tables, gaussian, cone = record(evidence, "tables", "gaussian", "cone")
    pairwise = set(graph.sizes) <= {2} and all(len(f.scope) <= 2 for f in graph.factors)
    require(pairwise, "the model is not binary and pairwise")
    local, n = method == "log-det-local", len(graph.sizes)
    if attained is not None or point is not None:
        require(_objective(graph, point, local) >= rational(attained), "the point is worth less")

    root = [scaled(row, k + 1) for k, row in enumerate(items(gaussian, n + 1))]
    y, z = _gram(root), _gram([scaled(row, n + 1) for row in items(cone, n + 1)])
    # For Y > 0: 1/2 ln det A <= <Y, A> - 1/2 ln det 2Y - (n + 1)/2. And 0 <= <Z, X>.
    parts = [-ln(Fraction(row[-1], bottom)) for row, bottom in root]
    parts += [_gaussian_constant(n, _PI_ABOVE), (ln(2) + 1) * Fraction(-n - 1, 2)]
    constant = sum(y[i][i] + z[i][i] + (y[i][i] / 3 if i else 0) for i in range(n + 1))
    linear = {(i, j): 2 * (y[i][j] + z[i][j]) for i, j in combinations(range(n + 1), 2)}
    for factor, table in zip(graph.factors, items(tables, len(graph.factors)), strict=True):
        entries = zip(_signs(factor), rationals(table, factor.size), factor.energies, strict=True)
        for signs, value, energy in entries:
            constant += value / factor.size
            for pair, sign in signs.items():
                linear[pair] += sign * value / factor.size
            if not isinstance(energy, float):
                require(value + energy >= 0, "a table is below a log weight")
                if not local:  # on S1 alone, a mass can be as low as -1/8
                    parts.append(total([value, energy]) * Fraction(1, 8))
    return total([*parts, constant, *map(abs, linear.values())])


def _signs(factor: Factor) -> Iterator[dict[tuple[int, int], int]]:
    """For each entry, the signs with which its mass is (1 + sum of sign X[pair]) / size."""
    for states in product((-1, 1), repeat=len(factor.scope)):
        spins = {0: 1} | {v + 1: spin for v, spin in zip(factor.scope, states, strict=True)}
        yield {(i, j): spins[i] * spins[j] for i, j in combinations(sorted(spins), 2)}


def _gaussian_constant(n: int, pi: Fraction) -> LogSum:
    return total([ln(pi / 2), 1]) * Fraction(n, 2)


def _gram(rows: list[tuple[list[int], int]]) -> Matrix:
    return [[Fraction(sum(map(operator.mul, u, v)), a * b) for v, b in rows] for u, a in rows]


def _objective(graph: Graph, point: Any, local: bool) -> LogSum:
    """A lower bound on the value at a 0/1 moment matrix, which must be feasible."""
    size = len(graph.sizes) + 1
    m = [rationals(row, size) for row in items(point, size)]
    require(m == [list(column) for column in zip(*m, strict=True)], "the moments are asymmetric")
    require(m[0][0] == 1 and m[0] == [m[i][i] for i in range(size)], "these are not 0/1 moments")
    x = [[4 * m[i][j] - 2 * m[0][i] - 2 * m[0][j] + 1 for j in range(size)] for i in range(size)]
    _determinant(x)
    smoothed = [[e + Fraction(0 < i == j, 3) for j, e in enumerate(r)] for i, r in enumerate(x)]
    parts = [_gaussian_constant(size - 1, _PI_BELOW), ln(_determinant(smoothed)) * Fraction(1, 2)]
    for factor in graph.factors:
        for signs, energy in zip(_signs(factor), factor.energies, strict=True):
            mass = Fraction(1 + sum(sign * x[i][j] for (i, j), sign in signs.items()), factor.size)
            require(mass >= 0 or not local, "the point is outside the local polytope")
            require(not (mass and isinstance(energy, float)), "the point has mass on a weight of 0")
            parts += [] if isinstance(energy, float) else [total([energy]) * -mass]
    return total(parts)


def _determinant(matrix: Matrix) -> Fraction:
    """Of a symmetric matrix that must be positive definite; by Bareiss's elimination."""
    bottom = math.lcm(*(entry.denominator for row in matrix for entry in row))
    rows, minor = [[int(entry * bottom) for entry in row] for row in matrix], 1
    while rows:
        (pivot, *first), *rest = rows
        require(pivot > 0, "the moment matrix is not positive definite")
        rows = [
            [(pivot * e - r[0] * f) // minor for e, f in zip(r[1:], first, strict=True)]
            for r in rest
        ]
        minor = pivot
    return Fraction(minor, bottom ** len(matrix))
