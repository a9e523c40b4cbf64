"""Large matrices as text. They repeat a few values, so each is spelled once and then copied."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import lru_cache

import numpy as np

from exactpoly.exact.integers import Integers, magnitude
from exactpoly.exact.rationals import rational_text

Speller = Callable[[int, Fraction], str]  # from a column and a value; it never writes NUL
Quotients = tuple[Integers, Integers]  # rows of numerators, and a column of denominators

_PIECE = 2**17  # entries at a time
_KEYS = 2**20  # combinations of column, numerator and denominator that get a table


def spelled(blocks: Iterable[Quotients], speller: Speller) -> Iterator[str]:
    """Pieces of text, each of which joins the cells of some whole rows."""

    @lru_cache(maxsize=2**16)
    def token(column: int, top: int, bottom: int) -> bytes:
        return speller(column, Fraction(top, bottom)).encode()

    for tops, bottoms in blocks:
        step = 1 + _PIECE // tops.shape[1]
        for start in range(0, len(tops), step):
            part = slice(start, start + step)
            yield _joined(tops[part], bottoms[part, 0], token).decode()


def separated(start: str, between: str, end: str, width: int) -> Speller:
    """Plain numbers, for rows of this width."""

    def speller(column: int, value: Fraction) -> str:
        return (between if column else start) + rational_text(value) + end * (column == width - 1)

    return speller


def over_one(rows: Integers) -> Quotients:
    return rows, np.ones((len(rows), 1), dtype=np.int64)


def _joined(tops: Integers, bottoms: Integers, token: Callable[[int, int, int], bytes]) -> bytes:
    width, largest = tops.shape[1], magnitude(tops)
    if largest >= 2**31:
        rows = zip(tops.tolist(), bottoms.tolist(), strict=True)
        return b"".join(
            [token(k, top, bottom) for row, bottom in rows for k, top in enumerate(row)]
        )
    denominators, which = np.unique(bottoms, return_inverse=True)
    shape = len(denominators), 2 * largest + 1, width
    keys = tops.astype(np.int64) + (which * shape[1] + largest)[:, None]
    keys *= width
    keys += np.arange(width)
    if (size := shape[0] * shape[1] * width) <= _KEYS:
        places = np.bincount(keys.ravel(), minlength=size)
        used = np.flatnonzero(places)
        places[used] = np.arange(len(used))
        keys = places.take(keys)
    else:
        used, keys = np.unique(keys, return_inverse=True)
    bottom, top, column = np.unravel_index(used, shape)
    values = column.tolist(), (top - largest).tolist(), denominators[bottom].tolist()
    padded = np.array(list(map(token, *values)))  # with NUL, to the longest
    return padded.take(keys).tobytes().translate(None, b"\0")
