"""The float search: a primal-dual interior-point method with sparse Newton steps.

Its iterations do not grow with the couplings, as the sweeps of message passing do, and it does not
mind entropies that are flat in some directions. Nothing here is trusted.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from exactpoly.bounds.bound import Effort
from exactpoly.bounds.objective import Objective
from exactpoly.bounds.tables import Numbers, Tables, offsets, ranges, sums
from exactpoly.errors import LimitError
from exactpoly.exact.integers import Floats, Indices

MAX_OPERATIONS = 3e9  # in one factorisation
_PATIENCE = 4
# Equations may be redundant and directions flat, so both get this much slack. Less lets rounding
# errors through, and more limits the accuracy.
_SLACK = 1e-8

Solve = Callable[[Floats, Floats], tuple[Floats, Floats]]


@dataclass(frozen=True, eq=False)
class Iterate:
    point: Floats  # nearly feasible
    beliefs: Floats
    messages: Floats
    bound: float  # like `float_logs`, up to a constant
    gap: float  # an estimate of how far that is from the optimum


def step_length(values: Floats, changes: Numbers) -> float:
    """The longest step, if at most 2, that keeps the values from turning negative."""
    return 1 / max(float(np.max(-changes / values, initial=0)), 0.5)


def search(objective: Objective, floor: float, effort: Effort) -> Iterate:
    """The best iterate. A bound below `floor` shows that there is no feasible point."""
    with np.errstate(all="ignore"):
        steps = _iterates(objective)
        best, stalled = next(steps), 0
        for _ in range(effort.iterations):
            noise = 1e-15 * (abs(best.bound) + len(objective.plain))
            done = best.gap <= effort.tolerance + 4 * noise or best.bound < floor
            if done or stalled == _PATIENCE or effort.deadline.expired:
                break
            if (point := next(steps, None)) is None:
                break
            slow = best.gap < 1e7 * noise and point.gap > best.gap / 2
            stalled = stalled + 1 if slow else 0
            # The gap decides among bounds that differ by rounding errors only.
            if point.bound < best.bound + math.copysign(noise, best.gap - point.gap):
                best = point
    return best


def _iterates(objective: Objective) -> Iterator[Iterate]:
    """x is the point, y the multipliers of the equations, and z those of x >= 0."""
    tables, system = objective.tables, _System(objective)
    x = beliefs = 1 / tables.counts[tables.owners]
    z = (1 - objective.logs.min(initial=0)) / np.maximum(tables.counts.mean() * x, 1)
    y, rows = np.zeros(len(system.right)), len(tables.row_targets)
    while True:
        scores, missing = objective.scores(beliefs, -y[:rows]), system.right - system.matrix @ x
        peaks = tables.maxima(scores)
        loss = (peaks[tables.owners] - scores + objective.whole * np.log(x / beliefs)) @ x
        gap = loss + np.abs(missing) @ (1 + np.abs(y))
        if not (math.isfinite(gap) and np.all((beliefs > 1e-100) & (z > 1e-100) & (x + z < 1e100))):
            return
        yield Iterate(x, beliefs, -y[:rows], peaks.sum(), gap)
        ascent = scores - objective.whole * (x / beliefs - 1) - system.totals.T @ y[rows:]
        try:
            solve = system.factorised(x, beliefs, z)
        except RuntimeError:  # a singular matrix
            return
        step, dx, dy, dz = _direction(solve, x, z, ascent, missing, loss)
        beliefs = system.moved(x, beliefs, dx, step)
        x, y, z = x + step * dx, y + step * dy, z + step * dz


def _direction(
    solve: Solve, x: Floats, z: Floats, ascent: Floats, missing: Floats, loss: float
) -> tuple[float, Floats, Floats, Floats]:
    """Mehrotra's predictor and corrector. The barrier waits while the `loss` lags behind it."""
    dx, dy = solve(ascent, missing)
    dz = -z - z * dx / x
    step = min(1, step_length(x, dx), step_length(z, dz))
    barrier = float(x @ z)
    shrink = float((x + step * dx) @ (z + step * dz) / (x @ z)) ** 2
    shrink = min(max(shrink, 1e-3, loss / barrier / 10 - 0.2), 0.9)
    target = shrink * barrier / len(x) - (1 - shrink) ** 2 * step * dx * dz
    dx, dy = solve(ascent + target / x, missing)
    dz = (target - z * dx) / x - z
    return min(1, 0.99 * step_length(x, dx), 0.99 * step_length(z, dz)), dx, dy, dz


