"""Rational vectors, stored as integers over one denominator."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any, TypeVar, overload

import numpy as np
from flint import fmpq
from numpy.typing import ArrayLike

from exactpoly.errors import InputError
from exactpoly.exact.integers import (
    Floats,
    Indices,
    Integers,
    dot,
    holding,
    integers,
    magnitude,
    plus,
    ratios,
    signs,
    times,
)
from exactpoly.exact.rationals import RationalLike, in_order, rational

T = TypeVar("T")
VectorLike = Iterable[RationalLike] | Integers

_SIGN_TEXTS = np.array(["0", "1", "-1"], dtype=object)


class Vector(Sequence[Fraction]):
    """An immutable sequence of Fractions, equal to any list or tuple of the same numbers.

    >>> vector(["2/3", 1]) == (Fraction(2, 3), 1)
    True
    """

    __slots__ = ("denominator", "numerators")

    def __init__(self, numerators: Integers, denominator: int = 1) -> None:
        if not isinstance(numerators, np.ndarray) or numerators.dtype.kind not in "biuO":
            raise InputError("make a Vector with exactpoly.vector or exactpoly.from_floats")
        common = abs(denominator)
        if common > 1:
            common = math.gcd(common, int(np.gcd.reduce(numerators, initial=0)))
        if denominator < 0:
            common = -common
        if common != 1:
            numerators = holding(numerators, max(magnitude(numerators), abs(common))) // common
        self.numerators: Integers = integers(numerators).copy()
        self.numerators.setflags(write=False)
        self.denominator: int = denominator // common

    def __len__(self) -> int:
        return len(self.numerators)

    @overload
    def __getitem__(self, index: int) -> Fraction: ...
    @overload
    def __getitem__(self, index: slice | Indices) -> "Vector": ...
    def __getitem__(self, index: int | slice | Indices) -> "Fraction | Vector":
        picked = self.numerators[index]
        if isinstance(picked, np.ndarray):
            return Vector(picked, self.denominator)
        return Fraction(int(picked), self.denominator)

    def __iter__(self) -> Iterator[Fraction]:
        return iter(self._map(Fraction))

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Vector):
            same = self.denominator == other.denominator
            return same and np.array_equal(self.numerators, other.numerators)
        return list(self) == list(other) if isinstance(other, list | tuple) else NotImplemented

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __str__(self) -> str:
        return f"({', '.join(self.texts())})"

    def __repr__(self) -> str:
        return f"Vector{self}"

    def __neg__(self) -> "Vector":
        return Vector(-self.numerators, self.denominator)

    def __add__(self, other: VectorLike) -> "Vector":
        other = self._matched(other)
        common = math.lcm(self.denominator, other.denominator)
        return Vector(plus(self.over(common), other.over(common)), common)

    __radd__ = __add__

    def __sub__(self, other: VectorLike) -> "Vector":
        return self + -vector(other)

    def __rsub__(self, other: VectorLike) -> "Vector":
        return -self + other

    def __mul__(self, factor: RationalLike) -> "Vector":
        factor = factor if type(factor) is int else rational(factor)
        scaled = times(self.numerators, factor.numerator)
        return Vector(scaled, self.denominator * factor.denominator)

    __rmul__ = __mul__

    def __truediv__(self, divisor: RationalLike) -> "Vector":
        return self * (1 / rational(divisor))

    def __matmul__(self, other: VectorLike) -> Fraction:
        other = self._matched(other)
        total = dot(self.numerators, other.numerators)
        return Fraction(total, self.denominator * other.denominator)

    __rmatmul__ = __matmul__

    @property
    def integral(self) -> bool:
        return self.denominator == 1

    def over(self, denominator: int) -> Integers:
        """The numerators over a multiple of the vector's own denominator."""
        factor = denominator // self.denominator
        return self.numerators.copy() if factor == 1 else times(self.numerators, factor)

    def primitive(self) -> "Vector":
        """The positive multiple whose entries are coprime integers."""
        return Vector(self.numerators, abs(int(np.gcd.reduce(self.numerators, initial=0))) or 1)

    def signs(self) -> Indices:
        return signs(self.numerators)

    def floats(self) -> Floats:
        return ratios(self.numerators, self.denominator)

    def joined(self, other: "Vector") -> "Vector":
        common = math.lcm(self.denominator, other.denominator)
        return Vector(np.concatenate([self.over(common), other.over(common)]), common)

    def replaced(self, places: Indices, values: "Vector") -> "Vector":
        sources = np.arange(len(self))
        sources[places] = np.arange(len(self), len(self) + len(values))
        return self.joined(values)[sources]

    def texts(self) -> list[str]:
        if self.integral and magnitude(self.numerators) < 2:  # codewords, by the million
            return list(_SIGN_TEXTS[self.numerators].tolist())
        if self.numerators.dtype == object or self.denominator >= 2**62:
            return self._map(lambda top, bottom: str(fmpq(top, bottom)))  # of any length
        return self._map(_short_text)

    def _matched(self, values: VectorLike) -> "Vector":
        other = vector(values)
        if len(self) != len(other):
            raise InputError(f"the vectors have {len(self)} and {len(other)} entries")
        return other

    def _map(self, build: Callable[[int, int], T]) -> list[T]:
        """Vertices repeat a few values many times, so build each value once."""
        tops = self.numerators.tolist()
        built = {top: build(top, self.denominator) for top in set(tops)}
        return [built[top] for top in tops]


