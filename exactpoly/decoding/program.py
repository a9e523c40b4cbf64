"""The decoding LP, solved exactly by adding odd-set inequalities as they are violated.

Evidence never mentions those cuts. It is a *reparameterisation*: one weight per edge, which moves
cost from the edge's bit to its check. docs/certificates/codes.md shows what such weights prove.
"""

from dataclasses import dataclass
from fractions import Fraction
from itertools import count

import numpy as np

from exactpoly.decoding.geometry import Face
from exactpoly.decoding.parity import OddSets, ParityChecks
from exactpoly.exact.integers import Floats, Indices, Mask, holding, magnitude, starts_of, times
from exactpoly.exact.peeling import sparse_null_vector
from exactpoly.exact.sparse import SparseMatrix
from exactpoly.exact.vectors import Vector, zeros
from exactpoly.lp.highs import DEVEX, VISIBLE
from exactpoly.lp.outcomes import Infeasible, Optimal
from exactpoly.lp.program import Bounds, LinearProgram
from exactpoly.lp.solver import Solver
from exactpoly.running import NEVER, Deadline

FLOAT_ROUNDS = 500
_CROWDED = 400  # with more cuts than this, dropping the slack ones saves more than it costs
_PRUNINGS = 30  # for one solve; after that cuts only accumulate, so the search must end


@dataclass(frozen=True)
class Optimum:
    point: Vector
    value: Fraction
    weights: Vector  # their lower bound is `value`


@dataclass(frozen=True)
class Refutation:
    """No point is feasible: for zero costs, the lower bound of these weights is positive."""

    weights: Vector


@dataclass(frozen=True)
class Decided(Optimum):
    """If there is no `other` optimum, the weights prove that too."""

    other: Vector | None


