"""Sorting the rows of integer matrices, and finding the equal ones."""

import numpy as np

from exactpoly.exact.integers import Indices, Integers, magnitude, times


def narrowed(rows: Integers) -> Integers:
    """Machine integers in the smallest type that holds them. Only for sorting and copying."""
    return rows if rows.dtype == object else rows.astype(np.min_scalar_type(-magnitude(rows) - 1))


def classes(rows: Integers) -> tuple[Indices, Indices]:
    """An order in which equal rows stand together, and the places in it where a new row starts."""
    if rows.dtype == object or rows.size < 256:
        order = np.lexsort(rows.T[::-1]) if rows.size else np.arange(len(rows))
        ranked = rows[order]
        return order, np.flatnonzero(
            np.append(len(rows) > 0, (ranked[1:] != ranked[:-1]).any(axis=1))
        )
    size = rows.shape[1] * rows.itemsize
    padded = np.zeros((len(rows), size + -size % 8), dtype=np.uint8)
    padded[:, :size] = np.ascontiguousarray(rows).view(np.uint8)
    words = padded.view(np.uint64).T
    hashes = np.zeros(len(rows), dtype=np.uint64)
    for word in words:
        hashes = scrambled(hashes ^ word)
    order = hashes.argsort()
    tied = np.flatnonzero(np.diff(hashes[order]) == 0)
    if any((word[order[tied]] != word[order[tied + 1]]).any() for word in words):
        return classes(rows.astype(object))  # a hash only proposes that rows are equal
    return order, np.delete(np.arange(len(rows)), tied + 1)


def scrambled(words: Integers) -> Integers:
    """A hash of each unsigned 64-bit word."""
    words = (words ^ words >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15)
    return np.asarray(words ^ words >> np.uint64(32))


def first_copies(rows: Integers) -> Indices:
    """The increasing indices of the rows that equal no earlier one."""
    order, starts = classes(narrowed(rows))
    return np.sort(np.minimum.reduceat(order, starts)) if len(rows) else order


def distinct_rows(rows: Integers) -> Integers:
    return rows[first_copies(rows)]


def row_order(rows: Integers) -> Indices:
    return np.lexsort(narrowed(rows).T[::-1].copy())


def point_order(rows: Integers) -> Indices:
    """The lexicographic order of rows of a denominator and numerators. A direction has 0 first."""
    if len(rows) < 2 or (largest := magnitude(rows[:, 0])) <= 1:
        return row_order(rows)
    # Distinct quotients differ by at least 1 / largest**2, so these floors differ too.
    return row_order(times(rows[:, 1:], largest**2) // rows[:, :1])
