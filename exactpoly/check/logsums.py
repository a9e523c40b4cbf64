"""Sums q0 + q1 ln r1 + ... with exact signs, and rigorous bounds on ln."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeAlias

from .grammar import Rejected, items, rational, record, require, rounded, show

MAX_BITS = 2**16

Exact: TypeAlias = "LogSum | Fraction | int"


@dataclass(frozen=True, eq=False)
class LogSum:
    """`logs` maps integers above 1 to the coefficients of their logarithms."""

    constant: Fraction | int = 0
    logs: dict[int, Fraction | int] = field(default_factory=dict)

    def __add__(self, other: "Exact | float") -> Any:
        return other if isinstance(other, float) else total([self, other])  # floats: ±inf

    __radd__ = __add__

    def __mul__(self, scale: Fraction | int) -> "LogSum":
        logs = {n: scale * q for n, q in self.logs.items()} if scale else {}
        return LogSum(scale * self.constant, logs)

    __rmul__ = __mul__

    def __neg__(self) -> "LogSum":
        return self * -1

    def __sub__(self, other: Exact) -> Any:
        return self + -other

    def __rsub__(self, other: Exact) -> Any:
        return -self + other

    def _versus(self, other: "Exact | float") -> int:
        return -sign(other) if isinstance(other, float) else sign(self - other)  # floats: ±inf

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LogSum | Fraction | int) and self._versus(other) == 0

    def __lt__(self, other: "Exact | float") -> bool:
        return self._versus(other) < 0

    def __le__(self, other: "Exact | float") -> bool:
        return self._versus(other) <= 0

    def __gt__(self, other: "Exact | float") -> bool:
        return self._versus(other) > 0

    def __ge__(self, other: "Exact | float") -> bool:
        return self._versus(other) >= 0

    def __bool__(self) -> bool:
        return sign(self) != 0


def ln(number: Fraction | int) -> LogSum:
    require(number.numerator > 0, "a logarithm needs a positive argument")
    pairs = ((number.numerator, 1), (number.denominator, -1))
    return LogSum(0, {n: q for n, q in pairs if n > 1})


def total(values: Iterable[Exact]) -> LogSum:
    """The sum, in linear time."""
    constant: Fraction | int = 0
    logs: dict[int, Fraction | int] = {}
    for value in values:
        if isinstance(value, LogSum):
            constant += value.constant
            for n, q in value.logs.items():
                logs[n] = logs[n] + q if n in logs else q
        else:
            constant += value
    return LogSum(constant, {n: q for n, q in logs.items() if q})


def log_sum(value: Any) -> LogSum:
    """Read a rational, or {"constant": q0, "logs": [[q1, r1], ...]}."""
    if isinstance(value, str):
        return LogSum(rational(value))
    constant, logs = record(value, "constant", "logs")
    pairs = [items(pair, 2) for pair in items(logs)]
    return total([rational(constant), *(rational(q) * ln(rational(r)) for q, r in pairs)])


def sign(value: "Exact | float") -> int:
    """-1, 0 or 1, exactly."""
    if not isinstance(value, LogSum):
        return (value > 0) - (value < 0)
    bits = 128
    while value.logs and bits <= MAX_BITS:
        lower, upper = _scaled_bounds(value, bits)
        if lower > 0 or upper < 0:
            return sign(lower)
        if bits == 128:
            # Logarithms of coprime integers, and 1, are linearly independent over the rationals:
            # if any are left, the value is not 0, and more bits will show its sign.
            logs = _coprime(value.logs)
            largest = max((abs(Fraction(q)) for q in logs.values()), default=Fraction(1))
            value = LogSum(value.constant, logs) * (1 / largest)
        bits *= 2
    if value.logs:
        raise Rejected(f"two numbers differ, but not within {MAX_BITS} bits")
    return sign(value.constant)


def _coprime(logs: dict[int, Fraction | int]) -> dict[int, Fraction | int]:
    """The same sum of logarithms, over pairwise coprime integers."""
    base: dict[int, Fraction | int] = {}
    product, pending = 1, sorted(logs.items(), reverse=True)
    while pending:
        n, q = pending.pop()
        if n == 1 or not q:
            continue
        if (shared := math.gcd(n, product)) == 1:
            base[n], product = q, product * n
            continue
        other = shared if shared in base else next(b for b in base if math.gcd(b, shared) > 1)
        common = math.gcd(n, other)
        pending.append((n // common, q))
        if common == other:
            base[other] += q
        else:
            product, p = product // other, base.pop(other)
            pending += [(other // common, p), (common, p + q)]
    return {n: q for n, q in base.items() if q}


def bounds(value: Exact, bits: int = 128) -> tuple[Fraction, Fraction]:
    """Lower and upper bounds, with each logarithm good to about `bits` binary places."""
    if not isinstance(value, LogSum) or not value.logs:
        exact = Fraction(value.constant if isinstance(value, LogSum) else value)
        return exact, exact
    lower, upper = _scaled_bounds(value, bits)
    return Fraction(lower, 1 << bits), Fraction(upper, 1 << bits)


def _scaled_bounds(value: LogSum, bits: int) -> tuple[int, int]:
    lower = (value.constant.numerator << bits) // value.constant.denominator
    upper = lower + 1
    for n, q in value.logs.items():
        ends = [q.numerator * end for end in scaled_ln(n, bits)]
        lower += min(ends) // q.denominator
        upper += max(ends) // q.denominator + 1
    return lower, upper


@lru_cache(maxsize=2**17)
def scaled_ln(n: int, bits: int) -> tuple[int, int]:
    """Integers below and above 2^bits ln n, for an integer n >= 1.

    With b the ten leading bits of n, in place, ln n = ln b + 2 atanh t for t = (n - b) / (n + b).
    As t < 2^-10, the series has at most bits / 20 + 1 terms. Each loses under 3 units, as does
    the tail, and `_small_ln` errs by under 2.
    """
    shift = max(n.bit_length() - 10, 0)
    b = n >> shift << shift
    power = ((n - b) << bits) // (n + b)
    square, series, k = power * power >> bits, 0, 1
    while power:
        series += power // k
        power, k = power * square >> bits, k + 2
    middle = _small_ln(n >> shift, bits) + shift * _small_ln(2, bits) + 2 * series
    error = 2 + 2 * shift + 6 * (bits // 20 + 2)
    return middle - error, middle + error


@lru_cache(maxsize=2**13)
def _small_ln(n: int, bits: int) -> int:
    """Within 2 of 2^bits ln n, for n < 1024.

    ln n is 2 atanh t, plus ln 2 for each halving that brings n down to 2 or less, with t <= 1/3.
    Every term of these series loses under 3 units, which the 32 extra bits absorb.
    """
    halvings = max((n - 1).bit_length() - 1, 0)
    rest = _atanh(n - 2**halvings, n + 2**halvings, bits + 32)
    return 2 * (rest + halvings * _atanh(1, 3, bits + 32)) >> 32


@lru_cache(maxsize=2**4)
def _atanh(top: int, bottom: int, bits: int) -> int:
    power, series, k = (top << bits) // bottom, 0, 1
    while power:
        series += power // k
        power, k = power * top**2 // bottom**2, k + 2
    return series


def describe(value: "Exact | float") -> str:
    """A rational or an infinity exactly, and any other number to 15 significant digits."""
    if isinstance(value, float):
        return str(value)
    if isinstance(value, LogSum) and value.logs and not LogSum(0, value.logs):
        value = value.constant
    (lower, upper), bits = bounds(value), 128
    while (upper - lower) * 10**20 > abs(lower):
        bits *= 2
        require(bits <= MAX_BITS, f"a number is not 0, but has no digit within {MAX_BITS} bits")
        lower, upper = bounds(value, bits)
    if lower == upper:
        return show(lower)
    return f"about {rounded(lower)}"
