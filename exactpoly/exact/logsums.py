"""Log sums: a rational plus a rational combination of logarithms of positive rationals.

Energies of rational weights, and entropies of rational beliefs, are numbers of this kind.
"""

import math
import numbers
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from fractions import Fraction
from itertools import repeat
from typing import Any

from flint import arb, ctx, fmpq, fmpz

from exactpoly.errors import InputError, LimitError
from exactpoly.exact.coprime import coprime_powers
from exactpoly.exact.rationals import RationalLike, rational, rational_text, to_fmpq
from exactpoly.exact.reals import Enclosure, Real

Scalar = Fraction | int

MAX_POWER_BITS = 2**26
_ZERO = fmpq()
_RATIONALS = (int, Fraction, fmpq, fmpz, numbers.Rational)


class LogSum(Real):
    """An immutable q0 + q1 ln r1 + ... + qk ln rk. Build it from `ln` and arithmetic.

    Sums only merge equal arguments. Comparisons are exact all the same:

    >>> ln(6) == ln(2) + ln(3), ln(3) / 2 < 1 - ln("3/2")
    (True, True)
    """

    __slots__ = ("_constant", "_terms")

    def __init__(self, constant: fmpq = _ZERO, terms: Mapping[int, fmpq] | None = None) -> None:
        self._constant = constant
        self._terms = terms or {}  # integers above 1, each with its nonzero coefficient

    @staticmethod
    def of(value: "LogSum | RationalLike") -> "LogSum":
        return value if isinstance(value, LogSum) else LogSum(_scalar(value))

    @staticmethod
    def sum(values: Iterable["Exact"]) -> "LogSum":
        """The sum, in linear time; the built-in `sum` takes quadratic time."""
        return LogSum.combination(repeat(1), values)

    @staticmethod
    def combination(coefficients: Iterable[Scalar], values: Iterable["Exact"]) -> "LogSum":
        """The sum of coefficient times value. A value with coefficient 0 may be infinite."""
        if len({len(side) for side in (coefficients, values) if isinstance(side, Sized)}) > 1:
            raise InputError("a combination needs as many coefficients as values")
        constant, terms = _ZERO, dict[int, fmpq]()
        for coefficient, value in zip(coefficients, values, strict=False):
            if not coefficient:
                continue
            scale, summand = _scalar(coefficient), LogSum.of(value)
            constant += scale * summand._constant
            for argument, q in summand._terms.items():
                terms[argument] = terms.get(argument, _ZERO) + scale * q
        return LogSum(constant, {argument: q for argument, q in terms.items() if q})

    @property
    def constant(self) -> Fraction:
        return rational(self._constant)

    @property
    def terms(self) -> dict[int, Fraction]:
        """The coefficient of ln n, for integers n > 1. Equal numbers may differ in this."""
        return {argument: rational(q) for argument, q in self._terms.items()}

    def __add__(self, other: "Exact") -> "LogSum":
        if not isinstance(other, LogSum):
            if isinstance(other, _RATIONALS):
                return LogSum(self._constant + _scalar(other), self._terms)
            return other if _infinite(other) else NotImplemented
        short, long = sorted((self._terms, other._terms), key=len)
        terms = dict(long)
        for argument, q in short.items():
            if total := terms.pop(argument, _ZERO) + q:
                terms[argument] = total
        return LogSum(self._constant + other._constant, terms)

    __radd__ = __add__

    def __neg__(self) -> "LogSum":
        return LogSum(-self._constant, {argument: -q for argument, q in self._terms.items()})

    def __sub__(self, other: "Exact") -> "LogSum":
        return self + -other

    def __rsub__(self, other: "Exact") -> "LogSum":
        return -self + other

    def __mul__(self, factor: Scalar) -> "LogSum":
        if not isinstance(factor, _RATIONALS):
            return NotImplemented
        scale = _scalar(factor)
        terms = {argument: scale * q for argument, q in self._terms.items()} if scale else {}
        return LogSum(scale * self._constant, terms)

    __rmul__ = __mul__

    def __truediv__(self, divisor: Scalar) -> "LogSum":
        return self * (1 / rational(divisor)) if isinstance(divisor, _RATIONALS) else NotImplemented

    def __abs__(self) -> "LogSum":
        return self * self.sign()

    def sign(self) -> int:
        """-1, 0 or 1, decided exactly."""
        if not self._terms:
            return (self._constant > 0) - (self._constant < 0)
        ball = next(ball for ball in self._balls(64) if ball.is_zero() or not ball.contains(0))
        return (ball > 0) - (ball < 0)

    def __bool__(self) -> bool:
        # A rational other than 0 is no combination of logarithms (Lindemann).
        return bool(self._constant) or self.sign() != 0

    def _compare(self, other: object, relation: Callable[[Any, Any], bool]) -> Any:
        if _infinite(other):
            return relation(0, other)
        if isinstance(other, (LogSum, *_RATIONALS)):
            return relation((self - LogSum.of(other)).sign(), 0)
        return NotImplemented

    def __eq__(self, other: object) -> Any:
        return self._compare(other, operator.eq)

    def __lt__(self, other: "Energy") -> Any:
        return self._compare(other, operator.lt)

    def __le__(self, other: "Energy") -> Any:
        return self._compare(other, operator.le)

    def __gt__(self, other: "Energy") -> Any:
        return self._compare(other, operator.gt)

    def __ge__(self, other: "Energy") -> Any:
        return self._compare(other, operator.ge)

    def __hash__(self) -> int:
        if (value := self.as_rational()) is not None:
            return hash(value)
        # An irrational number is no integer, so some ball settles its floor.
        floors = (_floor(ball) for ball in (self * 2**40)._balls(64))
        return hash(next(floor for floor in floors if floor is not None))

    def __reduce__(self) -> tuple[Any, ...]:
        return LogSum, (self._constant, self._terms)

    def simplified(self) -> "LogSum":
        """The same number with pairwise coprime arguments, among which nothing cancels."""
        return LogSum(self._constant, coprime_powers(self._terms.items()))

    def as_rational(self) -> Fraction | None:
        """The value as a Fraction, or None if it is irrational."""
        return None if LogSum(_ZERO, self._terms) else self.constant

    def exp(self) -> Fraction | None:
        """e to this power as a Fraction, or None if that is irrational.

        >>> (ln(9) / 2 - ln(2)).exp(), (ln(2) / 2).exp()
        (Fraction(3, 2), None)
        """
        if self._constant:
            return None
        terms = self.simplified()._terms
        roots = {n: _root(n, int(q.q)) for n, q in terms.items()}
        if not all(roots.values()):
            return None
        if sum(abs(q) * n.bit_length() for n, q in terms.items()) > MAX_POWER_BITS:
            raise LimitError(f"this power has more than {MAX_POWER_BITS:,} bits")
        return rational(math.prod((roots[n] ** int(q.p) for n, q in terms.items()), start=fmpq(1)))

    def ball(self) -> arb:
        """A ball around the value, at flint's current working precision."""
        return sum((arb(n).log() * q for n, q in self._terms.items()), arb(self._constant))

    def _balls(self, bits: int) -> Iterator[arb]:
        """Ever tighter balls, which become exactly 0 if the value is 0."""
        value, simple = self, False
        while True:
            with ctx.workprec(bits):
                ball = value.ball()
            yield ball
            if not simple and ball.contains(0):
                value, simple = self.simplified(), True
            bits *= 2

    def bounds(self, bits: int = 128) -> tuple[Fraction, Fraction]:
        if (value := self.as_rational()) is not None:
            return value, value
        ball = next(ball for ball in self._balls(bits + 32) if ball.rel_accuracy_bits() > bits)
        lower, upper = Enclosure.of(ball).bounds()
        return Fraction(lower), Fraction(upper)

    def as_data(self) -> dict[str, Any]:
        """The form in certificates: `logs` lists pairs (coefficient, argument)."""
        logs = [[str(q), rational_text(n)] for n, q in sorted(self._terms.items())]
        return {"constant": str(self._constant), "logs": logs}

    def expression(self) -> str | None:
        return self._written(str, "{}*".format, "ln({})".format)

    def latex(self) -> str | None:
        def number(q: fmpq) -> str:
            return str(q) if q.q == 1 else rf"\frac{{{q.p}}}{{{q.q}}}"

        return self._written(number, number, lambda r: rf"\ln {number(r)}")

    def _written(self, *writers: Callable[[fmpq], str]) -> str | None:
        number, multiplier, logarithm = writers
        logs = self._short_logs()
        if logs is None:
            return None
        parts = [(self._constant, number(abs(self._constant)))] if self._constant else []
        parts += [(q, ("" if abs(q) == 1 else multiplier(abs(q))) + logarithm(r)) for q, r in logs]
        text = "".join(f" {'-' if q < 0 else '+'} {part}" for q, part in parts)
        return ("-" if text[1] == "-" else "") + text[3:] if text else "0"

    def _short_logs(self) -> list[tuple[fmpq, fmpq]] | None:
        """Pairs (coefficient, argument) as one would write them, if they fit on a line."""
        if len(self._terms) > 500:
            return None
        powers = [
            (int(p), q * count)
            for n, q in self.simplified()._terms.items()
            for p, count in (fmpz(n).factor() if n < 2**48 else [(n, 1)])
        ]
        logs = [(q, fmpq(n)) for n, q in sorted(powers)]
        small = sum(abs(q) * n.bit_length() for n, q in powers) <= 128
        if len(logs) > 1 and small and all(q.q == 1 for q, _ in logs):
            product = math.prod((r ** int(q.p) for q, r in logs), start=fmpq(1))
            single = [(fmpq(1), product) if product > 1 else (fmpq(-1), 1 / product)]
            logs = min(single, logs, key=_length)
        return logs if _length(logs) + len(str(self._constant)) <= 160 else None

    def __repr__(self) -> str:
        return self.expression() or f"<log sum of {len(self._terms)} terms, about {float(self):g}>"


