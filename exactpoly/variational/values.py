"""The numbers that fixed points are reported in."""

from fractions import Fraction

from exactpoly.exact.reals import Enclosure, Real

Number = Fraction | Real


def shortened(value: Number) -> Number:
    """A fraction too long for a table is shown by its leading digits."""
    if isinstance(value, Fraction) and max(abs(value.numerator), value.denominator) >= 10**30:
        return Enclosure(value, value)
    return value
