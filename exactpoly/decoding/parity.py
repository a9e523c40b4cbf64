"""Odd-set inequalities, found in time linear in the degree.

A check forbids the patterns of the wrong parity. A point of the unit cube satisfies the check when
its l1 distance to each of them is at least 1, so only the nearest pattern can matter.
"""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from exactpoly.exact.integers import Array, Floats, Indices, Integers, Mask, holding, magnitude
from exactpoly.exact.vectors import Vector
from exactpoly.models.codes import Code


@dataclass(frozen=True)
class Inequality:
    """The sum over the bits `plus`, less the sum over `minus`, is at most `bound`.

    `check` is the check that it comes from, and None for a side of the unit cube.
    """

    check: int | None
    plus: tuple[int, ...]
    minus: tuple[int, ...]
    bound: int

    def left_side(self, point: Vector) -> Fraction:
        signed = [point[bit] for bit in self.plus] + [-point[bit] for bit in self.minus]
        return sum(signed, Fraction(0))

    def __str__(self) -> str:
        terms = [f"+ x{bit}" for bit in self.plus] + [f"- x{bit}" for bit in self.minus]
        return f"{' '.join(terms).removeprefix('+ ')} <= {self.bound}"


@dataclass(frozen=True)
class OddSets:
    """For each check, the forbidden pattern nearest to a point."""

    ones: Mask  # the patterns, edge by edge
    slacks: Array  # by check: the distance less 1, scaled like the point; negative if violated

    @property
    def signs(self) -> Indices:
        """The gradient of each distance, edge by edge."""
        return np.where(self.ones, -1, 1)


class ParityChecks:
    """A code's checks with their parities: `syndrome`, or all even."""

    def __init__(self, code: Code, syndrome: Indices | None = None) -> None:
        self.code = code
        self.bits, self.starts = code.edge_bits, code.edge_starts
        self.degrees = np.diff(self.starts)
        self.owners = np.repeat(np.arange(len(self.degrees)), self.degrees)  # each edge's check
        self.syndrome = np.zeros_like(self.degrees) if syndrome is None else syndrome
        self.widest = int(self.degrees.max(initial=1))
        self._filled = np.flatnonzero(self.degrees)

    def per_check(self, operation: np.ufunc, values: Array) -> Array:
        """Edge values reduced over each check; 0 for an empty check."""
        reduced = np.zeros(len(self.degrees), dtype=values.dtype)
        reduced[self._filled] = operation.reduceat(values, self.starts[self._filled])
        return reduced

    def per_bit(self, values: Integers) -> Integers:
        """Edge values summed over each bit."""
        values = holding(values, magnitude(values) * len(self.degrees))
        sums = np.zeros(self.code.n, dtype=values.dtype)
        np.add.at(sums, self.bits, values)
        return sums

    def nearest(self, point: Vector | Floats) -> OddSets:
        """Exact for a Vector. The point must lie in the unit cube."""
        values, one = point, 1
        if isinstance(values, Vector):
            one = values.denominator
            values = holding(values.numerators, 2 * one * self.widest)
        ones = (2 * values > one)[self.bits]
        errors = np.minimum(values, one - values)[self.bits]  # of rounding each bit
        slacks = self.per_check(np.add, errors) - one
        # Where rounding satisfies the check, the least certain bit is rounded the other way.
        allowed = self.per_check(np.bitwise_xor, ones) == self.syndrome
        worst = self.per_check(np.maximum, errors)
        slacks[allowed] += one - 2 * worst[allowed]
        candidates = np.flatnonzero(allowed[self.owners] & (errors == worst[self.owners]))
        ones[candidates[np.diff(self.owners[candidates], prepend=-1) > 0]] ^= True
        slacks[allowed & (self.degrees == 0)] = one  # an empty even check forbids nothing
        return OddSets(ones, slacks)

    def inequality(self, sets: OddSets, check: int) -> Inequality:
        edges = slice(self.starts[check], self.starts[check + 1])
        bits, ones = self.bits[edges], sets.ones[edges]
        plus = tuple(bits[ones].tolist())
        return Inequality(int(check), plus, tuple(bits[~ones].tolist()), len(plus) - 1)

    def rows(self, entries: Indices, checks: Mask, bits: Mask) -> list[dict[int, int]]:
        """Edge entries as sparse rows of the chosen checks, with the chosen bits renumbered."""
        edges = np.flatnonzero(checks[self.owners] & bits[self.bits])
        columns = (np.cumsum(bits) - 1)[self.bits[edges]]
        rows: dict[int, dict[int, int]] = {check: {} for check in np.flatnonzero(checks).tolist()}
        for check, column, entry in np.array(
            [self.owners[edges], columns, entries[edges]]
        ).T.tolist():
            rows[check][column] = entry
        return list(rows.values())


def spread(values: Vector, bits: Mask) -> Vector:
    """The vector with these values on the chosen bits, and 0 on the others."""
    numerators = np.zeros(len(bits), dtype=values.numerators.dtype)
    numerators[bits] = values.numerators
    return Vector(numerators, values.denominator)
