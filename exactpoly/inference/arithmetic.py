"""The number systems in which tables of weights are multiplied and summed.

Each instance serves one computation, and remembers the scale that it took out of the tables.
"""

import math
from abc import ABC, abstractmethod
from functools import reduce
from typing import Any

import numpy as np
from flint import arb, fmpq, fmpz

from exactpoly.exact.integers import Array
from exactpoly.models.factors import Factor


class Arithmetic(ABC):
    one: Array

    @abstractmethod
    def table(self, factor: Factor) -> Array:
        """The factor's flat table of weights."""

    def times(self, left: Array, right: Array) -> Array:
        return np.multiply(left, right)

    def sum(self, table: Array, axis: int) -> Array:
        """The axis stays, with length 1."""
        return np.asarray(table.sum(axis, keepdims=True))

    def over(self, table: Array, divisor: Array) -> Array:
        """The quotient by something that was multiplied in before; 0 where that is 0."""
        return np.divide(table, np.where(divisor == 0, self.one, divisor))

    def message(self, table: Array) -> Array:
        """The table at a convenient scale."""
        return table

    @abstractmethod
    def value(self, entry: Any) -> Any:
        """What an entry stands for: an fmpq or an arb. The scale is right after the upward pass."""


class Integers(Arithmetic):
    """Exact: each table of rational weights is scaled to integers."""

    def __init__(self) -> None:
        self.one, self.scale = np.array([fmpz(1)], dtype=object), fmpz(1)

    def table(self, factor: Factor) -> Array:
        weights = factor.weights or ()
        common = math.lcm(*{weight.denominator for weight in weights})
        self.scale *= common
        return np.array([fmpz(w.numerator * (common // w.denominator)) for w in weights], object)

    def value(self, entry: fmpz) -> fmpq:
        return fmpq(entry, self.scale)


class Balls(Arithmetic):
    """Arb's balls, at its working precision. A weight of 0 stays exactly 0."""

    def __init__(self) -> None:
        self.one = np.array([arb(1)], dtype=object)

    def table(self, factor: Factor) -> Array:
        return np.array(factor.ball_weights(), dtype=object)

    def value(self, entry: arb) -> arb:
        return entry


class Doubles(Arithmetic):
    """Floats with a proved error. The caller must make numpy raise on underflow.

    Nothing is subtracted, and a division only cancels the very float that was multiplied in. So
    each result is the true sum of products with every term off by at most `roundings` factors
    (1 + d) or their inverses, where |d| <= 2^-53.
    """

    def __init__(self) -> None:
        self.one, self.shift, self.roundings = np.ones(1), 0, 0

    def _split(self, factor: Factor) -> tuple[Array, Array]:
        """Mantissas, and exponents of which the largest is 0. Balls need 64 good bits or more."""
        self.roundings += 2
        exact = [tuple(map(int, weight.mid().man_exp())) for weight in factor.ball_weights()]
        pairs = [(man / (1 << man.bit_length()), exp + man.bit_length()) for man, exp in exact]
        top = max((exponent for mantissa, exponent in pairs if mantissa), default=0)
        self.shift += top
        exponents = [exponent - top if mantissa else 0 for mantissa, exponent in pairs]
        if min(exponents) < -(2**30):
            raise FloatingPointError
        return np.array([mantissa for mantissa, _ in pairs]), np.array(exponents)

    def table(self, factor: Factor) -> Array:
        mantissas, exponents = self._split(factor)
        if exponents.min() < -1000:
            raise FloatingPointError
        return np.asarray(np.ldexp(mantissas, exponents))

    def times(self, left: Array, right: Array) -> Array:
        self.roundings += 1
        return super().times(left, right)

    def sum(self, table: Array, axis: int) -> Array:
        self.roundings += table.shape[axis] - 1
        if table.shape[axis] > 8:
            return super().sum(table, axis)
        slices = np.split(table, table.shape[axis], axis)  # quicker than numpy's own on short axes
        return reduce(np.add, slices)

    def over(self, table: Array, divisor: Array) -> Array:
        self.roundings += 1
        return super().over(table, divisor)

    def message(self, table: Array) -> Array:
        exponent = math.frexp(table.max())[1]
        if exponent < -1000:
            raise FloatingPointError
        self.shift += exponent
        return table * math.ldexp(1, -exponent)

    def value(self, entry: Any) -> arb:
        # (1 - 2^-53)^-k <= 1 + k 2^-52 for every count k that can arise.
        blur = arb(1, math.ldexp(self.roundings, -52))
        return arb(float(entry.real)) * blur * arb(2) ** (self.shift + int(entry.imag))


class WideDoubles(Doubles):
    """Floats that cannot underflow: the entry m + ei stands for m 2^e. Several times slower."""

    def __init__(self) -> None:
        super().__init__()
        self.one = np.ones(1, dtype=complex)

    def table(self, factor: Factor) -> Array:
        return _packed(*self._split(factor))

    def times(self, left: Array, right: Array) -> Array:
        self.roundings += 1
        return _packed(left.real * right.real, left.imag + right.imag)

    def sum(self, table: Array, axis: int) -> Array:
        # Raising tiny terms to 2^-900 of the largest errs by less than one more rounding.
        self.roundings += table.shape[axis]
        top = np.where(table.real > 0, table.imag, -(2.0**60)).max(axis, keepdims=True)
        aligned = np.ldexp(table.real, (table.imag - top).clip(-900, 0).astype(np.int32))
        return _packed(aligned.sum(axis, keepdims=True), top)

    def over(self, table: Array, divisor: Array) -> Array:
        self.roundings += 1
        mantissas = table.real / np.where(divisor.real > 0, divisor.real, 1)
        return _packed(mantissas, table.imag - divisor.imag)

    def message(self, table: Array) -> Array:
        return table


def _packed(mantissas: Array, exponents: Array) -> Array:
    mantissas, more = np.frexp(mantissas)
    total = np.where(mantissas > 0, exponents + more, 0)
    if np.abs(total).max() > 2**50:  # beyond this, exponents would be rounded too
        raise FloatingPointError
    return np.asarray(mantissas + 1j * total)