def _short_text(top: int, bottom: int) -> str:
    common = math.gcd(top, bottom)
    return f"{top // common}" if common == bottom else f"{top // common}/{bottom // common}"


def vector(values: VectorLike) -> Vector:
    """A Vector from integers, Fractions, Decimals, strings, or flint or sympy rationals."""
    if isinstance(values, Vector):
        return values
    if isinstance(values, np.ndarray) and values.ndim == 1 and values.dtype.kind in "biu":
        return Vector(integers(values))
    entries = [value if type(value) is int else rational(value) for value in in_order(values)]
    common = math.lcm(*{entry.denominator for entry in entries})
    return Vector(integers(e.numerator * (common // e.denominator) for e in entries), common)


def zeros(length: int) -> Vector:
    return Vector(np.zeros(length, dtype=np.int64))


def from_floats(values: ArrayLike, *, digits: int | None = None) -> Any:
    """Floats as rationals: their exact binary values, or rounded to `digits` decimal places.

    A float gives a Fraction, a row gives a Vector, and a matrix gives a list of Vectors.
    Infinities stay as they are, in a list.

    >>> from_floats([0.1, 2 / 3], digits=3)
    Vector(1/10, 667/1000)
    """
    array = values if isinstance(values, np.ndarray) else np.array(values, dtype=object)
    if array.ndim == 0:
        return from_floats(array[None], digits=digits)[0]
    if array.ndim > 1:
        return [from_floats(row, digits=digits) for row in np.asarray(array)]
    floats = array.dtype.kind == "f" or all(isinstance(x, float) for x in array.tolist())
    if floats and digits is not None and 0 <= digits <= 15:
        array = array.astype(float)
        if np.abs(array).max(initial=0) < 2**40 / 10**digits:
            scaled = array * 10**digits
            # The product errs by under 2^-13, so away from a half it rounds as the true one does.
            nearest = np.rint(scaled).astype(np.int64)
            for index in np.flatnonzero(np.abs(scaled - nearest) > 0.499):
                nearest[index] = round(Fraction(array[index]) * 10**digits)
            return Vector(nearest, 10**digits)
    entries = [_from_float(value, digits) for value in array.tolist()]
    finite = [entry for entry in entries if isinstance(entry, Fraction)]
    return vector(finite) if len(finite) == len(entries) else entries


def _from_float(value: object, digits: int | None) -> Fraction | float:
    """A number that is exact already never passes through a float."""
    if isinstance(value, float | np.floating):
        if math.isnan(value):
            raise InputError("NaN is not a number")
        if math.isinf(value):
            return float(value)
        value = Fraction(*value.as_integer_ratio())
    return rational(value) if digits is None else round(rational(value), digits)
