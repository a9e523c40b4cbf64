"""Long rows of decimals, parsed exactly by numpy without a Python object per entry."""

import numpy as np

from exactpoly.exact.integers import Indices, Integers
from exactpoly.exact.vectors import Vector

_ALLOWED = b"0123456789+-.eE \t\r\n"
_SPLIT_EXPONENTS = bytes.maketrans(b"eE", b"  ")
_POWERS = 10 ** np.arange(19, dtype=np.int64)
_MOST_DIGITS, _EXPONENT_DIGITS = 400, 3


def decimals(text: str) -> Vector | None:
    """The blank-separated decimals in `text`. None if it holds anything else, valid or not.

    >>> decimals("0.5 -2 1e-1")
    Vector(1/2, -2, 1/10)
    """
    parsed = _parse(text)
    return None if parsed is None else Vector(*parsed[1:])


def decimal_rows(texts: list[str], length: int) -> list[Vector] | None:
    """As `decimals` for each text, at far less cost. None unless each has `length` numbers."""
    if (parsed := _parse(" ".join(texts))) is None:
        return None
    starts, numerators, denominator = parsed
    counts = np.searchsorted(starts, np.cumsum([len(text) + 1 for text in texts]))
    if (np.diff(counts, prepend=0) != length).any():
        return None
    return [Vector(row, denominator) for row in numerators.reshape(-1, length)]


def _parse(text: str) -> tuple[Indices, Integers, int] | None:
    """Where each number starts, counting from 1; the numerators; and their denominator."""
    raw = f" {text} ".encode(errors="replace")
    if raw.translate(None, _ALLOWED) or raw.isspace():
        return None
    spaced = raw.translate(_SPLIT_EXPONENTS)
    if (layout := _layout(spaced)) is None:
        return None
    starts, ends, digits, places, negative = layout
    unsigned = spaced.translate(None, b"+-.")
    longest = int(digits.max())
    values: Integers
    if longest <= 18:
        values = np.fromstring(unsigned, dtype=np.int64, sep=" ")
    elif longest == 19:  # what numpy.savetxt writes
        values = np.fromstring(unsigned, dtype=np.uint64, sep=" ").astype(object)
    else:
        values = np.array(list(map(int, unsigned.split())), dtype=object)
    np.negative(values, out=values, where=negative)
    if spaced != raw:
        marked = np.frombuffer(raw, dtype=np.uint8) > ord("9")
        exponent = marked[starts - 1]
        at = np.flatnonzero(exponent)
        if (
            len(at) != np.count_nonzero(marked)
            or exponent[0]
            or (exponent[at - 1] | (ends[at - 1] + 1 != starts[at]) | (places[at] >= 0)).any()
            or digits[at].max() > _EXPONENT_DIGITS
        ):
            return None
        places = np.maximum(places, 0)
        places[at - 1] -= values[at].astype(np.int64)
        kept = ~exponent
        return starts[kept], *_over_one_denominator(values[kept], digits[kept], places[kept])
    return starts, *_over_one_denominator(values, digits, np.maximum(places, 0))


def _layout(text: bytes) -> tuple[Indices, Indices, Indices, Indices, Integers] | None:
    """Per token: its bounds, its digits, those after its point (-1 for none), and its sign."""
    data = np.frombuffer(text, dtype=np.uint8)
    blank = data <= ord(" ")
    edges = np.flatnonzero(blank[1:] != blank[:-1]) + 1
    starts, ends = edges[::2], edges[1::2]
    first = data[starts]
    negative = first == ord("-")
    signed = negative | (first == ord("+"))
    signs = np.count_nonzero(data == ord("-")) + np.count_nonzero(data == ord("+"))
    if not len(starts) or signs != np.count_nonzero(signed):
        return None
    points = np.flatnonzero(data == ord("."))
    if len(points) == len(starts):
        if ((points < starts) | (points >= ends)).any():
            return None
        places = ends - points - 1
    else:
        owners = np.searchsorted(ends, points)
        if (owners[1:] == owners[:-1]).any():
            return None
        places = np.full(len(starts), -1)
        places[owners] = ends[owners] - points - 1
    digits = ends - starts - signed - (places >= 0)
    if digits.min() < 1 or digits.max() > _MOST_DIGITS:
        return None
    return starts, ends, digits, places, negative


def _over_one_denominator(
    values: Integers, digits: Indices, places: Indices
) -> tuple[Integers, int]:
    most = max(int(places.max()), 0)
    shifts = most - places
    if values.dtype != object and (digits + shifts).max() <= 18:
        return values * _POWERS[shifts], 10**most
    powers = np.array([10**shift for shift in range(int(shifts.max()) + 1)], dtype=object)
    return values.astype(object) * powers[shifts], 10**most
