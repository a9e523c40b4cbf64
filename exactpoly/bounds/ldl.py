"""A compiled sparse L D L^T factorisation, without pivoting, for large Newton systems.

Most of their columns are tiny, and there SuperLU spends most of its time on bookkeeping.
"""

from functools import partial
from typing import Any

import numpy as np

from exactpoly.exact.compiling import kernel
from exactpoly.exact.integers import Floats, Indices, starts_of


class Factors:
    """Of symmetric CSC matrices with one pattern; each `update` replaces the numbers."""

    def __init__(self, matrix: Any) -> None:
        self._pattern = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64)
        self._parents, counts = _elimination_tree(*self._pattern)
        starts = starts_of(counts)
        below, pivots = np.empty(starts[-1], np.uint32), np.empty(len(counts))
        self._factors = starts, below, np.empty(len(below)), pivots

    def update(self, matrix: Any) -> "Factors":
        starts, rows = self._pattern
        _factorize(starts, rows, matrix.data, self._parents, *self._factors)
        return self

    def solve(self, right: Floats) -> Floats:
        _substitute(*self._factors, solution := right.copy())
        return solution


@kernel
def _elimination_tree(starts: Indices, rows: Indices) -> tuple[Indices, Indices]:
    """Each column's parent, and its number of entries below the diagonal of L."""
    size = len(starts) - 1
    parents, counts, marks = np.full(size, -1), np.zeros(size, np.int64), np.arange(size)
    for k in range(size):
        for column in rows[starts[k] : starts[k + 1]]:
            while column < k and marks[column] != k:
                if parents[column] < 0:
                    parents[column] = k
                counts[column] += 1
                marks[column] = k
                column = parents[column]
    return parents, counts


@partial(kernel, error_model="numpy")
def _factorize(
    starts: Indices,
    rows: Indices,
    values: Floats,
    parents: Indices,
    firsts: Indices,
    below: Any,
    entries: Floats,
    pivots: Floats,
) -> None:
    """Row k of L solves a triangular system, whose unknowns lie on paths up the tree."""
    size = len(pivots)
    ends, marks, stack, work = firsts[:-1].copy(), np.arange(size), np.arange(size), np.zeros(size)
    for k in range(size):
        top = size
        for place in range(starts[k], starts[k + 1]):
            column, length = rows[place], 0
            if column <= k:
                work[column] = values[place]
            while column < k and marks[column] != k:
                stack[length], marks[column] = column, k
                column, length = parents[column], length + 1
            for step in range(length - 1, -1, -1):
                top -= 1
                stack[top] = stack[step]
        pivot, work[k] = work[k], 0
        for column in stack[top:]:
            value, work[column], end = work[column], 0, ends[column]
            for place in range(firsts[column], end):
                work[below[place]] -= entries[place] * value
            below[end], entries[end], ends[column] = k, value / pivots[column], end + 1
            pivot -= entries[end] * value
        pivots[k] = pivot


@partial(kernel, error_model="numpy")
def _substitute(firsts: Indices, below: Any, entries: Floats, pivots: Floats, x: Floats) -> None:
    for k in range(len(x)):
        value = x[k]
        for place in range(firsts[k], firsts[k + 1]):
            x[below[place]] -= entries[place] * value
    for k in range(len(x) - 1, -1, -1):
        value = x[k] / pivots[k]
        for place in range(firsts[k], firsts[k + 1]):
            value -= entries[place] * x[below[place]]
        x[k] = value
