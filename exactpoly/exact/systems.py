"""Exact solutions of sparse square systems, mostly at the price of floating-point ones.

A float factorisation gains some 40 bits a step on an integer residual, until the digits reveal the
rational solution, which is then substituted. Ill-conditioned systems go to exact elimination.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property

import numpy as np

from exactpoly.exact.elimination import Elimination
from exactpoly.exact.integers import Floats, Integers, integers, magnitude, plus, ratios, times
from exactpoly.exact.rationals import to_fmpq
from exactpoly.exact.sparse import SparseMatrix
from exactpoly.exact.vectors import Vector, vector
from exactpoly.running import NEVER, Deadline

_DENSE_UP_TO = 160  # below this, numpy's inverse costs less than scipy's set-up
_BITS_A_STEP = 40
_SMALL_DENOMINATORS = math.lcm(*range(1, 17))

FloatSolver = Callable[[Floats, bool], Floats]


class SingularError(ArithmeticError):
    """The matrix has no inverse."""


class SquareSystem:
    def __init__(self, matrix: SparseMatrix, deadline: Deadline = NEVER) -> None:
        self._matrix, self._deadline = matrix, deadline
        self._eliminations: dict[bool, Elimination] = {}

    def solve(
        self, right: Vector, *, transposed: bool = False, guess: Floats | None = None
    ) -> Vector:
        """An exact solution. Finding one does not prove that the matrix is regular."""
        if not right.numerators.any():
            return right
        matrix = self._matrix.transposed if transposed else self._matrix
        found = None if guess is None else _snapped(matrix, right, guess)
        if found is None and self._float_solver:
            found = self._refined(matrix, right, self._float_solver, transposed)
        if found is None:
            found = vector(self.elimination(transposed).solve([to_fmpq(q) for q in right]))
        return found

    def elimination(self, transposed: bool) -> Elimination:
        if transposed not in self._eliminations:
            matrix = self._matrix.transposed if transposed else self._matrix
            self._eliminations[transposed] = Elimination(matrix, deadline=self._deadline)
        if len(self._eliminations[transposed].pivots) < self._matrix.width:
            raise SingularError
        return self._eliminations[transposed]

    @cached_property
    def _float_solver(self) -> FloatSolver | None:
        matrix, size = self._matrix, self._matrix.width
        if magnitude(matrix.values) > 2**300:
            return None
        values = matrix.values.astype(float)
        try:
            if size <= _DENSE_UP_TO:
                dense = np.zeros((size, size))
                dense[matrix.rows, matrix.columns] = values
                inverse = np.linalg.inv(dense)
                return lambda right, transposed: right @ inverse if transposed else inverse @ right
            from scipy.sparse import csc_array
            from scipy.sparse.linalg import splu

            # Our rows are scipy's columns, so this factorises the transpose.
            factors = splu(csc_array((values, matrix.columns.copy(), matrix.starts), (size, size)))
            return lambda right, transposed: factors.solve(right, "N" if transposed else "T")
        except (np.linalg.LinAlgError, RuntimeError):
            return None

    def _refined(
        self, matrix: SparseMatrix, right: Vector, solver: FloatSolver, transposed: bool
    ) -> Vector | None:
        # Invariant: matrix @ digits + residual == right.numerators * scale.
        residual, digits, scale = right.numerators, np.zeros(len(right), dtype=np.int64), 1
        hadamard_bits = matrix.width * (magnitude(matrix.values) * matrix.width).bit_length()
        next_attempt = 2**30
        while scale.bit_length() < 4 * hadamard_bits + 200:
            self._deadline.check()
            size = magnitude(residual)
            with np.errstate(all="ignore"):
                step = solver(ratios(residual, 1 << size.bit_length()), transposed)
            largest = float(np.abs(step).max())
            if not 0 < largest < math.inf:
                return None
            exponent = math.frexp(largest)[1]
            shift = _BITS_A_STEP - exponent - size.bit_length()
            if scale >= next_attempt:
                next_attempt = scale << scale.bit_length() // 2
                error = 2 << max(_BITS_A_STEP - shift, 0)
                found = _reconstructed(digits, scale, error)
                if found is not None and matrix @ found == Vector(right.numerators):
                    return found * Fraction(1, right.denominator)
            rounded = np.rint(np.ldexp(step, _BITS_A_STEP - exponent)).astype(np.int64)
            gain, rounded = 1 << max(shift, 0), times(rounded, 1 << max(-shift, 0))
            residual = integers(plus(times(residual, gain), -matrix.apply(rounded)))
            digits, scale = plus(times(digits, gain), rounded), scale * gain
            if not residual.any():
                return Vector(digits, scale * right.denominator)
            if 16 * magnitude(residual) > size * gain:
                return None
        return None


def _snapped(matrix: SparseMatrix, right: Vector, guess: Floats) -> Vector | None:
    """The guess as the exact solution, if that has small denominators, as it mostly has."""
    largest = float(np.abs(guess).max())
    if right.denominator > 2**40 or not largest * right.denominator < 2**45:
        return None
    multiple = _SMALL_DENOMINATORS if largest * right.denominator < 2**25 else 2
    denominator = right.denominator * multiple
    found = Vector(np.rint(guess * denominator).astype(np.int64), denominator)
    return found if matrix @ found == right else None


def _reconstructed(digits: Integers, scale: int, error: int) -> Vector | None:
    """A vector of small denominator within about ``error / scale`` of ``digits / scale``."""
    denominator, suspect = 1, 0
    while 4 * error * denominator < scale:
        # One entry is tried alone first, since a pass over all of them is slow.
        miss = (int(digits[suspect]) * denominator + scale // 2) % scale - scale // 2
        if abs(miss) <= error * denominator:
            scaled = digits.astype(object) * denominator
            nearest = (scaled + scale // 2) >> scale.bit_length() - 1  # the scale is a power of 2
            misses = scaled - nearest * scale
            suspect = int(np.abs(misses).argmax())
            if abs(miss := misses[suspect]) <= error * denominator:
                return Vector(nearest, denominator)
        missing = _denominator(miss, scale, math.isqrt(scale // (2 * error * denominator)))
        if missing == 1:
            break
        denominator *= missing
    return None


def _denominator(top: int, bottom: int, limit: int) -> int:
    """Of the last convergent of ``top / bottom`` that has one within the limit."""
    earlier, latest = 0, 1
    top %= bottom
    while top and (following := earlier + bottom // top * latest) <= limit:
        earlier, latest, top, bottom = latest, following, bottom % top, top
    return latest
