"""The exact point, duals and edges of one basis."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from exactpoly.exact.elimination import Elimination
from exactpoly.exact.integers import Floats, Indices
from exactpoly.exact.sparse import SparseMatrix
from exactpoly.exact.systems import SquareSystem
from exactpoly.exact.vectors import Vector
from exactpoly.lp import costs
from exactpoly.lp.outcomes import Infeasible, Optimal, Unbounded
from exactpoly.lp.program import Bounds, Costs, LinearProgram
from exactpoly.running import NEVER, Deadline

BASIC, AT_LOWER, AT_UPPER, AT_ZERO = range(4)


@dataclass(frozen=True, eq=False)
class Hint:
    """What a floating-point solver believes. Any part of it may be wrong."""

    statuses: Indices  # of each variable
    point: Floats | None = None
    duals: Floats | None = None
    culprit: int | None = None  # the variable that shows infeasibility or unboundedness


class Basis:
    """Nonbasic variables sit at a bound; the nonbasic rows then determine the basic columns."""

    def __init__(self, program: LinearProgram, hint: Hint, deadline: Deadline = NEVER) -> None:
        self.program, self.hint, self.deadline = program, hint, deadline
        self.width = program.matrix.width
        self.bounds = program.variable_bounds
        self.statuses = _on_existing_bounds(hint.statuses, self.bounds)
        self.columns = np.flatnonzero(self.statuses[: self.width] == BASIC)
        self.rows = np.flatnonzero(self.statuses[self.width :] != BASIC)

    @cached_property
    def kernel(self) -> SparseMatrix:
        return self.program.matrix.submatrix(self.rows, self.columns)

    @cached_property
    def _system(self) -> SquareSystem:
        return SquareSystem(self.kernel, self.deadline)

    def repaired(self) -> "Basis":
        """A regular basis that keeps as much of this one as it can."""
        pivots = Elimination(self.kernel, deadline=self.deadline).pivots
        rows, columns = np.array(pivots, dtype=np.int64).reshape(-1, 2).T
        statuses = self.statuses.copy()
        statuses[np.delete(self.columns, columns)] = AT_LOWER
        statuses[self.width + np.delete(self.rows, rows)] = BASIC
        return Basis(self.program, Hint(statuses), self.deadline)

    @cached_property
    def values(self) -> Vector:
        nonbasic = self.bounds.sides(self.statuses == AT_LOWER, self.statuses == AT_UPPER)
        guess = None if self.hint.point is None else self.hint.point[self.columns]
        return self._completed(nonbasic, guess)

    def edge(self, entering: int, sign: int) -> Vector:
        """How all variables change as one nonbasic variable moves by `sign`."""
        step = np.zeros(len(self.statuses), dtype=np.int64)
        step[entering] = sign
        return self._completed(Vector(step), None)

    def _completed(self, nonbasic: Vector, guess: Floats | None) -> Vector:
        matrix, point = self.program.matrix, nonbasic[: self.width]
        missing = (nonbasic[self.width :] - matrix @ point)[self.rows]
        point = point.replaced(self.columns, self._system.solve(missing, guess=guess))
        return point.joined(matrix @ point)

    @cached_property
    def room(self) -> tuple[Indices, Indices]:
        return self.bounds.room(self.values)

    @cached_property
    def violations(self) -> Indices:
        """1 for a variable above its upper bound, -1 for one below its lower bound."""
        below, above = self.room
        return (above < 0).astype(np.int64) - (below < 0)

    @cached_property
    def reduced_costs(self) -> Costs:
        guess = None if self.hint.duals is None else self.hint.duals[self.rows]
        return self._reduced(self.program.costs, guess)

    def _reduced(self, column_costs: Costs, guess: Floats | None = None) -> Costs:
        matrix = self.program.matrix
        return costs.reduced_costs(
            column_costs, matrix, self._system, self.rows, self.columns, guess
        )

    def violation_costs(self, violations: Indices) -> Costs:
        """Reduced costs for the sum of these violations."""
        return self._reduced(self.program.column_costs(Vector(violations)))

    def improving(self, reduced: Costs) -> Indices:
        """For each variable, the direction in which it can move and lower the cost, or 0."""
        signs, (below, above) = costs.signs(reduced), self.room
        movable = np.where(signs > 0, below, above) > 0
        return np.where(movable & (self.statuses != BASIC), -signs, 0)

    @cached_property
    def descents(self) -> Indices:
        return self.improving(self.reduced_costs)

    def optimal(self) -> Optimal | None:
        if self.violations.any() or self.descents.any():
            return None
        point, reduced = self.values[: self.width], self.reduced_costs
        value = costs.value(self.program.costs, point)
        return Optimal(value, point, reduced[self.width :], reduced[: self.width], self.statuses)

    def infeasible(self, violations: Indices) -> Infeasible | None:
        """The proof, if no nonbasic variable can lessen the sum of these violations."""
        reduced = self.violation_costs(violations)
        if not violations.any() or self.improving(reduced).any():
            return None
        duals = costs.approximate(reduced[self.width :]) - Vector(violations[self.width :])
        return Infeasible(duals)

    def unbounded(self, entering: int) -> Unbounded | None:
        """The proof, if the cost falls for ever along this variable's edge."""
        if self.violations.any() or not self.descents[entering]:
            return None
        edge = self.edge(entering, self.descents[entering])
        signs = edge.signs()
        if ((signs < 0) & self.bounds.has_lower | (signs > 0) & self.bounds.has_upper).any():
            return None
        return Unbounded(self.values[: self.width], edge[: self.width].primitive())


def _on_existing_bounds(statuses: Indices, bounds: Bounds) -> Indices:
    upper = bounds.has_upper & ((statuses == AT_UPPER) | ~bounds.has_lower)
    nonbasic = np.where(upper, AT_UPPER, np.where(bounds.has_lower, AT_LOWER, AT_ZERO))
    return np.where(statuses == BASIC, BASIC, nonbasic)