class DecodingProgram:
    """Minimise ``costs @ x`` over the checks' polytope, within bounds of 0 or 1 on each bit.

    Costs can be changed; the cuts and the basis are kept for the next solve.
    """

    def __init__(
        self,
        checks: ParityChecks,
        costs: Vector,
        bounds: tuple[Indices, Indices] | None = None,
        deadline: Deadline = NEVER,
    ) -> None:
        self.checks, self.costs, self.deadline = checks, costs, deadline
        self.lower: Indices = bounds[0] if bounds else np.zeros(len(costs), dtype=np.int64)
        self.upper: Indices = bounds[1] if bounds else np.ones(len(costs), dtype=np.int64)
        self.solver: Solver | None = None  # made for the first cut
        self._edges = np.zeros(0, dtype=np.int64)  # the edge of each entry of the solver's matrix

    def set_costs(self, costs: Vector) -> None:
        self.costs = costs
        if self.solver:
            self.solver.set_costs(costs)

    def cut(self, sets: OddSets, chosen: Mask) -> Solver:
        """Add the inequalities of the chosen checks, none of them empty."""
        checks = self.checks
        edges = np.flatnonzero(chosen[checks.owners])
        starts = starts_of(checks.degrees[chosen])
        matrix = SparseMatrix(starts, checks.bits[edges], sets.signs[edges], len(self.costs))
        sizes = checks.per_check(np.add, sets.ones.astype(np.int64))[chosen]
        sides = Bounds.between(1 - sizes, None)
        self._edges = np.concatenate([self._edges, edges])
        if self.solver:
            self.solver.add_rows(matrix, sides)
        else:
            program = LinearProgram(
                self.costs, matrix, sides, Bounds.between(self.lower, self.upper)
            )
            self.solver = Solver(program, deadline=self.deadline)
            # Steepest-edge weights cost more to renew for each batch of cuts than they save.
            self.solver.floats.set_pricing(DEVEX)
        return self.solver

    def optimum(self) -> Optimum | Refutation:
        """An optimum, with no word on others."""
        return self._solve()[0]

    def decide(self) -> Decided | Refutation:
        """An optimum, and either a second one or the proof that there is none."""
        found, duals = self._solve()
        if isinstance(found, Refutation):
            return found
        if self._pins_the_point(duals):
            return Decided(found.point, found.value, found.weights, None)
        costs = self.costs
        try:
            return self._push_away(found)
        finally:
            self.set_costs(costs)

    def _solve(self) -> tuple[Optimum | Refutation, Vector]:
        """The outcome, and the dual of each cut."""
        self.deadline.check()
        checks, solver = self.checks, self.solver
        if checks.syndrome[checks.degrees == 0].any():
            return Refutation(zeros(len(checks.bits))), zeros(0)
        if solver is None:
            word = Vector(np.where(self.costs.numerators < 0, self.upper, self.lower))
            sets = checks.nearest(word)
            if not (sets.slacks < 0).any():
                return Optimum(word, self.costs @ word, zeros(len(checks.bits))), zeros(0)
            solver = self.cut(sets, sets.slacks < 0)
        for attempt in count():
            self._cut_in_floats(solver, prunings=0 if attempt else _PRUNINGS)
            match solver.solve():
                case Infeasible(duals=duals):
                    return Refutation(self._weights(solver, duals)), duals
                case Optimal(point=point, duals=Vector() as duals):
                    sets = checks.nearest(point)
                    if not (sets.slacks < 0).any():
                        return Optimum(
                            point, self.costs @ point, self._weights(solver, duals)
                        ), duals
                    self.cut(sets, sets.slacks < 0)
                case _:
                    break
        raise ArithmeticError("a program on the unit cube cannot be unbounded")

    def _cut_in_floats(self, solver: Solver, prunings: int) -> None:
        for done in range(FLOAT_ROUNDS):
            point = solver.propose()
            if point is None:
                return
            sets = self.checks.nearest(point)
            if not (sets.slacks < -VISIBLE).any():
                return
            if done < prunings and solver.program.matrix.height > _CROWDED:
                self._prune(solver, point)
            self.cut(sets, sets.slacks < -VISIBLE)

    def _prune(self, solver: Solver, point: Floats) -> None:
        matrix, sides = solver.program.matrix, solver.program.row_bounds.lower.numerators
        slack = np.bincount(matrix.rows, matrix.values * point[matrix.columns]) > sides + 0.1
        self._edges = self._edges[~slack[matrix.rows]]
        solver.delete_rows(np.flatnonzero(slack))

    def _weights(self, solver: Solver, duals: Vector) -> Vector:
        """Each check takes on the cost that its cuts account for."""
        matrix = solver.program.matrix
        shares = times(duals.numerators[matrix.rows], matrix.values)
        shares = holding(shares, magnitude(shares) * matrix.height)
        weights = np.zeros(len(self.checks.bits), dtype=shares.dtype)
        np.add.at(weights, self._edges, shares)
        return Vector(weights, duals.denominator)

    def _pins_the_point(self, duals: Vector) -> bool:
        """Whether the constraints that these duals force on every optimum have full rank."""
        if self.solver is None:
            return bool(((self.costs.numerators != 0) | (self.lower == self.upper)).all())
        matrix = self.solver.program.matrix
        reduced = self.costs - matrix.transposed @ duals
        free = np.flatnonzero((reduced.numerators == 0) & (self.lower < self.upper))
        rows = np.flatnonzero(duals.numerators)
        if len(rows) < len(free):
            return False
        return (
            sparse_null_vector(list(matrix.submatrix(rows, free)), len(free), self.deadline) is None
        )

    def _push_away(self, found: Optimum) -> Decided:
        """Reward any move away from the optimum, so slightly that only other optima gain.

        If the optimum survives, the weights of that program, with the reward taken back, force
        all of its active constraints.
        """
        face, costs = Face(self.checks, found.point), self.costs
        if direction := face.direction(self.deadline):  # only a singular basis ends inside a face
            return Decided(found.point, found.value, found.weights, face.segment(direction).end)
        normal, normal_weights = face.normal()
        sizes = np.sort(np.abs(costs.numerators[costs.numerators != 0]))
        reward = Fraction(int(sizes[len(sizes) // 2]) if len(sizes) else 1, costs.denominator << 10)
        while True:
            self.set_costs(costs - normal * reward)
            rival = self.optimum()
            if isinstance(rival, Refutation):
                raise ArithmeticError("a change of costs cannot make a program infeasible")
            if rival.value == self.costs @ found.point:
                weights = rival.weights + Vector(normal_weights) * reward
                return Decided(found.point, found.value, weights, None)
            loss = costs @ rival.point - found.value
            if not loss:
                return Decided(found.point, found.value, found.weights, rival.point)
            even = loss / (normal @ (rival.point - found.point))  # the reward at which they tie
            reward /= 16 << int(reward / even).bit_length()
