"""From the output of a floating-point decoder to the vertex that it stands for.

Rounding each entry to a nearby fraction fails once denominators outgrow the digits given. The
inequalities that are nearly tight survive any denominator, and they determine the vertex.
"""

from fractions import Fraction

import numpy as np

from exactpoly.decoding.geometry import Face, violated_inequality
from exactpoly.decoding.parity import OddSets, ParityChecks, spread
from exactpoly.exact.integers import Mask, magnitude
from exactpoly.exact.peeling import sparse_null_vector
from exactpoly.exact.vectors import Vector
from exactpoly.running import NEVER, Deadline

RADIUS = Fraction(1, 100)


def distance(left: Vector, right: Vector) -> Fraction:
    """The largest difference in any entry."""
    difference = left - right
    return Fraction(magnitude(difference.numerators), difference.denominator)


def nearby_vertex(checks: ParityChecks, point: Vector, deadline: Deadline = NEVER) -> Vector | None:
    """A vertex within `RADIUS` of the point, by trying ever wider meanings of "nearly tight"."""
    if min(point) < -RADIUS or max(point) > 1 + RADIUS:
        return None
    values = point.floats().clip(0, 1)
    sets = checks.nearest(values)
    tried = None
    for tolerance in 1.001 * float(RADIUS) / 2.0 ** np.arange(42, -1, -1):
        fractional = np.minimum(values, 1 - values) > tolerance
        touched = checks.per_check(np.logical_or, fractional[checks.bits])
        tight = touched & (np.abs(sets.slacks) <= tolerance * checks.degrees)
        guess = fractional.tobytes(), tight.tobytes()
        hopeless = (sets.slacks < -tolerance * checks.degrees).any()
        if guess == tried or hopeless or tight.sum() < fractional.sum():
            continue
        tried = guess
        found = _solve(checks, sets, tight, fractional, ~fractional & (values > 0.5), deadline)
        if (
            found is not None
            and distance(found, point) <= RADIUS
            and violated_inequality(checks, found) is None
            and Face(checks, found).direction(deadline) is None
        ):
            return found
    return None


def _solve(
    checks: ParityChecks,
    sets: OddSets,
    tight: Mask,
    fractional: Mask,
    ones: Mask,
    deadline: Deadline,
) -> Vector | None:
    """A point with these inequalities tight and these bits at 1. The last column is constant."""
    width = int(fractional.sum())
    constants = checks.per_check(np.add, sets.signs * ones[checks.bits] + sets.ones) - 1
    rows = checks.rows(sets.signs, tight, fractional)
    for row, constant in zip(rows, constants[tight].tolist(), strict=True):
        if constant:
            row[width] = constant
    found = sparse_null_vector(rows, width + 1, deadline)
    if found is None or not found[width]:
        return None
    return spread(found[:width] * (1 / found[width]), fractional) + Vector(ones.astype(np.int64))
