"""The Newton equations of the interior-point method, and their sparse factorisation."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from exactpoly.bounds.objective import Objective
from exactpoly.bounds.tables import Tables, ranges, sums
from exactpoly.errors import LimitError
from exactpoly.exact.integers import Floats, Indices, starts_of
from exactpoly.exact.sparse import SparseMatrix

MAX_OPERATIONS = 3e9  # in one factorisation
COMPILED_FROM = 10_000  # unknowns; smaller systems are solved before a compiler has loaded
# Equations may be redundant and directions flat, so both get this much slack. Less lets rounding
# errors through, and more limits the accuracy.
_SLACK = 1e-8

Solve = Callable[[Floats, Floats, bool], tuple[Floats, Floats]]


def float_matrix(matrix: SparseMatrix) -> Any:
    from scipy.sparse import csr_array

    parts = (matrix.values.astype(float), matrix.columns, matrix.starts)
    return csr_array(parts, shape=(matrix.height, matrix.width))


class System:
    """Where feasible, H(C | S) = H(C) - H(S), which makes the Hessian diagonal. It is negative at
    separators, but eliminating first the clusters, then their equations, and last the separators
    leaves a definite matrix at each stage, so no pivoting is needed.
    """

    def __init__(self, objective: Objective) -> None:
        self.objective, self.tables = objective, objective.tables
        equations, self.right = self.tables.equations
        self.matrix = float_matrix(equations)
        self.totals = self.matrix[len(self.tables.row_targets) :].T
        self.inner = ~self.tables.is_separator[self.tables.owners]

    @cached_property
    def _pattern(self) -> tuple[Indices, Any, Indices]:
        """The order of the unknowns, the matrix in that order, and where its diagonal is kept."""
        from scipy.sparse import block_array, eye_array

        height, width = self.matrix.shape
        stages = (
            np.flatnonzero(self.inner),
            width + np.arange(height),
            _separator_order(self.tables),
        )
        order = np.concatenate(stages)
        blocks = [[eye_array(width), self.matrix.T], [self.matrix, eye_array(height)]]
        whole = block_array(blocks, format="csr")[order][:, order].tocsc()
        columns = np.repeat(np.arange(len(order)), np.diff(whole.indptr))
        return order, whole, np.flatnonzero(whole.indices == columns)

    @cached_property
    def _factorizer(self) -> Callable[[Any], Any]:
        order, whole, _ = self._pattern
        if len(order) < COMPILED_FROM:
            return lambda matrix: _factorize(matrix, "NATURAL")
        from exactpoly.bounds.ldl import Factors

        return Factors(whole).update

    def moved(self, x: Floats, beliefs: Floats, dx: Floats, step: float) -> Floats:
        """The beliefs after a step: x itself, except in a cluster with one conditional entropy.

        There the conditionals are variables of their own, as z is. Those of x itself would be
        thrown far off whenever a step takes nearly all mass from a state of the separator.
        """
        tables, moved = self.tables, x + step * dx
        alone = self.objective.given[tables.member_rows] == self.objective.whole[tables.members]
        alone &= self.objective.whole[tables.members] > 0
        entries, rows = tables.members[alone], tables.member_rows[alone]
        growth = (tables.marginals(dx) / tables.marginals(x))[rows]
        change = step * (((x + dx) / beliefs)[entries] - 1 - growth)
        shares = beliefs[entries] * np.maximum(1 + change, 0.01)
        scales = tables.marginals(moved)[rows] / sums(rows, shares, len(tables.row_targets))[rows]
        moved[entries] = shares * scales
        return moved

    def factorized(self, x: Floats, beliefs: Floats, z: Floats) -> Solve:
        tables, (order, whole, diagonal) = self.tables, self._pattern
        rows, bends = len(tables.row_targets), self.objective.given / tables.marginals(x)
        hessian = self.objective.whole / beliefs + np.maximum(z, 10 * _SLACK) / x
        # The second part matters without entropy, where the pivots dwarf the slack.
        slack = self.matrix @ (self.inner * (_SLACK / (hessian + 1 / x) + 1e-13 / hessian))
        hessian -= sums(tables.row_targets, bends, len(x))
        whole.data[diagonal] = np.concatenate([hessian, -slack])[order]
        factors, added = self._factorizer(whole), np.concatenate([0 * x, slack])[order]

        def solve(ascent: Floats, missing: Floats, refine: bool) -> tuple[Floats, Floats]:
            ascent = ascent + sums(tables.row_targets, bends * missing[:rows], len(x))
            found = np.concatenate([ascent, missing])
            step = factors.solve(wanted := found[order])
            if refine:
                step += factors.solve(wanted - whole @ step - added * step)
            found[order] = step
            dx, dy = found[: len(x)], found[len(x) :]
            dy[:rows] += bends * (dx[tables.row_targets] + missing[:rows])
            return dx, dy

        return solve


def _factorize(matrix: Any, order: str) -> Any:
    from scipy.sparse.linalg import splu

    options = {"SymmetricMode": True, "Equil": False}
    return splu(matrix.tocsc(), order, diag_pivot_thresh=0, relax=1, panel_size=4, options=options)


def _separator_order(tables: Tables) -> Indices:
    """The separators' entries in a minimum-degree order; refuses if the fill is too large."""
    from scipy.sparse import coo_array, eye_array

    count = len(tables.counts)
    clusters, separators = np.array(tables.regions.links, np.int64).reshape(-1, 2).T
    links = coo_array((np.ones(len(clusters)), (clusters, separators)), shape=(count, count))
    factors = _factorize(links.T @ links + eye_array(count), "MMD_AT_PLUS_A")
    order = np.argsort(factors.perm_c)
    sizes = (tables.counts * tables.is_separator)[order].astype(float)
    below = (factors.L != 0).T @ sizes
    operations = sizes @ below**2 + np.sum((links @ tables.counts) ** 3) / 3
    if operations > MAX_OPERATIONS:
        raise LimitError(f"a Newton step would take about {operations:.0e} operations")
    kept = order[tables.is_separator[order]]
    return ranges(starts_of(tables.counts)[kept], tables.counts[kept])
