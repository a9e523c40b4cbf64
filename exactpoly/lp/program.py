"""Linear programs: minimise costs . x, with bounds on each x and on each row of matrix @ x."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from exactpoly.exact.integers import Indices, Integers, Mask, integers
from exactpoly.exact.logsums import LogSum
from exactpoly.exact.rationals import RationalLike
from exactpoly.exact.sparse import SparseMatrix
from exactpoly.exact.vectors import Vector, vector, zeros

Costs = Vector | tuple[LogSum, ...]
Bound = RationalLike | float | None  # None or an infinity: no bound


@dataclass(frozen=True, eq=False)
class Bounds:
    """Intervals. Where a side is absent, its number is 0."""

    lower: Vector
    upper: Vector
    has_lower: Mask
    has_upper: Mask

    @classmethod
    def between(cls, lower: Vector | Integers | None, upper: Vector | Integers | None) -> Self:
        """Intervals that all have the same sides."""
        count = max(len(side) for side in (lower, upper) if side is not None)
        sides = [zeros(count) if side is None else vector(side) for side in (lower, upper)]
        masks = [np.full(count, side is not None) for side in (lower, upper)]
        return cls(sides[0], sides[1], masks[0], masks[1])

    @classmethod
    def unit(cls, count: int) -> Self:
        return cls.between(zeros(count), integers(np.ones(count, dtype=np.int64)))

    @classmethod
    def of(cls, intervals: Iterable[Sequence[Bound]]) -> Self:
        pairs = [(lower, upper) for lower, upper in intervals]
        lower, has_lower = _side([pair[0] for pair in pairs], -math.inf)
        upper, has_upper = _side([pair[1] for pair in pairs], math.inf)
        return cls(lower, upper, has_lower, has_upper)

    def __len__(self) -> int:
        return len(self.lower)

    def __getitem__(self, places: Indices | slice) -> "Bounds":
        return Bounds(
            self.lower[places], self.upper[places], self.has_lower[places], self.has_upper[places]
        )

    def joined(self, other: "Bounds") -> "Bounds":
        return Bounds(
            self.lower.joined(other.lower),
            self.upper.joined(other.upper),
            np.concatenate([self.has_lower, other.has_lower]),
            np.concatenate([self.has_upper, other.has_upper]),
        )

    def fixed(self, places: Indices, values: Vector) -> "Bounds":
        """These intervals, with those at `places` shrunk to `values`."""
        chosen = np.zeros(len(self), dtype=bool)
        chosen[places] = True
        lower, upper = (side.replaced(places, values) for side in (self.lower, self.upper))
        return Bounds(lower, upper, self.has_lower | chosen, self.has_upper | chosen)

    def sides(self, at_lower: Mask, at_upper: Mask) -> Vector:
        """The lower or upper bounds where the masks say, and 0 elsewhere."""
        lower = Vector(self.lower.numerators * at_lower, self.lower.denominator)
        return lower + Vector(self.upper.numerators * at_upper, self.upper.denominator)

    def room(self, values: Vector) -> tuple[Indices, Indices]:
        """The signs of the distances down to the lower and up to the upper bounds."""
        below = np.where(self.has_lower, (values - self.lower).signs(), 1)
        return below, np.where(self.has_upper, (self.upper - values).signs(), 1)


def _side(bounds: list[Bound], absent: float) -> tuple[Vector, Mask]:
    present = [not (b is None or (isinstance(b, float) and b == absent)) for b in bounds]
    numbers = np.array(
        [b if there else 0 for b, there in zip(bounds, present, strict=True)], object
    )
    return vector(numbers), np.array(present, dtype=bool)


@dataclass(frozen=True, eq=False)
class LinearProgram:
    """The engine's form of a program. No interval may have its lower side above its upper one.

    The engine calls the columns and then the rows together the *variables*.
    """

    costs: Costs
    matrix: SparseMatrix
    row_bounds: Bounds
    column_bounds: Bounds

    @cached_property
    def variable_bounds(self) -> Bounds:
        return self.column_bounds.joined(self.row_bounds)

    def column_costs(self, variable_costs: Vector) -> Vector:
        """Costs on all variables, moved onto the columns."""
        width = self.matrix.width
        return variable_costs[:width] + self.matrix.transposed @ variable_costs[width:]
