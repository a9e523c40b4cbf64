"""The local LP of one model, which can be solved again with fewer states or more rows."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial, reduce
from typing import cast

import numpy as np

from exactpoly.exact.integers import Floats, Mask, dot, segment_sums
from exactpoly.exact.logsums import Energy, LogSum
from exactpoly.exact.sparse import SparseMatrix
from exactpoly.exact.vectors import Vector, zeros
from exactpoly.lp.basis import Basis, Hint
from exactpoly.lp.highs import DANTZIG
from exactpoly.lp.outcomes import Infeasible, Optimal
from exactpoly.lp.program import Bounds, Costs, LinearProgram
from exactpoly.lp.simplex import pivot_to_the_end
from exactpoly.lp.solver import Solver, solve_from
from exactpoly.models.graphs import FactorGraph
from exactpoly.relaxations.energies import Energies, added, applied
from exactpoly.relaxations.flows import flow_hint
from exactpoly.relaxations.layout import Layout
from exactpoly.relaxations.logduals import optimal_costs
from exactpoly.relaxations.rows import (
    Embedding,
    ParityCuts,
    Rows,
    differences,
    fixed_rows,
    product,
)
from exactpoly.running import NEVER, Deadline

_SPARSE_FROM = 200  # columns; below, log sums cost less than importing scipy
_FLOAT_CUT_ROUNDS = 200


@dataclass(frozen=True, eq=False)
class Dual:
    """Multipliers of the first rows of a program, computed on demand.

    They prove a bound on `energies`; if that is None, that no point has finite energy.
    """

    program: "LocalProgram"
    compute: Callable[[], Costs]
    energies: Callable[[], Costs] | None

    @classmethod
    def trivial(cls, program: "LocalProgram") -> "Dual":
        """No messages at all, which bound the energy by the sum of the factors' minima."""
        return cls(program, partial(zeros, 0), partial(zeros, program.layout.coordinates))

    @cached_property
    def multipliers(self) -> Costs:
        return self.compute()

    @property
    def messages(self) -> Costs:
        """The reparameterisation, slot by slot, that proves at least as much."""
        rows, known = self.program.rows, self.multipliers
        padded = _padded(known, len(rows.right))
        forces = applied(rows.matrix.transposed, padded)
        if self.energies:
            forces = added(forces, self.energies(), -1)
        tables = applied(self.program.differences, forces)
        return (
            added(tables, applied(rows.slots.transposed, padded))
            if len(rows.slots.values)
            else tables
        )


def _padded(costs: Costs, length: int) -> Costs:
    if isinstance(costs, Vector):
        return costs.joined(zeros(length - len(costs)))
    return costs + (LogSum(),) * (length - len(costs))


@dataclass(frozen=True, eq=False)
class Solution:
    value: Energy
    point: Vector | None  # all coordinates of a vertex; None if the value is infinite
    dual: Dual


