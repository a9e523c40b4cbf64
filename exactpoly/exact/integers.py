"""Integer arrays that never overflow: int64 while values fit, Python integers beyond."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]  # of any kind of number
Integers = NDArray[Any]  # dtype int64 or object
Indices = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

_ROOM = 2**62  # the sum of two values below this still fits


def integers(values: Iterable[int] | Integers) -> Integers:
    """The values in the narrowest of the two representations."""
    array = values if isinstance(values, np.ndarray) else np.array(list(values), dtype=object)
    return holding(array, magnitude(array))


def magnitude(array: Integers) -> int:
    if not array.size:
        return 0
    # On short arrays, argmax has a fifth of the overhead of max.
    return max(int(array.item(array.argmax())), -int(array.item(array.argmin())))


def holding(array: Integers, bound: int) -> Integers:
    """The array in a type that can hold intermediate results as large as `bound`."""
    return array.astype(np.int64 if bound < _ROOM else object, copy=False)


def times(array: Integers, factor: int | Integers) -> Integers:
    size = magnitude(factor) if isinstance(factor, np.ndarray) else abs(int(factor))
    return holding(array, max(magnitude(array), 1) * max(size, 1)) * factor


def plus(left: Integers, right: Integers) -> Integers:
    total: Integers = holding(left, magnitude(left) + magnitude(right)) + right
    return total


def dot(left: Integers, right: Integers) -> int:
    bound = max(magnitude(left), 1) * max(magnitude(right), 1) * len(left)
    return int(holding(left, bound) @ holding(right, bound))


def starts_of(lengths: Indices | Sequence[int]) -> Indices:
    """Where segments of these lengths start, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def segment_sums(values: Integers, starts: Indices) -> Integers:
    """The sum of ``values[starts[k]:starts[k + 1]]`` for each k; segments may be empty."""
    lengths = starts[1:] - starts[:-1]
    values = holding(values, magnitude(values) * max(magnitude(lengths), 1))
    sums = np.zeros(len(lengths), dtype=values.dtype)
    if len(values):
        sums[lengths > 0] = np.add.reduceat(values, starts[:-1][lengths > 0])
    return sums


def signs(array: Integers) -> Indices:
    return np.sign(array).astype(np.int64)


def ratios(array: Integers, divisor: int) -> Floats:
    """``array / divisor`` in floats, cut off near 1e300 so that no size overflows."""
    if array.dtype != object and divisor < 2**1000:
        return array / float(divisor)
    limit = divisor << 996
    return np.array([max(-limit, min(limit, value)) / divisor for value in array.tolist()])
