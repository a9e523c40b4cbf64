"""The lines and extreme rays among a cone's own generators, with evidence for each."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from exactpoly.exact.integers import Integers, dot, plus, times
from exactpoly.exact.sparse import SparseMatrix
from exactpoly.exact.vectors import Vector, zeros
from exactpoly.lp.outcomes import Infeasible
from exactpoly.lp.program import Bounds, LinearProgram
from exactpoly.polytopes.cones import Cone, echelon, matrix, primitive, product
from exactpoly.polytopes.engine import dual, most_rays
from exactpoly.polytopes.shooting import facet_guesses
from exactpoly.running import NEVER, Deadline, progress

_FEW_RAYS = 1000  # up to here one conversion is quicker than a linear program per generator
_TARGETS = 100  # that share a linear program


@dataclass(frozen=True, eq=False)
class Lineality:
    """The largest subspace in a cone.

    Each dependency weighs rays so that they sum to 0, modulo the lines and the rays weighed
    before. The functional `interior` is 0 on the subspace and positive on all other rays.
    """

    lines: Integers
    dependencies: tuple[Vector, ...]
    interior: Integers


@dataclass(frozen=True, eq=False)
class Reduction:
    """Row k of `witnesses` is 0 on the lines and on ray k of `cone`, and positive on the rest."""

    cone: Cone
    lineality: Lineality
    witnesses: Integers


def lineality(cone: Cone, deadline: Deadline) -> Lineality:
    lines, dependencies = cone.lines, list[Vector]()
    while True:
        lines, _, basis = echelon(lines)
        reduced = product(cone.rays, basis.T)
        live = np.flatnonzero((reduced != 0).any(axis=1))
        if (reduced[live, :1] > 0).all():  # the cone over a polytope, or no rays at all
            interior = basis[0] if len(live) else np.zeros(cone.width, dtype=np.int64)
            return Lineality(lines, tuple(dependencies), interior)
        # Gordan's alternative: 0 is a convex combination, or some functional is positive.
        lifted = np.column_stack([reduced[live], np.ones(len(live), dtype=np.int64)])
        target = np.eye(lifted.shape[1], dtype=np.int64)[-1]
        found, proof = _Combinations(np.vstack([lifted, target]), deadline).express(len(live))
        if not found:
            return Lineality(lines, tuple(dependencies), product(proof[None, :-1], basis)[0])
        dependencies.append(zeros(len(reduced)).replaced(live, Vector(proof[:-1]).primitive()))
        lines = np.vstack([lines, cone.rays[live[proof[:-1] != 0]]])


def reduction(cone: Cone, deadline: Deadline) -> Reduction:
    subspace = lineality(cone, deadline)
    _, free, basis = echelon(subspace.lines)
    normal = Cone(cone.rays, subspace.lines).normalized().rays
    rays = matrix(
        list(dict.fromkeys(tuple(row) for row in normal.tolist() if any(row))), cone.width
    )
    # On the free coordinates, the distinct rays generate a cone without lines.
    found = dict(_witnesses(rays[:, free], subspace.interior[free], deadline))
    witnesses = primitive(product(matrix(list(found.values()), len(free)), basis))
    return Reduction(Cone(rays[list(found)], subspace.lines), subspace, witnesses)


def contains(cone: Cone, ray: Integers, deadline: Deadline) -> bool:
    generators = np.vstack([cone.rays, cone.lines, -cone.lines, ray])
    return _Combinations(generators, deadline).express(len(generators) - 1)[0]


def combinations(rays: Integers, targets: Integers) -> Iterator[Vector]:
    """For each target in the cone of the rays, their weights in a positive multiple of it."""
    for start in range(0, len(targets), _TARGETS):
        rows = np.vstack([rays, targets[start : start + _TARGETS]])
        program = _Combinations(rows, NEVER)
        for row in range(len(rays), len(rows)):
            yield Vector(program.express(row, len(rays))[1][: len(rays)]).primitive()


class _Combinations:
    """One warm linear program that asks which rows are nonnegative combinations of the others."""

    def __init__(self, rows: Integers, deadline: Deadline) -> None:
        from exactpoly.lp.solver import Solver

        count, width = rows.shape
        self._count, self._nonnegative = count, Bounds.between(zeros(count), None)
        balance = Bounds.between(zeros(width), zeros(width))
        costs = Vector(np.ones(count, dtype=np.int64))
        program = LinearProgram(costs, SparseMatrix.from_dense(rows.T), balance, self._nonnegative)
        self._solver = Solver(program, deadline=deadline)

    def express(self, row: int, allowed: int | None = None) -> tuple[bool, Integers]:
        """True and the weights, or False and a functional that is negative on this row alone.

        Only the first `allowed` rows may be used, if that is given.
        """
        fixed = np.array([row]) if allowed is None else np.arange(allowed, self._count)
        self._solver.set_bounds(self._nonnegative.fixed(fixed, Vector(-1 * (fixed == row))))
        outcome = self._solver.solve()
        if isinstance(outcome, Infeasible):
            return False, -outcome.duals.numerators
        return True, outcome.point.numerators


def _witnesses(
    rays: Integers, interior: Integers, deadline: Deadline
) -> Iterator[tuple[int, Integers]]:
    """The extreme ones among distinct rays on which `interior` is positive, each with a witness."""
    if not len(rays):
        return
    cone, sparse = Cone(rays, rays[:0]), SparseMatrix.from_dense(rays)

    def isolates(row: int, functional: Integers) -> bool:
        deadline.check()
        values = sparse.apply(functional)
        return bool(values[row] == 0 and np.count_nonzero(values > 0) == len(rays) - 1)

    if cone.width <= 4 or most_rays(cone) <= _FEW_RAYS:
        facets = dual(cone, deadline).rays
        for row, ray in enumerate(rays):
            tight = facets[product(facets, ray[:, None])[:, 0] == 0]
            total = product(np.ones((1, len(tight)), dtype=np.int64), tight)[0]
            if (len(tight) or len(rays) == 1) and isolates(row, total):
                yield row, total
        return
    combinations = None
    with progress("Removing redundancy", len(rays)) as advance:
        for row, guess in enumerate(facet_guesses(rays, interior)):
            advance(1)
            if isolates(row, shot := _crossing(rays[row], interior, guess)):
                yield row, shot
                continue
            combinations = combinations or _Combinations(rays, deadline)
            redundant, proof = combinations.express(row)
            if not redundant:
                yield row, _crossing(rays[row], interior, proof)


def _crossing(ray: Integers, inside: Integers, outside: Integers) -> Integers:
    """The functional on the line through these two that vanishes on the ray."""
    return plus(times(outside, dot(ray, inside)), times(inside, -dot(ray, outside)))
