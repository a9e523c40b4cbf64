"""The double description method: the extreme rays of a cone, as its rows are added one by one."""

import math
from collections.abc import Callable

import numpy as np

from exactpoly.exact.integers import Indices, Integers, holding, magnitude
from exactpoly.exact.linalg import independent_rows
from exactpoly.polytopes.adjacency import Words, adjacent_pairs
from exactpoly.polytopes.cones import inverse, primitive
from exactpoly.polytopes.limits import Limits

_CELLS = 2**17  # of new rays at a time, which keeps them in the cache


class DoubleDescription:
    """The cone ``rows @ x >= 0``, for rows of full column rank.

    `rays` are the extreme rays under the rows added so far; `pending` holds the others.
    """

    def __init__(self, rows: Integers, limits: Limits) -> None:
        rows, self._limits = rows[insertion_order(rows)], limits
        basis = independent_rows(rows)
        self.pending = list(np.delete(rows, basis, axis=0)[::-1])
        self.rays = primitive(inverse(rows[basis]).T)
        self._largest = magnitude(self.rays)
        self._added = d = len(basis)
        bits = np.pad(~np.eye(d, dtype=bool), ((0, 0), (0, -d % 64)))
        self._zeros: Words = np.packbits(bits, axis=1).view(">u8").astype(np.uint64)

    def run(self, most: float = math.inf, advance: Callable[[int], None] | None = None) -> bool:
        """Add rows until none is left, which gives True, or there are more than `most` rays."""
        while self.pending and len(self.rays) <= most:
            self._cut(self.pending[-1])
            self.pending.pop()
            if advance:
                advance(1)
        return not self.pending

    def settled(self) -> Integers:
        """The rays that satisfy the pending rows too. They are extreme in the final cone."""
        rays = self.rays
        for row in self.pending:
            rays = rays[self._values(rays, row) >= 0]
        return rays

    def _values(self, rays: Integers, row: Integers) -> Integers:
        used = np.flatnonzero(row)
        bound = self._largest * magnitude(row) * len(used)
        values: Integers = holding(rays[:, used], bound) @ holding(row[used], bound)
        return values

    def _cut(self, row: Integers) -> None:
        self._limits.check()
        rays, zeros, d = self.rays, self._zeros, self.rays.shape[1]
        values = self._values(rays, row)
        kept = values >= 0
        if kept.all():
            return  # a redundant row would only make rays look more degenerate
        outer, inner = adjacent_pairs(zeros, ~kept, values > 0, d, self._limits)
        bound = 2 * magnitude(values) * self._largest
        values = holding(values, bound)
        cell = 8 if values.dtype != object else 40 + bound.bit_length() // 8
        self._limits.check(3 * (len(rays) + len(outer)) * (cell * d + 16 * zeros.shape[1] + 16))

        def crossings(part: slice) -> Integers:
            a, b = outer[part], inner[part]
            return primitive(values[b, None] * rays[a] - values[a, None] * rays[b])

        new = self._limits.shared(crossings, len(outer), 1 + _CELLS // d)
        zeros = np.vstack([zeros.compress(kept, axis=0), zeros[outer] & zeros[inner]])
        word, bit = divmod(self._added, 64)
        if word == zeros.shape[1]:
            zeros = np.pad(zeros, ((0, 0), (0, 1)))
        on_row = np.append(values[kept] == 0, np.ones(len(outer), dtype=bool))
        zeros[:, word] |= on_row.astype(np.uint64) << np.uint64(63 - bit)
        self._largest = max(self._largest, *map(magnitude, new))
        self.rays, self._zeros = np.vstack([rays.compress(kept, axis=0), *new]), zeros
        self._added += 1


def insertion_order(rows: Integers) -> Indices:
    """An order that keeps the cones on the way small: rows in few coordinates go first.

    Coordinates are taken up greedily, so as to complete many rows soon.
    """
    support = rows != 0
    missing, columns = support.sum(axis=1), list[int]()
    weights = support.astype(float)
    for _ in range(rows.shape[1] if rows.size * rows.shape[1] < 2**28 else 0):
        scores = (
            0.25 ** (missing - missing.min(where=missing > 0, initial=len(weights.T))).clip(0)
            @ weights
        )
        scores[columns] = -1
        columns.append(int(scores.argmax()))
        missing -= support[:, columns[-1]]
    return np.lexsort(support[:, columns or slice(None)].T) if rows.size else np.arange(0)
