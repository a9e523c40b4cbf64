"""The four pseudoweights. Each is the Hamming weight on a 0/1 vector, and ignores scale."""

from bisect import bisect_left
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate

from exactpoly.exact.vectors import VectorLike, vector


@dataclass(frozen=True)
class Pseudoweights:
    """All are None for the zero vector, and for a vector with a negative entry."""

    awgn: Fraction | None = None
    bsc: Fraction | None = None
    bec: Fraction | None = None
    max_fractional: Fraction | None = None


def pseudoweights(point: VectorLike) -> Pseudoweights:
    """The AWGN, BSC, BEC and max-fractional pseudoweights; docs/codes.md defines them.

    >>> pseudoweights([2, 1, 1, 0]).awgn
    Fraction(8, 3)
    """
    entries = sorted(filter(None, vector(point).numerators.tolist()), reverse=True)
    if not entries or entries[-1] < 0:
        return Pseudoweights()
    total = sum(entries)
    doubled = [2 * partial for partial in accumulate(entries)]
    middle = bisect_left(doubled, total)  # the entry in which half of the total is reached
    return Pseudoweights(
        awgn=Fraction(total**2, sum(entry**2 for entry in entries)),
        bsc=2 * (middle + 1) - Fraction(doubled[middle] - total, entries[middle]),
        bec=Fraction(len(entries)),
        max_fractional=Fraction(total, entries[0]),
    )
