"""An LP over odd-set inequalities that stops as soon as its value reaches a goal.

Any positive multipliers give a bound, so rounded floating-point duals prove most goals. The basis
is solved exactly only where they fall short.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import chain, compress
from typing import TypeVar

import numpy as np

from exactpoly.analysis.cuts import Combination, Cut, cuts_of
from exactpoly.decoding.parity import ParityChecks
from exactpoly.decoding.program import FLOAT_ROUNDS
from exactpoly.exact.integers import Floats, Indices, Mask, magnitude
from exactpoly.exact.sparse import SparseMatrix
from exactpoly.exact.vectors import Vector, zeros
from exactpoly.lp.highs import DEVEX, VISIBLE, FloatProgram
from exactpoly.lp.outcomes import Infeasible, Optimal
from exactpoly.lp.program import Bounds, LinearProgram
from exactpoly.lp.solver import solve_from
from exactpoly.models.codes import Code
from exactpoly.running import Deadline

_OVERSHOOT = 1e-3  # of the largest cost: room for rounding the duals
_DUAL_BITS = 24
_NARROW, _FEW_EDGES = 8, 10_000  # up to this, listing the whole cone is quicker than rounds of cuts

T = TypeVar("T")


def batches(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    """Tasks for workers, each of which shares one program."""
    return (items[start : start + size] for start in range(0, len(items), size))


class CuttingProgram:
    """Minimise ``costs @ x`` within a box, over the checks' polytope or cone and added cuts."""

    def __init__(self, checks: ParityChecks, deadline: Deadline, *, cone: bool = False) -> None:
        self.checks, self.deadline, self.cone, n = checks, deadline, cone, checks.code.n
        self.cuts: list[Cut] = []
        self.floats = FloatProgram(Bounds.unit(n))
        self.floats.set_pricing(DEVEX)
        self.lower, self.upper = np.zeros(n, dtype=np.int64), np.ones(n, dtype=np.int64)
        self.set_costs(Vector(self.upper))
        if cone and checks.widest <= _NARROW and len(checks.bits) <= _FEW_EDGES:
            self.add(_cone(checks.code))
        self._kept = len(self.cuts)

    def set_costs(self, costs: Vector) -> None:
        self.costs = costs
        self._scale = Fraction(magnitude(costs.numerators) or 1, costs.denominator)
        self.floats.set_float_costs((costs * (1 / self._scale)).floats())

    def set_box(self, lower: Indices, upper: Indices) -> None:
        self.lower, self.upper = lower, upper
        self.floats.set_bounds(Bounds.between(lower, upper))

    def add(self, cuts: Sequence[Cut]) -> None:
        self.floats.add_rows(*self._rows(cuts))
        self.cuts += cuts

    def remove(self, rows: Mask) -> None:
        self.floats.delete_rows(np.flatnonzero(rows))
        self.cuts = list(compress(self.cuts, ~rows))

    def restart(self) -> None:
        """Forget the added cuts: those for another place in the graph are mostly a burden."""
        self.remove(np.arange(len(self.cuts)) >= self._kept)
        self.floats.highs.clearSolver()

    def slack(self) -> Mask:
        """The cuts that the last proposal satisfies with room to spare."""
        values = np.array(self.floats.highs.getSolution().row_value)
        return values > np.array([0.01 - cut.bound for cut in self.cuts])

    def propose(self, goal: Fraction | None = None) -> Floats | None:
        """A floating-point optimum; None if none seems to lie visibly below the goal."""
        highs, point = self.floats.highs, None
        target = math.inf if goal is None else float(goal / self._scale)
        highs.setOptionValue("objective_bound", target + _OVERSHOOT)
        for _ in range(FLOAT_ROUNDS):
            if (
                not self.floats.run(self.deadline)
                or highs.getObjectiveValue() > target + _OVERSHOOT
            ):
                return None
            if not (cuts := self._violated(point := self.floats.point(), VISIBLE)):
                break
            self.add(cuts)
        return point if highs.getObjectiveValue() < target - VISIBLE else None

    def rounded(self) -> Combination:
        """The duals of the last proposal, as short rationals."""
        duals = np.nan_to_num(self.floats.highs.getSolution().row_dual).clip(0, 2**30)
        steps = np.rint(np.ldexp(duals[: len(self.cuts)], _DUAL_BITS)).astype(np.int64)
        return Combination.of(self.cuts, Vector(steps, 2**_DUAL_BITS) * self._scale)

    def bound(self, proof: Combination) -> Fraction:
        return proof.bound(self.costs, self.lower, self.upper)

    def solve(self, goal: Fraction) -> tuple[Combination, Vector | None]:
        """The exact optimum and its proof; if nothing is feasible, a proof that passes the goal."""
        while True:
            self.propose()
            box = Bounds.between(self.lower, self.upper)
            program, hint = (
                LinearProgram(self.costs, *self._rows(self.cuts), box),
                self.floats.hint(),
            )
            match solve_from(program, hint and replace(hint, duals=None), self.deadline):
                case Infeasible(duals=duals):
                    absurd = Combination.of(self.cuts, duals)
                    excess = absurd.bound(zeros(len(box)), self.lower, self.upper)
                    missing = max(goal - self.bound(Combination((), zeros(0))), Fraction(0))
                    return Combination.of(self.cuts, duals * (missing // excess + 1)), None
                case Optimal(point=point, duals=Vector() as duals):
                    if not (cuts := self._violated(point, 0)):
                        return Combination.of(self.cuts, duals), point
                    self.add(cuts)
                case _:
                    raise ArithmeticError("a program on a box cannot be unbounded")

    def reach(self, goal: Fraction) -> Combination | None:
        """A proof that the value is at least the goal, unless it is less or seems to be."""
        if self.propose(goal) is not None:
            return None
        if self.bound(proof := self.rounded()) >= goal:
            return proof
        return proof if self.bound(proof := self.solve(goal)[0]) >= goal else None

    def _violated(self, point: Vector | Floats, tolerance: float) -> list[Cut]:
        # Where the entries add up to at most 1, the polytope is the cone.
        if isinstance(point, Vector):
            point = point * Fraction(1, max(sum(point), 1)) if self.cone else point
        else:
            size = max(point.sum(), 1) if self.cone else 1
            point, tolerance = (point / size).clip(0, 1), tolerance / size
        sets = self.checks.nearest(point)
        return cuts_of(self.checks, sets, sets.slacks < -tolerance)

    def _rows(self, cuts: Sequence[Cut]) -> tuple[SparseMatrix, Bounds]:
        sides = [side for cut in cuts for side in (cut.plus, cut.minus)]
        lengths = np.array([0, *map(len, sides)])
        columns = np.fromiter(chain.from_iterable(sides), np.int64)
        signs = np.repeat(np.tile([-1, 1], len(cuts)), lengths[1:])
        matrix = SparseMatrix(lengths.cumsum()[::2], columns, signs, self.checks.code.n)
        return matrix, Bounds.between(np.array([-cut.bound for cut in cuts], np.int64), None)


def _cone(code: Code) -> list[Cut]:
    return [
        Cut((check,), (bit,), bits[:place] + bits[place + 1 :], 0)
        for check, bits in enumerate(code.checks)
        for place, bit in enumerate(bits)
    ]
