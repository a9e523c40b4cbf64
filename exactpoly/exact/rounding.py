"""Short bounds on a number, for tables that must be the same on every machine."""

import math
from fractions import Fraction

from exactpoly.exact.rationals import rational
from exactpoly.exact.reals import Enclosure, Extended, Real, ends


def enclose(value: Real | Extended, places: int = 4) -> Enclosure:
    """The value rounded to so many decimal places, and one unit more on each side.

    This hides the last digits of a search, which depend on the platform's floats. Unlike rounding
    outwards, it gives the same bounds whichever side of a round number the search ends on.

    >>> enclose(Fraction(2, 3), 2).bounds()
    (Fraction(33, 50), Fraction(17, 25))
    """

    def widened(end: Extended, units: int) -> Extended:
        if end in (math.inf, -math.inf):
            return end
        return round(rational(end), places) + units * Fraction(10) ** -places

    lower, upper = ends(value, 128)
    return Enclosure(widened(lower, -1), widened(upper, 1))
