"""Cones as integer matrices. A polyhedron is a cone with one more coordinate, which comes first."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from flint import fmpq_mat, fmpz_mat

from exactpoly.exact.integers import (
    Indices,
    Integers,
    dot,
    holding,
    integers,
    magnitude,
    plus,
    times,
)
from exactpoly.exact.linalg import echelon_form, null_basis
from exactpoly.polytopes.sorting import distinct_rows


@dataclass(frozen=True, eq=False)
class Cone:
    """The nonnegative combinations of the rows of `rays`, plus any combination of `lines`.

    Read as constraints on the dual cone, the rays are inequalities and the lines are equations.
    """

    rays: Integers
    lines: Integers

    @property
    def width(self) -> int:
        return int(self.rays.shape[1])

    def normalized(self) -> "Cone":
        """Lines in echelon form, and primitive rays that vanish in its pivot columns."""
        cleared = self.cleared()
        return Cone(primitive(cleared.rays), cleared.lines)

    def cleared(self) -> "Cone":
        """Likewise, but all rays are scaled by one factor, so the map is linear."""
        lines, free, basis = echelon(self.lines)
        if not len(lines):
            return Cone(self.rays, lines)
        inner = product(self.rays, basis.T)
        rays = np.zeros(self.rays.shape, dtype=inner.dtype)
        rays[:, free] = inner
        return Cone(rays, lines)


@dataclass(frozen=True, eq=False)
class Pointed:
    """The dual of a cone as the ``z @ basis`` with ``rows @ z >= 0``, plus the span of `lines`.

    The rows are distinct and have full column rank. Multiples of the basis are in normal form.
    """

    rows: Integers
    basis: Integers
    lines: Integers

    @classmethod
    def dual_of(cls, cone: Cone) -> Self:
        lines, free, _ = echelon(echelon(distinct_rows(np.vstack([cone.rays, cone.lines])))[2])
        pivots = np.delete(np.eye(cone.width, dtype=np.int64), free, axis=0)
        basis = primitive(echelon(np.vstack([cone.lines, pivots]))[2])
        rows = primitive(product(cone.rays, basis.T))
        return cls(distinct_rows(rows[(rows != 0).any(axis=1)]), basis, lines)

    def lifted(self, rays: Integers) -> Integers:
        """Primitive rays in the coordinates of the cone."""
        return (
            rays if len(self.basis) == self.basis.shape[1] else primitive(product(rays, self.basis))
        )


def matrix(rows: Sequence[Sequence[int]] | Sequence[Integers], width: int) -> Integers:
    return integers(np.array(rows, dtype=object).reshape(len(rows), width))


def product(left: Integers, right: Integers) -> Integers:
    bound = max(magnitude(left), 1) * max(magnitude(right), 1) * len(right)
    if bound < 2**53:  # every partial sum is then a double, and BLAS is far quicker
        return np.asarray(left.astype(float) @ right.astype(float)).astype(np.int64)
    return integers(holding(left, bound) @ holding(right, bound))


def primitive(rows: Integers) -> Integers:
    """Each row divided by the greatest common divisor of its entries."""
    rows = rows.copy()
    unsure = np.flatnonzero(~(np.abs(rows) == 1).any(axis=1))
    divisors = np.gcd.reduce(rows[unsure], axis=1, initial=0)
    common = divisors > 1
    rows[unsure[common]] //= divisors[common, None]
    return integers(rows)


def reduced(rows: Integers) -> Integers:
    """The whole matrix divided by the greatest common divisor of its entries."""
    return primitive(rows.reshape(1, -1)).reshape(rows.shape)


def inverse(square: Integers) -> Integers:
    """A positive multiple of the inverse."""
    size = len(square)
    tops, _ = fmpq_mat(fmpz_mat(size, size, square.ravel().tolist())).inv().numer_denom()
    return integers(map(int, tops.entries())).reshape(size, size)


def dual_basis(rows: Integers) -> Integers:
    """Rows of the same span, whose products with these are a multiple of the identity."""
    return reduced(product(inverse(product(rows, rows.T)), rows))


def orthogonal_part(rows: Integers, lines: Integers) -> Integers:
    """A positive multiple of the rows' projections along independent lines."""
    if not len(lines):
        return rows
    dual = dual_basis(lines)
    along = product(product(rows, dual.T), lines)
    return reduced(plus(times(rows, dot(dual[0], lines[0])), -along))


def echelon(rows: Integers) -> tuple[Integers, Indices, Integers]:
    """The reduced echelon form, the columns without a pivot, and a basis of the kernel.

    Pivots are taken from the right, which spares the constant term. On the columns without a
    pivot, the basis is a positive multiple of the identity.
    """
    form, pivots = echelon_form(rows[:, ::-1])
    free = np.delete(np.arange(rows.shape[1])[::-1], pivots)[::-1]
    return primitive(form[::-1, ::-1]), free, null_basis(form, pivots)[::-1, ::-1]


def leading_positive(rows: Integers) -> Integers:
    """Each row or its negative, whichever has its first nonzero coordinate positive."""
    for_sign = np.roll(rows, -1, axis=1)
    leading = for_sign[np.arange(len(rows)), (for_sign != 0).argmax(axis=1)]
    return np.where((leading < 0)[:, None], -rows, rows)
