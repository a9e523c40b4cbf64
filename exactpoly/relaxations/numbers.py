"""Exact energies in the quickest form for message passing, which only adds and compares."""

import math
from decimal import Decimal
from fractions import Fraction
from functools import total_ordering
from typing import Any

import numpy as np
from flint import fmpq

from exactpoly.exact.integers import Integers, holding, integers, magnitude
from exactpoly.exact.logsums import Energy, LogSum
from exactpoly.relaxations.program import LocalProgram

_DENSE_UP_TO = 2**23  # logarithms times slots
_SAFE = 2**60


class Numbers:
    """Energies as multiples of 1 / `scale`: integers, `_Powers`, or else log sums."""

    def __init__(self, program: LocalProgram, refinement: int = 1) -> None:
        energies = program.energies
        self.logarithmic = energies.logarithmic
        self.scale = energies.rational.denominator * refinement
        # Unlike the float, this infinity can be added to an integer of any size.
        self.infinity: Any = math.inf if self.logarithmic else Decimal("Infinity")
        self.atoms: list[int] = energies.atoms.tolist()
        self._places = {atom: place for place, atom in enumerate(self.atoms)}
        self._dense = len(self.atoms) * program.layout.coordinates <= _DENSE_UP_TO
        self._dense &= self.scale < 2**500
        self.units = np.append(1 / self.scale, energies.logarithms[1:])
        self.errors = np.append(self.units[0], self.units[1:].clip(1)) * 2.0**-46 * len(self.atoms)

    def __call__(self, energy: Energy) -> Any:
        if isinstance(energy, float):
            return self.infinity
        if not self.logarithmic and isinstance(energy, Fraction):
            return int(energy * self.scale)
        exact = LogSum.of(energy)
        if not self._dense:
            return exact
        terms = {1: exact.constant * self.scale} | exact.terms
        values = integers(map(int, terms.values()))
        counts = np.zeros(len(self.atoms), dtype=values.dtype)
        counts[[self._places[atom] for atom in terms]] = values
        return _Powers(self, counts, magnitude(values))

    def energy(self, number: Any) -> Energy:
        if isinstance(number, _Powers):
            number = number.exact()
        if isinstance(number, LogSum):
            return number if number.terms else number.constant
        return math.inf if number == math.inf else Fraction(number, self.scale)


@total_ordering
class _Powers:
    """``counts[0] / scale`` plus ``counts[k] ln atoms[k]``, with no count beyond `most`.

    The only other operands are 0 and infinity.
    """

    __slots__ = ("counts", "most", "numbers")

    def __init__(self, numbers: Numbers, counts: Integers, most: int) -> None:
        if most > _SAFE:
            most = magnitude(counts)
            counts = holding(counts, 4 * most)
        self.numbers, self.counts, self.most = numbers, counts, most

    def exact(self) -> LogSum:
        used = (np.flatnonzero(self.counts[1:]) + 1).tolist()
        terms = {self.numbers.atoms[k]: fmpq(int(self.counts[k])) for k in used}
        return LogSum(fmpq(int(self.counts[0]), self.numbers.scale), terms)

    def __add__(self, other: Any) -> Any:
        if not isinstance(other, _Powers):
            return other or self
        return _Powers(self.numbers, self.counts + other.counts, self.most + other.most)

    __radd__ = __add__

    def __neg__(self) -> "_Powers":
        return _Powers(self.numbers, -self.counts, self.most)

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def _versus(self, other: Any) -> float:
        """A number with the sign of the difference."""
        if isinstance(other, float):
            return -other
        difference = self - other
        if difference.most < 2**500:
            counts = difference.counts.astype(float)
            middle, radius = counts @ self.numbers.units, np.abs(counts) @ self.numbers.errors
            if abs(middle) > radius or not radius:
                return float(middle)
        return float(difference.exact().sign())

    def __eq__(self, other: object) -> bool:
        return self._versus(other) == 0

    def __le__(self, other: Any) -> bool:
        return self._versus(other) <= 0
