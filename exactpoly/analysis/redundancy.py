"""Redundant checks: sums of checks, which no codeword violates but a pseudocodeword may.

A check with one fractional bit cuts the point off. Gaussian elimination on the most fractional
bits first leaves checks with few of them.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from exactpoly.analysis.cuts import Cut, cuts_of
from exactpoly.decoding.parity import ParityChecks
from exactpoly.errors import LimitError
from exactpoly.exact.bits import Bits, from_integers, pack, to_integers, unpack
from exactpoly.exact.integers import Floats, Indices, Mask
from exactpoly.exact.vectors import Vector
from exactpoly.lp.highs import VISIBLE
from exactpoly.models.codes import Code
from exactpoly.running import Deadline

MAX_ENTRIES = 2 * 10**8  # of the dense matrix that is eliminated


@dataclass(frozen=True, eq=False)
class Reduction:
    """Row k of `matrix` sums the checks ``rows[sums[k] == 1]``. The first rows have `pivots`."""

    matrix: Bits
    parities: Indices
    pivots: Indices
    sums: Bits
    rows: Indices

    @classmethod
    def of(cls, checks: ParityChecks, order: Indices, deadline: Deadline) -> Self:
        """Pivot on these bits, in this order, among the checks that hold one of them."""
        n, edges = checks.code.n, np.isin(checks.bits, order)
        touched = checks.per_check(np.logical_or, edges)
        rows, edges = np.flatnonzero(touched), touched[checks.owners]
        if len(rows) * (n + len(rows)) > MAX_ENTRIES:
            raise LimitError(
                f"the search for redundant checks is limited to {MAX_ENTRIES:,} matrix entries"
            )
        dense = np.eye(len(rows), n + len(rows), n, dtype=np.uint8)
        dense[np.searchsorted(rows, checks.owners[edges]), checks.bits[edges]] = 1
        work = to_integers(pack(dense))
        pivots: list[int] = []
        for bit in order.tolist():
            deadline.check()
            mask, done = 1 << bit, len(pivots)
            at = next((k for k in range(done, len(work)) if work[k] & mask), None)
            if at is not None:
                pivot, work[at] = work[at], work[done]
                work = [row ^ pivot if row & mask else row for row in work]
                work[done] = pivot
                pivots.append(bit)
        dense = unpack(from_integers(work, n + len(rows)), n + len(rows))
        parities = dense[:, n:][:, checks.syndrome[rows] == 1].sum(axis=1, dtype=np.int64) % 2
        return cls(dense[:, :n], parities, np.array(pivots, dtype=np.int64), dense[:, n:], rows)

    def wrong(self, word: Mask) -> Mask:
        """The rows that the word violates."""
        return np.asarray(self.matrix[:, word].sum(axis=1) % 2 != self.parities)

    def cuts(self, point: Vector | Floats) -> list[Cut]:
        """The violated inequalities of the rows: exactly for a Vector, else visibly."""
        values = point.floats() if isinstance(point, Vector) else point
        errors = self.matrix[:, (unsure := doubts(values) > 0)] * doubts(values)[unsure]
        total, wrong = errors.sum(axis=1), self.wrong(values > 0.5)
        # Rounding must break the row, or one bit must be more in doubt than all the others.
        lopsided = 2 * errors.max(axis=1, initial=0) > total * (1 - VISIBLE)
        near = np.flatnonzero((total < 1 + VISIBLE) & (wrong | lopsided))
        supports = (np.flatnonzero(row).tolist() for row in self.matrix[near])
        checks = ParityChecks(Code(len(point), supports), self.parities[near])
        sets = checks.nearest(point)
        violated = sets.slacks < (0 if isinstance(point, Vector) else -1000 * VISIBLE)
        return [
            cut._replace(checks=tuple(self.rows[sums == 1].tolist()))
            for cut, sums in zip(
                cuts_of(checks, sets, violated), self.sums[near[violated]], strict=True
            )
        ]


def doubts(point: Floats) -> Floats:
    """How far each entry is from 0 and 1."""
    return np.minimum(point, 1 - point).clip(0)


def redundant_cuts(checks: ParityChecks, point: Floats, deadline: Deadline) -> list[Cut]:
    """Inequalities of redundant checks that the point visibly violates."""
    order = np.argsort(-doubts(point), kind="stable")[: (doubts(point) > VISIBLE).sum()]
    return Reduction.of(checks, order, deadline).cuts(point.clip(0, 1))