Exact = LogSum | Fraction | int
Energy = LogSum | Fraction | float  # the only floats meant are inf and -inf


def ln(value: RationalLike) -> LogSum:
    """The natural logarithm of a positive rational, exactly.

    >>> ln(6) - ln(5), 1 - ln(8) / 2
    (ln(6/5), 1 - 3/2*ln(2))
    """
    number = rational(value)
    if number.numerator <= 0:
        raise InputError(f"ln needs a positive number, not {rational_text(number)}")
    terms = {number.numerator: fmpq(1), number.denominator: fmpq(-1)}
    terms.pop(1, None)
    return LogSum(_ZERO, terms)


def _scalar(value: RationalLike) -> fmpq:
    if isinstance(value, fmpq):
        return value
    return fmpq(value) if type(value) is int else to_fmpq(rational(value))


def _infinite(value: object) -> bool:
    return isinstance(value, float) and math.isinf(value)


def _floor(ball: arb) -> int | None:
    lower, upper = map(math.floor, Enclosure.of(ball).bounds())
    return lower if lower == upper else None


def _root(number: int, degree: int) -> fmpq:
    """The exact root, or 0 if there is none."""
    root = fmpz(number).root(degree) if degree < number.bit_length() else 0
    return fmpq(root if root**degree == number else 0)


def _length(logs: list[tuple[fmpq, fmpq]]) -> int:
    return sum(len(str(q)) + len(str(r)) + 6 for q, r in logs)
