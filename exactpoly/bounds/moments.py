"""Moment matrices of binary variables, and the exact test of semidefiniteness."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from typing import Any

from flint import fmpq, fmpq_mat

from exactpoly.errors import InputError, LimitError
from exactpoly.exact.rationals import rational, to_fmpq
from exactpoly.exact.vectors import Vector, VectorLike, vector
from exactpoly.models.factors import whole
from exactpoly.models.marginals import Marginals
from exactpoly.report.table import Cell, Table
from exactpoly.results import Certificate, Fields, Result, Standing

MAX_FEATURES = 512

Matrix = tuple[Vector, ...]


def moment_matrix(
    moments: Marginals | Mapping[Any, Any],
    order: int = 1,
    *,
    features: Iterable[int | Iterable[int]] | None = None,
) -> Matrix:
    """E[g g^T], where g lists the products of up to `order` 0/1 variables, starting with 1.

    `moments` maps a variable, or a tuple of them, to the mean of their product; or it is a point
    of the local polytope whose factors cover those tuples. `features` lists other products for g.

    >>> moment_matrix({0: "1/4", 1: "3/4", (0, 1): "3/8"})
    (Vector(1, 1/4, 3/4), Vector(1/4, 1/4, 3/8), Vector(3/4, 3/8, 3/4))
    """
    if isinstance(moments, Marginals):
        if set(moments.graph.sizes) - {2} or not moments.is_consistent:
            raise InputError("moments need a point of the local polytope of binary variables")
        known, variables = {}, list(range(moments.graph.n))
    elif isinstance(moments, Mapping):
        known = {_subset(key): rational(value) for key, value in moments.items()}
        if len(known) < len(moments):
            raise InputError("a moment is given twice")
        variables = sorted(frozenset().union(*known))
    else:
        raise InputError("expected Marginals, or a dict from tuples of variables to moments")
    if features is None:
        sizes = range(min(whole(order, "the order"), len(variables)) + 1)
        features = (subset for size in sizes for subset in combinations(variables, size))
    listed = [_subset(f) for f, _ in zip(features, range(MAX_FEATURES + 1), strict=False)]
    if len(listed) > MAX_FEATURES:
        raise LimitError(f"a moment matrix has at most {MAX_FEATURES} rows")
    known.setdefault(frozenset(), Fraction(1))

    def moment(subset: frozenset[int]) -> Fraction:
        if subset not in known:
            known[subset] = _read_off(moments, subset)
        return known[subset]

    return tuple(vector([moment(row | column) for column in listed]) for row in listed)


def _subset(key: Any) -> frozenset[int]:
    return frozenset(whole(v, "a variable") for v in (key if isinstance(key, Iterable) else [key]))


def _read_off(point: object, subset: frozenset[int]) -> Fraction:
    if isinstance(point, Marginals) and max(subset) < point.graph.n:
        if len(subset) == 1:
            return point.nodes[max(subset)][1]
        found = set()
        for index in point.graph.factors_of[max(subset)]:
            factor = point.graph.factors[index]
            if subset <= set(factor.scope):
                axes = list(map(factor.scope.index, subset))
                entries = zip(factor.states(), point.factors[index], strict=True)
                found.add(sum((p for x, p in entries if all(x[k] for k in axes)), Fraction(0)))
        if len(found) > 1:
            raise InputError(f"two factors disagree on the moment of {tuple(sorted(subset))}")
        if found:
            return found.pop()
    raise InputError(
        f"the moment of {tuple(sorted(subset))} is missing: the matrix needs those of non-edges too"
    )


@dataclass(frozen=True)
class Definiteness(Result):
    """Either matrix = lower diag(pivots) lower^T with pivots >= 0, or v^T matrix v = value < 0."""

    matrix: Matrix
    lower: Matrix | None = None
    pivots: Vector | None = None
    vector: Vector | None = None
    value: Fraction | None = None

    @property
    def semidefinite(self) -> bool:
        return self.vector is None

    def __bool__(self) -> bool:
        return self.semidefinite

    @property
    def determinant(self) -> Fraction:
        if self.pivots is not None:
            return math.prod(self.pivots, start=Fraction(1))
        return rational(fmpq_mat([list(map(to_fmpq, row)) for row in self.matrix]).det())

    @property
    def standing(self) -> Standing:
        return Standing.CERTIFIED

    def _evidence(self) -> Fields:
        names = ("lower", "pivots") if self else ("vector", "value")
        return {name: getattr(self, name) for name in names}

    def fields(self) -> Fields:
        return {"semidefinite": self.semidefinite, **self._evidence()}

    def certificate(self) -> Certificate:
        model = {"type": "matrix", "rows": self.matrix}
        return Certificate("semidefinite", model, {"semidefinite": bool(self)}, self._evidence())

    def tables(self) -> Iterator[Table]:
        facts: dict[str, Cell] = {"positive semidefinite": self.semidefinite}
        if not self:
            facts |= {"vector v": self.vector, "v^T A v": self.value}
        yield Table.of_facts("Matrix A", facts)
        if self.lower and self.pivots:
            rows = list(zip(self.pivots, self.lower, strict=True))
            yield Table("A = L D L^T", ["D", "row of L"], rows)


def semidefinite(matrix: Iterable[VectorLike]) -> Definiteness:
    """Whether a symmetric rational matrix is positive semidefinite, with evidence either way.

    >>> semidefinite([[0, 1], [1, 0]]).vector
    Vector(-1, 1)
    """
    rows = tuple(map(vector, matrix))
    size, columns = len(rows), list(zip(*rows, strict=False))
    if any(len(row) != size for row in rows) or list(rows) != columns:
        raise InputError("the matrix must be square and symmetric")
    rest = [list(map(to_fmpq, row))[: k + 1] for k, row in enumerate(rows)]
    lower = [[fmpq(i == j) for j in range(size)] for i in range(size)]
    for k in range(size):
        pivot, column = rest[k][k], [row[k] for row in rest[k + 1 :]]
        if pivot < 0:
            return _refuted(rows, lower, {k: fmpq(1)})
        for i, entry in enumerate(column, k + 1):
            if entry and not pivot:
                return _refuted(rows, lower, {k: -(abs(rest[i][i]) or abs(entry)) / entry, i: 1})
            if entry:
                lower[i][k] = ratio = entry / pivot
                pairs = zip(rest[i][k + 1 :], column, strict=False)
                rest[i][k + 1 :] = [old - ratio * other for old, other in pairs]
    return Definiteness(rows, tuple(map(vector, lower)), vector([row[-1] for row in rest]))


def _refuted(rows: Matrix, lower: list[list[fmpq]], entries: Mapping[int, Any]) -> Definiteness:
    """Undo the elimination on a vector that refutes what remains of the matrix."""
    right = fmpq_mat([[entries.get(k, 0)] for k in range(len(rows))])
    found = vector(fmpq_mat(lower).transpose().solve(right).entries()).primitive()
    return Definiteness(rows, vector=found, value=found @ vector([row @ found for row in rows]))