class LocalProgram:
    def __init__(self, graph: FactorGraph, deadline: Deadline = NEVER) -> None:
        self.graph, self.deadline = graph, deadline
        self.layout = layout = Layout(graph)
        self.energies, self.embedding = Energies(layout), Embedding(layout)
        self.rows = reduce(Rows.stacked, fixed_rows(layout, self.energies.forbidden))
        self._cuts = ParityCuts(layout) if layout.of_kind("parity") else None
        self.possible = np.ones(layout.nodes, dtype=bool)  # by the factors on one variable
        self._hopeless = False
        for group in layout.of_kind("table"):
            if len(group.shape) < 2:
                forbidden = self.energies.forbidden[layout.entries(group)]
                if group.shape:
                    self.possible[layout.nodes_of(group)[forbidden]] = False
                else:
                    self._hopeless = bool(forbidden.any())
        self._hopeless |= not segment_sums(self.possible * 1, layout.node_starts).all()

    @cached_property
    def differences(self) -> SparseMatrix:
        return differences(self.layout)

    @cached_property
    def linear(self) -> LinearProgram:
        """The program before any change, with logarithmic costs rounded."""
        costs = self.embedding.matrix.transposed @ self.energies.rounded(44)
        return LinearProgram(costs, *self._on_columns(self.rows), self._bounds(self.possible))

    @cached_property
    def solver(self) -> Solver:
        solver = Solver(self.linear, deadline=self.deadline)
        # On these sparse programs of 0s and 1s, the simplest pricing is the quickest.
        solver.floats.set_pricing(DANTZIG)
        return solver

    def _on_columns(self, rows: Rows) -> tuple[SparseMatrix, Bounds]:
        right = rows.right - rows.matrix.apply(self.embedding.offset)
        always = np.ones(len(right), dtype=bool)
        bounds = Bounds(Vector(right), Vector(right * rows.equal), always, rows.equal)
        return product(rows.matrix, self.embedding.matrix), bounds

    def _bounds(self, states: Mask) -> Bounds:
        allowed = ~self.energies.forbidden
        allowed[: len(states)] = states
        own, zeros = self.embedding.own, self.embedding.zeros
        forced = np.zeros(len(allowed), dtype=np.int64)
        forced[zeros + 1] = ~states[zeros]
        return Bounds.between(Vector(forced[own]), Vector(allowed[own].astype(np.int64)))

    def restrict(self, states: Mask) -> None:
        """Allow just these node coordinates: some of `possible`, at least one per variable."""
        self.solver.set_bounds(self._bounds(states))

    def add(self, rows: Rows) -> None:
        self.solver.add_rows(*self._on_columns(rows))
        self.rows = self.rows.stacked(rows)

    def propose(self) -> Floats | None:
        """The node coordinates of a floating-point optimum."""
        nodes, own, zeros = None, self.embedding.own, self.embedding.zeros
        for _ in range(_FLOAT_CUT_ROUNDS):
            if (columns := self.solver.propose()) is None:
                return None
            point = np.zeros(self.layout.coordinates)
            point[own] = columns.clip(0, 1)
            point[zeros] = 1 - point[zeros + 1]
            nodes = point[: self.layout.nodes]
            if not self._cuts or not (rows := self._cuts(nodes)):
                break
            self.add(rows)
        return nodes

    def solve(self, *, regular: bool = False) -> Solution:
        """With `regular`, the basis is also proved regular, and thus the point a vertex."""
        if self._hopeless:
            return Solution(math.inf, None, Dual(self, partial(zeros, 0), None))
        while True:
            if self._cuts:
                self.propose()
            solution = self._solve_once(regular)
            if solution.point is None or not self._cuts or not (rows := self._cuts(solution.point)):
                return solution
            self.add(rows)

    def _hinted(self) -> tuple[LinearProgram, Hint | None]:
        unchanged = "solver" not in vars(self)
        if unchanged and (hint := flow_hint(self.layout, self.linear, self.deadline)):
            return self.linear, hint
        self.solver.floats.run(self.deadline)
        return self.solver.program, self.solver.floats.hint()

    def _solve_once(self, regular: bool) -> Solution:
        program, hint = self._hinted()
        if self.energies.logarithmic:
            if not regular and (solution := self._confirmed(program, hint)):
                return solution
            costs = applied(self.embedding.matrix.transposed, self.energies.exact)
            program = replace(program, costs=costs)
        outcome = solve_from(program, hint, self.deadline)
        if regular and isinstance(outcome, Optimal):
            outcome = pivot_to_the_end(
                Basis(program, Hint(outcome.statuses), self.deadline).repaired()
            )
        if isinstance(outcome, Optimal):
            return self._solution(outcome.point, lambda: outcome.duals)
        return Solution(math.inf, None, Dual(self, lambda: cast(Infeasible, outcome).duals, None))

    def _solution(self, columns: Vector, duals: Callable[[], Costs]) -> Solution:
        point, energies = self.embedding(columns), self.energies
        return Solution(energies @ point, point, Dual(self, duals, lambda: energies.exact))

    def _confirmed(self, program: LinearProgram, hint: Hint | None) -> Solution | None:
        """The quick way for logarithmic costs, which nearly always succeeds."""
        if not hint or hint.culprit is not None or program.matrix.width < _SPARSE_FROM:
            return None
        basis, embedding = Basis(program, hint, self.deadline), self.embedding.matrix
        if not (reduced := optimal_costs(basis, self.energies, embedding)):
            # A near tie may have misled the floats; the rounded costs have 44 bits.
            if not isinstance(outcome := solve_from(program, hint, self.deadline), Optimal):
                return None
            basis = Basis(program, Hint(outcome.statuses), self.deadline)
            if not (reduced := optimal_costs(basis, self.energies, embedding)):
                return None
        rows = range(basis.width, len(basis.statuses))
        return self._solution(basis.values[: basis.width], lambda: tuple(map(reduced.exact, rows)))

    @cached_property
    def _coarse(self) -> tuple[Vector, Vector, Fraction]:
        """Short lower bounds on the energies, and the costs and constant that they give."""
        floors = self.energies.rounded(32)
        return (
            floors,
            self.embedding.matrix.transposed @ floors,
            floors @ Vector(self.embedding.offset),
        )

    def may_reach(self, target: Energy) -> bool:
        """Whether the last proposal seems to leave no room for an assignment below `target`."""
        goal = target - self._coarse[2] - (self.energies.unit or 0) * Fraction(999, 1000)
        lower = goal.bounds(64)[0] if isinstance(goal, LogSum) else goal
        value = self.solver.floats.highs.getObjectiveValue() * self._cost_unit
        return bool(value + 1e-7 * (abs(value) + self._cost_unit) >= lower)

    def rounded_bound(self) -> tuple[Fraction, Dual]:
        """A proved lower bound from the duals of the last proposal, rounded to short rationals."""
        (floors, costs, constant), program = self._coarse, self.solver.program
        rows, columns = program.row_bounds, program.column_bounds
        # HiGHS may have seen scaled costs; its duals are then in the same units.
        floats = np.nan_to_num(self.solver.floats.highs.getSolution().row_dual) * self._cost_unit
        shift = 34 - math.frexp(np.abs(floats).max(initial=0) or 1)[1]
        steps = np.rint(np.ldexp(floats, shift)).astype(np.int64)
        duals = Vector(np.where(rows.has_upper, steps, steps.clip(0))) * Fraction(2) ** -shift
        reduced = costs - program.matrix.transposed @ duals
        corner = np.where(
            reduced.numerators > 0, columns.lower.numerators, columns.upper.numerators
        )
        bound = (
            constant
            + duals @ rows.lower
            + Fraction(dot(reduced.numerators, corner), reduced.denominator)
        )
        return bound, Dual(self, lambda: duals, lambda: floors)

    @cached_property
    def _cost_unit(self) -> float:
        seen = np.abs(self.solver.floats.highs.getLp().col_cost_).max(initial=0)
        return float(np.abs(self._coarse[1].floats()).max() / seen) if seen else 1.0
