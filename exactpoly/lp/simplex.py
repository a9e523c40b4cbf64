"""The exact primal simplex method: the last resort, which always ends.

While bounds are violated it minimises the sum of the violations, and then the cost.
"""

import numpy as np

from exactpoly.exact.systems import SingularError
from exactpoly.exact.vectors import Vector
from exactpoly.lp import costs
from exactpoly.lp.basis import AT_LOWER, AT_UPPER, BASIC, Basis, Hint
from exactpoly.lp.outcomes import Infeasible, Outcome, Unbounded

_PATIENCE = 20  # pivots without progress before Bland's rule, which cannot cycle, takes over


def pivot_to_the_end(basis: Basis) -> Outcome:
    stalled = 0
    while True:
        basis.deadline.check()
        try:
            if optimum := basis.optimal():
                return optimum
            following = _pivot(basis, bland=stalled >= _PATIENCE)
            if not isinstance(following, Basis):
                return following
            stalled = stalled + 1 if following.values == basis.values else 0
            basis = following
        except SingularError:
            basis = basis.repaired()


def _pivot(basis: Basis, *, bland: bool) -> Basis | Infeasible | Unbounded:
    feasible = not basis.violations.any()
    reduced = basis.reduced_costs if feasible else basis.violation_costs(basis.violations)
    directions = basis.improving(reduced)
    if not directions.any() and (proof := basis.infeasible(basis.violations)):
        return proof
    steepness = directions != 0 if bland else -costs.approximate(reduced).numerators * directions
    entering = int(np.argmax(steepness))
    blocking = _first_blocking(basis, basis.edge(entering, directions[entering]))
    if blocking is None:
        if endless := basis.unbounded(entering):
            return endless
        raise SingularError  # on a regular basis, a falling violation meets its bound
    statuses = basis.statuses.copy()
    statuses[entering] = BASIC
    statuses[blocking[0]] = blocking[1]
    return Basis(basis.program, Hint(statuses), basis.deadline)


def _first_blocking(basis: Basis, edge: Vector) -> tuple[int, int] | None:
    """The variable that first meets a bound (the lowest-numbered, for Bland), and which bound."""
    bounds, signs, violations = basis.bounds, edge.signs(), basis.violations
    inside = violations == 0
    to_lower = (signs < 0) & inside & bounds.has_lower | (signs > 0) & (violations < 0)
    to_upper = (signs > 0) & inside & bounds.has_upper | (signs < 0) & (violations > 0)
    candidates = np.flatnonzero(to_lower | to_upper)
    if not len(candidates):
        return None
    gaps = (bounds.sides(to_lower, to_upper) - basis.values)[candidates]
    steps = [gap / rate for gap, rate in zip(gaps, edge[candidates], strict=True)]
    first = int(candidates[steps.index(min(steps))])
    return first, AT_LOWER if to_lower[first] else AT_UPPER
