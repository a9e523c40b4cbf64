"""Iterative refinement: magnify what is wrong with a basis until floating point can see it.

The program is shifted to the basis's exact point and given its exact reduced costs, which changes
no optimum, and both are scaled so that the worst fault has size 1.
"""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from exactpoly.exact.integers import Floats, Indices, Integers, Mask, magnitude
from exactpoly.exact.sparse import SparseMatrix
from exactpoly.exact.vectors import Vector, vector, zeros
from exactpoly.lp import costs
from exactpoly.lp.basis import AT_LOWER, BASIC, Basis, Hint
from exactpoly.lp.highs import FloatProgram, row_units
from exactpoly.lp.program import Bounds

_LARGEST_COST = 1e7  # beside faults of size 1, a larger cost only harms HiGHS's accuracy
_SCALING_SWEEPS = 200


def refined_hint(basis: Basis) -> Hint | None:
    matrix, bounds, width = basis.program.matrix, basis.bounds, basis.width
    # Rows become columns, since only those can have costs. Each variable gets a unit that suits it.
    column_units = _column_units(matrix)
    matrix = replace(matrix, values=matrix.values * column_units[matrix.columns])
    units = row_units(matrix)
    sizes = Vector(np.concatenate([column_units, units]))
    inverse_sizes = vector(1 / size for size in sizes)
    lower = _scaled(bounds.lower - basis.values, inverse_sizes)
    upper = _scaled(bounds.upper - basis.values, inverse_sizes)
    worst = max(_largest(lower, basis.violations < 0), _largest(upper, basis.violations > 0)) or 1
    zoom = 1 / Fraction(worst)
    magnified = FloatProgram(Bounds(lower * zoom, upper * zoom, bounds.has_lower, bounds.has_upper))
    slacks = np.arange(matrix.height)
    equations = SparseMatrix.from_entries(
        np.concatenate([matrix.rows, slacks]),
        np.concatenate([matrix.columns, width + slacks]),
        np.concatenate([matrix.values, -units]),
        (matrix.height, width + matrix.height),
    )
    magnified.add_rows(equations, Bounds.between(zeros(matrix.height), zeros(matrix.height)))
    reduced = _scaled(costs.approximate(basis.reduced_costs), sizes)
    steepest = _largest(reduced, basis.descents != 0) or _largest(reduced, basis.statuses != BASIC)
    reduced *= 1 / Fraction(steepest or 1)
    magnified.set_float_costs(reduced.floats().clip(-_LARGEST_COST, _LARGEST_COST))
    magnified.set_basis(np.concatenate([basis.statuses, np.full(matrix.height, AT_LOWER)]))
    magnified.run(basis.deadline)
    if (hint := magnified.hint()) is None:
        return None
    # An equation's own slack stands for the column that we gave its row.
    count = len(basis.statuses)
    statuses = hint.statuses[:count].copy()
    statuses[width:][hint.statuses[count:] == BASIC] = BASIC
    culprit = hint.culprit
    if culprit is not None and culprit >= count:
        culprit -= matrix.height
    return Hint(statuses, culprit=culprit)


def _column_units(matrix: SparseMatrix) -> Integers:
    """Powers of two that even out the sizes within rows, by least squares on the exponents."""
    exponents = np.array([value.bit_length() for value in matrix.values.tolist()], dtype=float)
    shifts = np.zeros(matrix.width)
    for _ in range(_SCALING_SWEEPS if magnitude(matrix.values) > 2**20 else 0):
        levels = _means(matrix.rows, exponents + shifts[matrix.columns], matrix.height)
        shifts = _means(matrix.columns, levels[matrix.rows] - exponents, matrix.width)
    return np.array([1 << round(shift) for shift in shifts - shifts.min(initial=0)], dtype=object)


def _means(groups: Indices, values: Floats, count: int) -> Floats:
    sums: Floats = np.bincount(groups, values, count).astype(float)
    return sums / np.maximum(np.bincount(groups, minlength=count), 1)


def _scaled(values: Vector, factors: Vector) -> Vector:
    products = values.numerators.astype(object) * factors.numerators
    return Vector(products, values.denominator * factors.denominator)


def _largest(values: Vector, where: Mask) -> Fraction:
    return Fraction(magnitude(values.numerators[where]), values.denominator)
