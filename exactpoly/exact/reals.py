"""Real numbers that need not be rational, and their rigorous decimal bounds."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction
from typing import Self

from flint import arb, ctx

from exactpoly.exact.rationals import to_fmpq

Extended = Fraction | float  # the only floats meant are inf and -inf


class Real(ABC):
    """A real number that can bound itself by rationals."""

    @abstractmethod
    def bounds(self, bits: int = 128) -> tuple[Extended, Extended]:
        """Proved lower and upper bounds; for a number known exactly, `bits` relative bits apart."""

    def expression(self) -> str | None:
        """The exact value as plain text, where a short form exists."""
        return None

    def latex(self) -> str | None:
        """`expression` in LaTeX's math mode."""
        return None

    def __float__(self) -> float:
        lower, upper = self.bounds(64)
        return float((lower + upper) / 2)


@dataclass(frozen=True)
class Enclosure(Real):
    """A number of which only these bounds are known."""

    lower: Extended
    upper: Extended

    @classmethod
    def of(cls, ball: arb) -> Self:
        if not ball.is_finite():
            return cls(-math.inf, math.inf)
        middle, radius = ball.mid().fmpq(), ball.rad().fmpq()
        return cls(
            *(Fraction(int(end.p), int(end.q)) for end in (middle - radius, middle + radius))
        )

    def bounds(self, bits: int = 128) -> tuple[Extended, Extended]:
        return self.lower, self.upper

    def __contains__(self, value: "Real | Extended | int") -> bool:
        lower, upper = ends(value, 256)
        return self.lower <= lower and upper <= self.upper


def ends(value: Real | Extended | int, bits: int = 160) -> tuple[Extended, Extended]:
    """The bounds of a Real; any other number is its own."""
    return value.bounds(bits) if isinstance(value, Real) else (value, value)


def ball(value: Real | Extended | int) -> arb:
    """A ball around the value, at flint's current working precision."""
    lower, upper = (arb(x if isinstance(x, float) else to_fmpq(x)) for x in ends(value, ctx.prec))
    return lower.union(upper)


def decimal(value: Extended, digits: int, rounding: str = ROUND_HALF_EVEN) -> str:
    """The value to `digits` significant digits."""
    if isinstance(value, float):
        return str(value)
    context = Context(digits, rounding, Emin=-(10**17), Emax=10**17)
    quotient = context.divide(Decimal(value.numerator), Decimal(value.denominator))
    return f"{quotient:g}"


def decimal_bounds(value: Real, digits: int) -> tuple[str, str]:
    """Bounds rounded outward to `digits` significant digits."""
    lower, upper = value.bounds(4 * digits)
    return decimal(lower, digits, ROUND_FLOOR), decimal(upper, digits, ROUND_CEILING)
