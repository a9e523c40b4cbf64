"""Which extreme rays of a pointed cone are adjacent, judged by the rows on which they are 0.

Two rays span an edge just if no third is 0 wherever both are. In d dimensions they then share at
least d - 2 zeros. So the neighbours of a ray are those whose shared zeros are maximal.
"""

import sys
import time

import numpy as np
from numpy.typing import NDArray

from exactpoly.exact.integers import Indices, Mask
from exactpoly.polytopes.limits import Limits

Words = NDArray[np.uint64]  # a row of 64-bit words is a set

_PATIENCE = 0.25  # seconds of work in numpy, after which loading the compiled code pays
_TABLE = 2**20  # entries that numpy compares at a time
_PAIRS = 2**27  # pairs of rays that the compiled code covers between looks at the clock

_spent = 0.0


def compiled() -> bool:
    """Whether to use the kernels. It makes no difference to any result."""
    return _spent >= _PATIENCE or "exactpoly.polytopes.kernels" in sys.modules


def adjacent_pairs(
    zeros: Words, first: Mask, second: Mask, dimension: int, limits: Limits
) -> tuple[Indices, Indices]:
    """The edges between two disjoint sets of rays: their ends in the first, and in the second."""
    if np.count_nonzero(first) > np.count_nonzero(second):
        return adjacent_pairs(zeros, second, first, dimension, limits)[::-1]
    if zeros.shape[1] <= 2:
        return _pairs(zeros, first, second, dimension, limits)
    # Among many rows, a cut is often local: only the zeros of the first set matter.
    union = np.bitwise_or.reduce(zeros[first], axis=0)
    words = np.flatnonzero(union) if union.any() else [0]
    zeros = zeros.take(words, axis=1) & union[words]
    near = np.flatnonzero(np.bitwise_count(zeros).sum(axis=1) >= dimension - 2)
    here, there = _pairs(zeros[near], first[near], second[near], dimension, limits)
    return near[here], near[there]


def _pairs(
    zeros: Words, first: Mask, second: Mask, dimension: int, limits: Limits
) -> tuple[Indices, Indices]:
    global _spent
    work = np.count_nonzero(first) * zeros.size
    if dimension <= 2 or (not compiled() and work <= 4 * _TABLE):
        start = time.thread_time()
        found = _by_tables(zeros, np.flatnonzero(first), np.flatnonzero(second), dimension - 2)
        _spent += time.thread_time() - start
        if found:
            return found
    return _by_tree(zeros, first, second, dimension - 2, limits)


def _by_tables(
    zeros: Words, first: Indices, second: Indices, least: int
) -> tuple[Indices, Indices] | None:
    """Compare all with all, unless that is too much."""
    sizes = np.zeros((len(first), len(second)), dtype=np.int32)
    for word in zeros.T:
        sizes += np.bitwise_count(word[first, None] & word[second])
    here, there = np.nonzero(sizes >= least)
    first, second = first[here], second[there]
    witnesses = np.bitwise_count(zeros).sum(axis=1).argsort()[::-1]  # the likeliest first
    start = work = 0
    while start < len(zeros) and len(first):
        third = witnesses[start : start + max(16, _TABLE // 16 // len(first)), None]
        inside = (third != first) & (third != second)
        for word in zeros.T:
            inside &= word[first] & word[second] & ~word[third] == 0
        start, work = start + len(third), work + inside.size * zeros.shape[1]
        if work > 32 * _TABLE:
            return None
        edge = ~inside.any(axis=0)
        first, second = first[edge], second[edge]
    return first, second


def _by_tree(
    zeros: Words, first: Mask, second: Mask, least: int, limits: Limits
) -> tuple[Indices, Indices]:
    """Search a tree whose leaves are the sorted sets, and whose other nodes are unions."""
    from exactpoly.polytopes.kernels import LANES, edges

    order = np.lexsort(zeros.T[::-1]) if zeros.shape[1] > 1 else zeros[:, 0].argsort()
    zeros, queries, wanted = zeros[order], np.flatnonzero(first[order]), second[order]
    levels, sets = list[Words](), zeros
    while not levels or len(sets) > 1:
        padded = np.vstack([sets, np.zeros((-len(sets) % LANES, sets.shape[1]), np.uint64)])
        levels.insert(0, padded.reshape(-1, LANES, sets.shape[1]).transpose(0, 2, 1))
        sets = np.bitwise_or.reduce(levels[0], axis=2)
    tree = np.ascontiguousarray(np.concatenate(levels))
    starts = np.cumsum([0, *map(len, levels[:-1])])
    found = limits.shared(
        lambda part: edges(zeros, tree, starts, queries[part], wanted, least),
        len(queries),
        min(512, 1 + _PAIRS // zeros.size),
    )
    here, there = (order[np.concatenate(ends)] for ends in zip(*found, strict=True))
    return here, there
