"""The numbers that fixed points are reported in."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, ctx

from exactpoly.exact.algebraic import Algebraic
from exactpoly.exact.integers import Array
from exactpoly.exact.logsums import ln
from exactpoly.exact.rationals import rational
from exactpoly.exact.reals import Enclosure, Extended, Real
from exactpoly.report.table import Cell

Number = Fraction | Real


@dataclass(frozen=True)
class Logarithm(Real):
    """`constant` plus the logarithm of an irrational algebraic number."""

    argument: Algebraic
    constant: int = 0

    def bounds(self, bits: int = 128) -> tuple[Extended, Extended]:
        precision = bits
        while True:  # the value is not 0, by Lindemann's theorem
            with ctx.workprec(precision := 2 * precision):
                ball = self.argument.ball().log() + self.constant
            if ball.rel_accuracy_bits() > bits:
                return Enclosure.of(ball).bounds()

    def expression(self) -> str | None:
        return (text := self.argument.expression()) and f"{self._start}ln({text})"

    def latex(self) -> str | None:
        return (text := self.argument.latex()) and rf"{self._start}\ln\left({text}\right)"

    @property
    def _start(self) -> str:
        return f"{self.constant} + " if self.constant else ""


def as_balls(values: Iterable[Any]) -> Array:
    return np.array(
        [x.ball() if isinstance(x, Algebraic) else arb(x) for x in values], dtype=object
    )


def number(value: Any) -> Number:
    """A rational, an algebraic number or a ball, as users get it."""
    if isinstance(value, arb):
        return rational(value.fmpq()) if value.is_exact() else Enclosure.of(value)
    if isinstance(value, Algebraic):
        return value if (exact := value.as_rational()) is None else exact
    return rational(value)


def logarithm(value: Any, constant: int = 0) -> Real:
    """`constant` plus the logarithm of a positive rational, algebraic number or ball."""
    if isinstance(value, arb):
        return Enclosure.of(value.log() + constant)
    exact = number(value)
    return (
        Logarithm(exact, constant)
        if isinstance(exact, Algebraic)
        else ln(rational(exact)) + constant
    )


def shortened(value: Cell) -> Cell:
    """A fraction too long for a table is shown by its leading digits."""
    if isinstance(value, Fraction) and max(abs(value.numerator), value.denominator) >= 10**24:
        return Enclosure(value, value)
    return value
