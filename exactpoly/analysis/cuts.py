"""Inequalities with coefficients of 1 and -1, and the lower bounds that their multiples prove."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, Self

import numpy as np

from exactpoly.decoding.parity import OddSets, ParityChecks
from exactpoly.exact.integers import Indices, Mask, integers
from exactpoly.exact.vectors import Vector
from exactpoly.results import Fields


class Cut(NamedTuple):
    """The sum over the bits `plus`, less the sum over `minus`, is at most `bound`.

    It is an odd-set inequality of the sum of `checks`. If those are None, it is an assumption.
    """

    checks: tuple[int, ...] | None
    plus: tuple[int, ...]
    minus: tuple[int, ...]
    bound: int

    @classmethod
    def excluding(cls, word: Mask) -> Self:
        """What every other word of zeros and ones satisfies."""
        ones, others = (tuple(np.flatnonzero(side).tolist()) for side in (word, ~word))
        return cls(None, ones, others, len(ones) - 1)


def cuts_of(checks: ParityChecks, sets: OddSets, chosen: Mask) -> list[Cut]:
    """The inequalities of the chosen checks."""
    found, ones, starts = [], sets.ones.tolist(), checks.starts
    for check in np.flatnonzero(chosen).tolist():
        sides: tuple[list[int], list[int]] = [], []
        for edge, bit in enumerate(checks.code.checks[check], int(starts[check])):
            sides[ones[edge]].append(bit)
        found.append(Cut((check,), tuple(sides[1]), tuple(sides[0]), len(sides[1]) - 1))
    return found


@dataclass(frozen=True)
class Combination:
    """Positive multiples of cuts."""

    cuts: tuple[Cut, ...]
    multipliers: Vector

    @classmethod
    def of(cls, cuts: list[Cut], multipliers: Vector) -> Self:
        used = np.flatnonzero(multipliers.numerators > 0)
        return cls(tuple(cuts[row] for row in used.tolist()), multipliers[used])

    def reduced(self, costs: Vector) -> tuple[Vector, Fraction]:
        """An r and a k with ``costs @ x >= r @ x + k`` wherever the cuts hold."""
        sums, constant = [0] * len(costs), 0
        for cut, multiple in zip(self.cuts, self.multipliers.numerators.tolist(), strict=True):
            constant -= multiple * cut.bound
            for bit in cut.plus:
                sums[bit] += multiple
            for bit in cut.minus:
                sums[bit] -= multiple
        one = self.multipliers.denominator
        return costs + Vector(integers(sums), one), Fraction(constant, one)

    def bound(self, costs: Vector, lower: Indices, upper: Indices) -> Fraction:
        """At most the cost of any point of the box that satisfies the cuts."""
        reduced, constant = self.reduced(costs)
        return constant + reduced @ Vector(np.where(reduced.numerators < 0, upper, lower))


class CutTable:
    """Numbers the cuts of a certificate, so that each is written once."""

    def __init__(self) -> None:
        self._numbers: dict[Cut, int] = {}

    def proof(self, combination: Combination, given: Cut | None = None) -> Fields:
        """The checker knows the `given` cut, which is written as null."""
        known = self._numbers
        numbers = [
            None if c == given else known.setdefault(c, len(known)) for c in combination.cuts
        ]
        return {"cuts": numbers, "multipliers": combination.multipliers}

    def as_data(self) -> Iterable[object]:
        return [(cut.checks, cut.plus) for cut in self._numbers]