class _System:
    """The Newton equations.

    On the feasible set H(C | S) = H(C) - H(S), which makes the Hessian diagonal. It is negative at
    separators, but eliminating first the clusters, then their equations, and last the separators
    leaves a definite matrix at each stage, so no pivoting is needed.
    """

    def __init__(self, objective: Objective) -> None:
        from scipy.sparse import csr_array

        self.objective, self.tables = objective, objective.tables
        equations, self.right = self.tables.equations
        parts = (equations.values.astype(float), equations.columns, equations.starts)
        self.matrix = csr_array(parts, shape=(equations.height, equations.width))
        self.totals = self.matrix[len(self.tables.row_targets) :]
        self.inner = np.flatnonzero(~self.tables.is_separator[self.tables.owners])

    @cached_property
    def _blocks(self) -> tuple[Indices, Any, Any]:
        outer = _separator_order(self.tables)
        return outer, self.matrix[:, self.inner], self.matrix[:, outer]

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

    def factorised(self, x: Floats, beliefs: Floats, z: Floats) -> Solve:
        from scipy.sparse import block_array, diags_array

        tables, inner, (outer, left, right) = self.tables, self.inner, self._blocks
        rows, height = len(tables.row_targets), len(self.right)
        bends = self.objective.given / tables.marginals(x)
        diagonal = self.objective.whole / beliefs + np.maximum(z, 10 * _SLACK) / x
        diagonal -= sums(tables.row_targets, bends, len(x))
        weighted = left @ diags_array(1 / diagonal[inner])
        normal = weighted @ left.T
        exact = block_array([[normal, -right], [-right.T, diags_array(-diagonal[outer])]]).tocsc()
        extra = _SLACK * (left @ (1 / (diagonal[inner] + 1 / x[inner]))) + 1e-13 * normal.diagonal()
        factors = _factorise(exact + diags_array(np.pad(extra, (0, len(outer)))), "NATURAL")

        def solve(ascent: Floats, missing: Floats) -> tuple[Floats, Floats]:
            ascent = ascent + sums(tables.row_targets, bends * missing[:rows], len(x))
            wanted = np.concatenate([weighted @ ascent[inner] - missing, -ascent[outer]])
            found = factors.solve(wanted)
            found += factors.solve(wanted - exact @ found)
            dx, dy = np.empty(len(x)), found[:height]
            dx[inner] = (ascent[inner] - left.T @ dy) / diagonal[inner]
            dx[outer] = found[height:]
            dy[:rows] += bends * (dx[tables.row_targets] + missing[:rows])
            return dx, dy

        return solve


def _factorise(matrix: Any, order: str) -> Any:
    from scipy.sparse.linalg import splu

    options = {"SymmetricMode": True, "Equil": False}
    return splu(matrix.tocsc(), order, diag_pivot_thresh=0, relax=1, panel_size=4, options=options)


def _separator_order(tables: Tables) -> Indices:
    """The separators' entries in a minimum-degree order; refuses if the fill is too large."""
    from scipy.sparse import coo_array, eye_array

    count = len(tables.counts)
    clusters, separators = np.array(tables.regions.links, np.int64).reshape(-1, 2).T
    links = coo_array((np.ones(len(clusters)), (clusters, separators)), shape=(count, count))
    factors = _factorise(links.T @ links + eye_array(count), "MMD_AT_PLUS_A")
    order = np.argsort(factors.perm_c)
    sizes = (tables.counts * tables.is_separator)[order].astype(float)
    below = (factors.L != 0).T @ sizes
    operations = sizes @ below**2 + np.sum((links @ tables.counts) ** 3) / 3
    if operations > MAX_OPERATIONS:
        raise LimitError(f"a Newton step would take about {operations:.0e} operations")
    kept = order[tables.is_separator[order]]
    return ranges(offsets(tables.counts)[kept], tables.counts[kept])
