"""Cones as integer matrices. A polyhedron is a cone with one more coordinate, which comes first."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from flint import fmpz_mat

from exactpoly.exact.integers import Indices, Integers, holding, integers, magnitude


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

    def normalised(self) -> "Cone":
        """Lines in echelon form, and primitive rays that vanish in its pivot columns."""
        lines, free, basis = echelon(self.lines)
        if not len(lines):
            return Cone(primitive(self.rays), lines)
        reduced = product(self.rays, basis.T)
        rays = np.zeros(self.rays.shape, dtype=reduced.dtype)
        rays[:, free] = reduced
        return Cone(primitive(rays), lines)


def matrix(rows: Sequence[Sequence[int]] | Sequence[Integers], width: int) -> Integers:
    return integers(np.array(rows, dtype=object).reshape(len(rows), width))


def product(left: Integers, right: Integers) -> Integers:
    bound = max(magnitude(left), 1) * max(magnitude(right), 1) * len(right)
    if bound < 2**53:  # every partial sum is then a double, and BLAS is far quicker
        return np.asarray(left.astype(float) @ right.astype(float)).astype(np.int64)
    return integers(holding(left, bound) @ holding(right, bound))


def primitive(rows: Integers) -> Integers:
    """Each row divided by the greatest common divisor of its entries."""
    return integers(rows // np.maximum(np.gcd.reduce(rows, axis=1, initial=0), 1)[:, None])


def echelon(rows: Integers) -> tuple[Integers, Indices, Integers]:
    """The reduced echelon form, the columns without a pivot, and a basis of the kernel.

    Pivots are taken from the right, which spares the constant term. On the columns without a
    pivot, the basis is a positive multiple of the identity.
    """
    width = rows.shape[1]
    form, scale, rank = fmpz_mat(len(rows), width, rows[:, ::-1].ravel().tolist()).rref()
    sign = 1 if scale > 0 else -1
    reduced = matrix([[sign * int(x) for x in row] for row in form.tolist()[:rank]], width)
    pivots = width - 1 - (reduced != 0).argmax(axis=1)
    reduced = reduced[:, ::-1]
    free = np.delete(np.arange(width), pivots)
    basis = np.zeros((len(free), width), dtype=reduced.dtype)
    basis[np.arange(len(free)), free] = abs(int(scale))
    basis[:, pivots] = -reduced[:, free].T
    return primitive(reduced)[::-1], free, basis


def leading_positive(rows: Integers) -> Integers:
    """Each row or its negative, whichever has its first nonzero coordinate positive."""
    for_sign = np.roll(rows, -1, axis=1)
    leading = for_sign[np.arange(len(rows)), (for_sign != 0).argmax(axis=1)]
    return np.where((leading < 0)[:, None], -rows, rows)


def sorted_rows(rows: Integers) -> Integers:
    return rows[np.lexsort(rows.T[::-1])]


def sorted_points(rows: Integers) -> Integers:
    """Rows of a denominator and numerators, in the lexicographic order of their values."""
    if len(rows) < 2:
        return rows
    if magnitude(rows) < 2**25:  # distinct quotients then round to distinct doubles
        return rows[np.lexsort((rows[:, :0:-1] / rows[:, :1]).T)]
    keys = [[Fraction(top, row[0]) for top in row] for row in rows.tolist()]
    return rows[sorted(range(len(rows)), key=keys.__getitem__)]
