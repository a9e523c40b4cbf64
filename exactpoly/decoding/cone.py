"""The fundamental cone: nonnegative points where no bit outweighs the rest of a check."""

from fractions import Fraction

import numpy as np

from exactpoly.decoding.parity import ParityChecks, spread
from exactpoly.exact.integers import Integers, holding, magnitude
from exactpoly.exact.peeling import sparse_null_vector
from exactpoly.exact.vectors import Vector
from exactpoly.running import NEVER, Deadline


def in_cone(checks: ParityChecks, point: Vector) -> bool:
    return bool((point.numerators >= 0).all() and (_margins(checks, point) >= 0).all())


def splitting_direction(
    checks: ParityChecks, point: Vector, deadline: Deadline = NEVER
) -> Vector | None:
    """For a nonzero point of the cone: a step, not along the point, that can be taken both ways.

    There is none exactly when the point spans an extreme ray.
    """
    heavy = np.flatnonzero((_margins(checks, point) == 0) & (point.numerators > 0)[checks.bits])
    # Two bits that are tight in one check are its whole support, and give the same equation.
    owners, first = np.unique(checks.owners[heavy], return_index=True)
    signs = np.ones_like(checks.bits)
    signs[heavy[first]] = -1
    moving = point.numerators > 0
    moving[moving.argmax()] = False  # holding one bit still rules out the ray itself
    rows = checks.rows(signs, np.isin(np.arange(len(checks.degrees)), owners), moving)
    found = sparse_null_vector(rows, int(moving.sum()), deadline)
    if found is None:
        return None
    # An inequality that is not tight has a slack of at least one over the denominator.
    scale = point.denominator * checks.widest * magnitude(found.numerators)
    return spread(found, moving) * Fraction(1, scale)


def _margins(checks: ParityChecks, point: Vector) -> Integers:
    """For each edge, by how much the rest of its check outweighs its bit."""
    values = holding(point.numerators, 2 * magnitude(point.numerators) * checks.widest)[checks.bits]
    margins: Integers = checks.per_check(np.add, values)[checks.owners] - 2 * values
    return margins
