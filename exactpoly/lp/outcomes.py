"""The three ways a linear program can end, each with its evidence."""

from dataclasses import dataclass
from fractions import Fraction

from exactpoly.exact.integers import Indices
from exactpoly.exact.logsums import LogSum
from exactpoly.exact.vectors import Vector
from exactpoly.lp.program import Costs


@dataclass(frozen=True, eq=False)
class Optimal:
    """A dual or reduced cost is positive only at a lower bound, negative only at an upper one."""

    value: Fraction | LogSum
    point: Vector
    duals: Costs
    reduced_costs: Costs  # costs - duals @ matrix
    statuses: Indices  # the basis


@dataclass(frozen=True)
class Infeasible:
    """Duals, signed as for `Optimal`, that bound the cost 0 from below by a positive number."""

    duals: Vector


@dataclass(frozen=True)
class Unbounded:
    point: Vector
    ray: Vector


Outcome = Optimal | Infeasible | Unbounded
