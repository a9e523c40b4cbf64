"""Is an optimum the only one? Either answer comes with evidence."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import cast

import numpy as np

from exactpoly.exact.elimination import has_full_column_rank
from exactpoly.exact.vectors import Vector
from exactpoly.lp import costs
from exactpoly.lp.basis import AT_LOWER, AT_UPPER, BASIC, Basis, Hint
from exactpoly.lp.outcomes import Optimal, Unbounded
from exactpoly.lp.program import LinearProgram
from exactpoly.lp.simplex import pivot_to_the_end
from exactpoly.lp.solver import Solver
from exactpoly.running import NEVER, Deadline


@dataclass(frozen=True)
class Tie:
    point: Vector  # another optimum


@dataclass(frozen=True)
class Unique:
    """Optimal duals whose nonzero entries and reduced costs, with the equations, pin the point."""

    duals: Vector


def second_optimum(
    program: LinearProgram, optimum: Optimal, deadline: Deadline = NEVER
) -> Tie | Unique:
    """For a program with rational costs, in which every variable has a bound.

    Only nonbasic variables of reduced cost 0 can move without loss, so push them all off their
    bounds at once. If they stay, the duals of that attempt make the original ones strict.
    """
    basis, width = Basis(program, Hint(optimum.statuses), deadline), program.matrix.width
    reduced = costs.approximate(optimum.reduced_costs).joined(costs.approximate(optimum.duals))
    values = optimum.point.joined(program.matrix @ optimum.point)
    below, above = basis.bounds.room(values)
    pinned = reduced.signs() != 0
    loose = (basis.statuses != BASIC) & ~pinned & ((below > 0) | (above > 0))
    strict = reduced
    if loose.any():
        push = Vector(loose * ((basis.statuses == AT_UPPER) * 1 - (basis.statuses == AT_LOWER)))
        places = np.flatnonzero(pinned)
        bounds = basis.bounds.fixed(places, values[places])
        face = replace(
            program,
            costs=program.column_costs(push),
            column_bounds=bounds[:width],
            row_bounds=bounds[width:],
        )
        solver = Solver(face, deadline=deadline)
        solver.floats.set_basis(basis.statuses)
        moved = solver.solve()
        if isinstance(moved, Unbounded):
            return Tie(moved.point + moved.ray * (1 + (moved.point + moved.ray == optimum.point)))
        if not isinstance(moved, Optimal):
            raise ValueError("the given point is not an optimum of this program")
        if moved.point != optimum.point:
            return Tie(moved.point)
        change = (
            costs.approximate(moved.reduced_costs).joined(costs.approximate(moved.duals)) - push
        )
        strict = reduced + change * _harmless_step(reduced, change)
    if not has_full_column_rank(basis.kernel):
        # A singular basis can pass every other test, but it pins nothing down.
        regular = cast(Optimal, pivot_to_the_end(basis.repaired()))
        if regular.point != optimum.point:
            return Tie(regular.point)
        return second_optimum(program, regular, deadline)
    return Unique(strict[width:])


def _harmless_step(reduced: Vector, change: Vector) -> Fraction:
    """A power of two so small that adding that much of `change` flips no sign."""
    opposed = np.flatnonzero(reduced.signs() * change.signs() < 0)
    needed = (-b / a for a, b in zip(reduced[opposed], change[opposed], strict=True))
    return Fraction(1, 1 << int(max(needed, default=0)).bit_length())
