"""Gaussian elimination over GF(2) that keeps a sparse matrix sparse.

Pivoting on the lightest column makes nearly all rows triangular with no arithmetic at all. The
few that are left over, 4% for a (3,6)-regular code, are eliminated densely as Python integers.
"""

from collections.abc import Sequence
from functools import cached_property
from heapq import heapify, heappop, heappush

import numpy as np
from numpy.typing import NDArray

from exactpoly.errors import LimitError
from exactpoly.exact.bits import Bits, from_integers, pack, to_integers, transpose, unpack

Supports = Sequence[Sequence[int]]

MAX_DENSE_BITS = 10**9


def transposed(rows: Supports, width: int) -> tuple[tuple[int, ...], ...]:
    columns: list[list[int]] = [[] for _ in range(width)]
    for number, row in enumerate(rows):
        for column in row:
            columns[column].append(number)
    return tuple(map(tuple, columns))


class Echelon:
    """The null space of a matrix, given the supports of its rows and of its columns."""

    def __init__(self, rows: Supports, columns: Supports) -> None:
        self._n = len(columns)
        self._triangle, rest = _triangulate(rows, columns)
        if len(rest) * self._n > MAX_DENSE_BITS:
            raise LimitError("this matrix is too large and too dense to find its rank")
        self._dense: dict[int, int] = {}  # by leading column
        for row in self._without_pivots(rest):
            while (lead := row.bit_length() - 1) in self._dense:
                row ^= self._dense[lead]
            if row:
                self._dense[lead] = row
        free = np.ones(self._n, dtype=bool)
        free[[*self._triangle, *self._dense]] = False
        self.free = np.flatnonzero(free)

    def _without_pivots(self, rows: Supports) -> list[int]:
        """Clear the triangle's pivots from all these rows at once: an integer holds a column."""
        columns = [0] * self._n
        for number, row in enumerate(rows):
            for column in row:
                columns[column] |= 1 << number
        for pivot, row in self._triangle.items():
            if affected := columns[pivot]:
                for column in row:
                    columns[column] ^= affected
        return to_integers(transpose(from_integers(columns, len(rows)))[: len(rows)])

    @cached_property
    def _reduced(self) -> tuple[list[int], NDArray[np.uint64]]:
        """The dense rows' leading columns, and their reduced form with a row per 64 columns."""
        leads, lower = sorted(self._dense), 0
        done: dict[int, int] = {}
        for lead in leads:
            row = self._dense[lead]
            pending = unpack(from_integers([row & lower], self._n), self._n)
            for column in np.flatnonzero(pending).tolist():
                row ^= done[column]
            done[lead] = row
            lower |= 1 << lead
        return leads, from_integers(list(done.values()), self._n).view(np.uint64).T.copy()

    def solutions(self, messages: Bits) -> Bits:
        """For each row of `messages`, the null vector that equals it on the free columns."""
        count = len(messages)
        words = np.zeros((count, -(-self._n // 64) * 64), dtype=np.uint8)
        words[:, self.free] = messages
        leads, reduced = self._reduced
        for word, packed in zip(words, pack(words).view(np.uint64), strict=True):
            used = np.flatnonzero(packed)
            products = np.bitwise_xor.reduce(reduced[used] & packed[used, None], axis=0)
            word[leads] = np.bitwise_count(products) & 1
        values = to_integers(transpose(pack(words)))
        for pivot, row in reversed(self._triangle.items()):
            parity = 0
            for column in row:
                parity ^= values[column]
            values[pivot] = parity
        packed = transpose(from_integers(values, count))[:count]
        return unpack(packed, self._n)


def _triangulate(rows: Supports, columns: Supports) -> tuple[dict[int, Sequence[int]], Supports]:
    """Rows by their pivots, where no row holds an earlier pivot; and the rows left over."""
    n, weights, live = len(columns), list(map(len, columns)), [True] * len(rows)
    queue = [weight * n + column for column, weight in enumerate(weights) if weight]
    heapify(queue)
    triangle, rest = {}, []
    while queue:
        weight, pivot = divmod(heappop(queue), n)
        if weight != weights[pivot]:
            continue
        taken = [number for number in columns[pivot] if live[number]]
        triangle[pivot] = rows[taken[0]]
        rest += [rows[number] for number in taken[1:]]
        for number in taken:
            live[number] = False
            for column in rows[number]:
                weights[column] -= 1
        for column in {column for number in taken for column in rows[number]}:
            if weights[column]:
                heappush(queue, weights[column] * n + column)
    return triangle, rest
