"""The exact solver: check a proposed basis, else refine it, else pivot exactly."""

from dataclasses import replace

import numpy as np

from exactpoly.exact.integers import Floats, Indices
from exactpoly.exact.sparse import SparseMatrix
from exactpoly.exact.systems import SingularError
from exactpoly.lp.basis import AT_LOWER, BASIC, Basis, Hint
from exactpoly.lp.costs import approximate
from exactpoly.lp.highs import FloatProgram
from exactpoly.lp.outcomes import Outcome
from exactpoly.lp.program import Bounds, Costs, LinearProgram
from exactpoly.lp.refinement import refined_hint
from exactpoly.lp.simplex import pivot_to_the_end
from exactpoly.running import NEVER, Deadline

_REFINEMENTS = 40


class Solver:
    """A program that can be changed and solved again from a warm start.

    When the deadline passes, `propose` and `solve` raise TimeLimitError.
    """

    def __init__(
        self, program: LinearProgram, *, deadline: Deadline = NEVER, presolve: bool = False
    ) -> None:
        self.program, self.deadline = program, deadline
        self.floats = FloatProgram(program.column_bounds, presolve=presolve)
        self.floats.add_rows(program.matrix, program.row_bounds)
        self.set_costs(program.costs)

    def add_rows(self, matrix: SparseMatrix, bounds: Bounds) -> None:
        joined = self.program.row_bounds.joined(bounds)
        self.program = replace(
            self.program, matrix=self.program.matrix.stacked(matrix), row_bounds=joined
        )
        self.floats.add_rows(matrix, bounds)

    def delete_rows(self, rows: Indices) -> None:
        matrix = self.program.matrix
        kept = np.delete(np.arange(matrix.height), rows)
        matrix = matrix.submatrix(kept, np.arange(matrix.width))
        self.program = replace(
            self.program, matrix=matrix, row_bounds=self.program.row_bounds[kept]
        )
        self.floats.delete_rows(rows)

    def set_costs(self, costs: Costs) -> None:
        self.program = replace(self.program, costs=costs)
        self.floats.set_costs(approximate(costs))

    def set_bounds(self, column_bounds: Bounds) -> None:
        self.program = replace(self.program, column_bounds=column_bounds)
        self.floats.set_bounds(column_bounds)

    def propose(self) -> Floats | None:
        """A floating-point optimum, good for choosing cuts and branches and for nothing else."""
        return self.floats.point() if self.floats.run(self.deadline) else None

    def solve(self) -> Outcome:
        self.floats.run(self.deadline)
        return solve_from(self.program, self.floats.hint(), self.deadline)


def solve_from(
    program: LinearProgram,
    hint: Hint | None,
    deadline: Deadline = NEVER,
    *,
    refinements: int = _REFINEMENTS,
) -> Outcome:
    """The exact outcome, whatever the hint."""
    shape = [program.matrix.width, program.matrix.height]
    basis = Basis(program, hint or Hint(np.repeat([AT_LOWER, BASIC], shape)), deadline)
    seen: set[bytes] = set()
    while True:
        if len(basis.rows) != len(basis.columns):
            basis = basis.repaired()
        try:
            if outcome := _confirmed(basis):
                return outcome
            if len(seen) >= refinements or basis.statuses.tobytes() in seen:
                break
            seen.add(basis.statuses.tobytes())
            if (hint := refined_hint(basis)) is None:
                break
            basis = Basis(program, hint, deadline)
        except SingularError:
            basis = basis.repaired()
    return pivot_to_the_end(basis)


def _confirmed(basis: Basis) -> Outcome | None:
    culprit = basis.hint.culprit
    if culprit is None:
        return basis.optimal()
    alone = basis.violations * (np.arange(len(basis.violations)) == culprit)
    return basis.infeasible(alone) or basis.unbounded(culprit) or basis.optimal()
