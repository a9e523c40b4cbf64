"""Where a point lies in the fundamental polytope.

A check that holds a fractional bit is tight on at most two odd sets, and two agree on the
fractional bits up to sign. So the nearest odd sets and the cube's sides give the whole active rank.
"""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from exactpoly.decoding.parity import Inequality, ParityChecks, spread
from exactpoly.exact.integers import Indices, Mask, holding, segment_sums
from exactpoly.exact.peeling import sparse_null_vector
from exactpoly.exact.vectors import Vector
from exactpoly.running import NEVER, Deadline


@dataclass(frozen=True)
class Segment:
    """Two points of the polytope, of which ``share * start + (1 - share) * end`` is the point."""

    start: Vector
    end: Vector
    share: Fraction


def violated_inequality(checks: ParityChecks, point: Vector) -> Inequality | None:
    """A side of the cube that the point is beyond, or else the most violated odd-set inequality."""
    low, high = int(point.numerators.argmin()), int(point.numerators.argmax())
    if point[low] < 0:
        return Inequality(None, (), (low,), 0)
    if point[high] > 1:
        return Inequality(None, (high,), (), 1)
    sets = checks.nearest(point)
    return checks.inequality(sets, int(sets.slacks.argmin())) if (sets.slacks < 0).any() else None


class Face:
    """The smallest face of the polytope that holds a given point of it."""

    def __init__(self, checks: ParityChecks, point: Vector) -> None:
        self.checks, self.point = checks, point
        self.sets = checks.nearest(point)
        tops = holding(point.numerators, point.denominator)
        self.zeros: Mask = tops == 0
        self.fractional: Mask = ~self.zeros & (tops != point.denominator)
        touched = checks.per_check(np.logical_or, self.fractional[checks.bits])
        self.tight: Mask = (self.sets.slacks == 0) & touched

    def active(self) -> tuple[Inequality, ...]:
        """The tight odd-set inequalities that hold a fractional bit, one per check."""
        tight = np.flatnonzero(self.tight).tolist()
        return tuple(self.checks.inequality(self.sets, check) for check in tight)

    def normal(self) -> tuple[Vector, Indices]:
        """LLRs that this face alone minimises, and the edge weights that prove it.

        They sum the inward normals of the active inequalities, the cube's sides included.
        """
        weights = self.sets.signs * self.tight[self.checks.owners]
        sides = np.where(self.zeros, 1, -1) * ~self.fractional
        return Vector(self.checks.per_bit(weights) + sides), weights

    def direction(self, deadline: Deadline = NEVER) -> Vector | None:
        """A direction within the face; None at a vertex."""
        rows = self.checks.rows(self.sets.signs, self.tight, self.fractional)
        found = sparse_null_vector(rows, int(self.fractional.sum()), deadline)
        return None if found is None else spread(found, self.fractional)

    def segment(self, direction: Vector) -> Segment:
        """The longest segment through the point along a direction of its face."""
        back, forth = self._reach(-direction), self._reach(direction)
        start, end = self.point - direction * back, self.point + direction * forth
        return Segment(start, end, forth / (back + forth))

    def _reach(self, direction: Vector) -> Fraction:
        """Go to the side of the cube, then fall back to each inequality that was crossed."""
        checks, steps = self.checks, direction.numerators
        moves = set(zip(self.point.numerators.tolist(), steps.tolist(), strict=True))
        one = self.point.denominator
        reach = min(Fraction(one * (step > 0) - top, one * step) for top, step in moves if step)
        while True:
            probe = self.point + direction * reach
            sets = checks.nearest(probe)
            crossed = sets.slacks < 0
            if not crossed.any():
                return reach
            signed = steps[checks.bits] * sets.signs
            rates = segment_sums(signed, checks.starts)
            pairs = zip(sets.slacks[crossed].tolist(), rates[crossed].tolist(), strict=True)
            reach -= max(Fraction(slack, rate * probe.denominator) for slack, rate in set(pairs))
