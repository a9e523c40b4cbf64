"""Linear programs as users state them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, Self

import numpy as np

from exactpoly.errors import InputError
from exactpoly.exact.logsums import LogSum
from exactpoly.exact.rationals import RationalLike, in_order, rational
from exactpoly.exact.sparse import SparseMatrix
from exactpoly.exact.vectors import Vector, VectorLike, vector
from exactpoly.lp.program import Bounds, Costs, LinearProgram
from exactpoly.results import Fields

ConstraintLike = tuple[VectorLike | Mapping[int, RationalLike], str, RationalLike]
_RELATIONS = {"<=": "<=", ">=": ">=", "=": "=", "==": "="}


@dataclass(frozen=True)
class Constraint:
    columns: tuple[int, ...]
    coefficients: Vector
    relation: str
    right: Fraction

    @classmethod
    def of(cls, constraint: ConstraintLike, width: int) -> Self:
        if not isinstance(constraint, Sequence) or len(constraint) != 3:
            raise InputError("a constraint is (coefficients, relation, right side)")
        row, relation, right = constraint
        if relation not in _RELATIONS:
            raise InputError(f"a relation is <=, >= or =, not {relation!r}")
        if isinstance(row, Mapping):
            if not all(isinstance(j, int | np.integer) and 0 <= j < width for j in row):
                raise InputError(f"the variables are numbered from 0 to {width - 1}")
            columns, values = np.array(sorted(row), int), vector(row[j] for j in sorted(row))
        else:
            columns, values = np.arange(width), vector(row)
            if len(values) != width:
                raise InputError(f"a constraint has {len(values)} coefficients, not {width}")
        used = np.flatnonzero(values.signs())
        kept = tuple(columns[used].tolist())
        return cls(kept, values[used], _RELATIONS[relation], rational(right))


@dataclass(frozen=True)
class LPProblem:
    """Optimise ``constant + objective . x`` over free variables, subject to the constraints."""

    objective: Costs
    constraints: tuple[Constraint, ...]
    maximize: bool = False
    constant: Fraction = Fraction(0)

    @classmethod
    def of(
        cls,
        objective: VectorLike | Sequence[LogSum | RationalLike],
        constraints: Iterable[ConstraintLike],
        *,
        maximize: bool = False,
        nonnegative: bool = False,
        constant: RationalLike = 0,
    ) -> Self:
        """A constraint is ``(coefficients, "<=" or ">=" or "=", right side)``, dense or a dict.

        `nonnegative` appends the constraints ``x[j] >= 0``.
        """
        entries = [c if isinstance(c, LogSum) else rational(c) for c in in_order(objective)]
        rationals = [cost for cost in entries if isinstance(cost, Fraction)]
        width = len(entries)
        costs = vector(rationals) if len(rationals) == width else tuple(map(LogSum.of, entries))
        signs: list[ConstraintLike] = [({j: 1}, ">=", 0) for j in range(width * nonnegative)]
        rows = tuple(Constraint.of(row, width) for row in (*constraints, *signs))
        return cls(costs, rows, maximize, rational(constant))

    def program(self) -> LinearProgram:
        """The minimisation in which each constraint is multiplied by its common denominator."""
        rows, intervals, width = [], [], len(self.objective)
        for row in self.constraints:
            rows.append(dict(zip(row.columns, row.coefficients.numerators.tolist(), strict=True)))
            right = row.right * row.coefficients.denominator
            intervals.append([None if row.relation == side else right for side in ("<=", ">=")])
        costs = self.objective
        if self.maximize:
            costs = -costs if isinstance(costs, Vector) else tuple(-cost for cost in costs)
        free = Bounds.of([(None, None)] * width)
        return LinearProgram(costs, SparseMatrix.from_rows(rows, width), Bounds.of(intervals), free)

    @property
    def sense(self) -> Literal["maximize", "minimize"]:
        return "maximize" if self.maximize else "minimize"

    def as_data(self) -> Fields:
        return {
            "type": "lp",
            "sense": self.sense,
            "objective": [cost_data(cost) for cost in self.objective],
            "constant": self.constant,
            "constraints": [vars(constraint) for constraint in self.constraints],
        }


def cost_data(cost: Fraction | LogSum) -> object:
    return cost.as_data() if isinstance(cost, LogSum) else cost
